//! The command line, and with it all I/O.

mod args;
mod commands;
mod crawl;
mod io;
mod readers;
mod workers;

pub use commands::run;
