//! The crawl, and what links show.
