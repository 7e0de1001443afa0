//! Findings about where a site's files lie, and what could not be fetched.
