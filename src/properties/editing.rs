//! `block` and `tidy` against brute force.
