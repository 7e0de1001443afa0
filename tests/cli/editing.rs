//! `block` and `tidy`.
