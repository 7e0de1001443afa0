//! Shortens a file, and proves that it says the same.
