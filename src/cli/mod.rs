//! The command line, and with it all I/O.

mod args;
mod commands;
mod console;
mod context;
mod crawl;
mod help;
mod io;
mod readers;
mod settings;
mod sites;
mod workers;

pub use commands::run;
