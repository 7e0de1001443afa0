//! What is known of a site.

pub mod pages;
pub mod traffic;
