//! The command line, and with it all I/O.

mod crawl;
mod args;
mod commands;
mod io;
mod readers;
mod workers;

pub use commands::run;
