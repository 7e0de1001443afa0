//! Many sites, and the HTML report.
