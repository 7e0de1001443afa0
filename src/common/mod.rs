//! Small things that every other folder uses.

pub mod address;
pub mod file;
pub mod grouping;
pub mod side;
pub mod words;
pub mod yaml;
