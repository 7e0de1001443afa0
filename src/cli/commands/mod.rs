//! The commands: each reads its inputs, asks the core, and prints a report.

mod accept;
mod block;
mod builds;
mod check;
mod config_writer;
mod crawlers;
mod diff;
mod evidence;
mod exit;
mod fixes;
mod init;
mod judge;
mod known_urls;
mod publish;
mod snapshot;
mod suggest;
mod test;
mod test_stream;
mod tidy;
mod verify;
mod visit;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::CommandFactory;

use crate::cli::args::{self, Cli, Command, Global};
use crate::cli::console::{self, Console};
use crate::cli::context::Context;
use crate::common::words::code;
use crate::finding::Check;
use crate::report::{json, manual};
use exit::Exit;

/// The exit code when nothing could be checked.
const TROUBLE: u8 = 2;

/// Runs a command line, whose first item is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let (command, global) = match args::parse(arguments) {
        Ok(parsed) => parsed,
        Err(usage) => {
            console::usage(&usage);
            return ExitCode::from(if usage.use_stderr() { TROUBLE } else { 0 });
        }
    };
    let console = Console::new(&global);
    match dispatch(&command, &global, console) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            console.error(&error);
            ExitCode::from(TROUBLE)
        }
    }
}

fn dispatch(command: &Command, global: &Global, console: Console) -> Result<Exit> {
    let context = || Context::new(global, console, &command.sources());
    let text = match command {
        Command::Check(args) => return check::run(&context()?, args, global),
        Command::Diff(args) => return diff::run(&context()?, args),
        Command::Test(args) => return test::run(&context()?, args),
        Command::Verify(args) => return verify::run(&context()?, args),
        Command::Block(args) => return block::run(&context()?, args),
        Command::Tidy(args) => return tidy::run(&context()?, args),
        Command::Suggest(args) => return suggest::run(&context()?, args),
        Command::Snapshot(args) => return snapshot::run(&context()?, args).map(|()| Exit::Clean),
        Command::Init(args) => return init::run(&context()?, args).map(|()| Exit::Clean),
        Command::Accept(args) => accept::run(&context()?, args, global)?,
        Command::Crawlers(args) => crawlers::run(&context()?, args)?,
        Command::Explain { all: true, .. } => manual::markdown(),
        Command::Explain { check: None, .. } => manual::index(),
        Command::Explain { check: Some(name), .. } => manual::page(
            Check::named(name).map_err(|help| anyhow!("{} is no check\nhelp: {help}", code(name)))?,
            console.options,
        ),
        Command::Schema => json::document(&crate::config::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Cli::command(), "robotslint", &mut script);
            String::from_utf8(script)?
        }
    };
    console.print(text).map(|()| Exit::Clean)
}
