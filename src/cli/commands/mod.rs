//! The commands: each reads its inputs, asks the core, and prints a report.

mod accept;
pub mod block;
mod builds;
mod check;
mod config_writer;
mod crawlers;
mod diff;
mod evidence;
mod fixes;
mod init;
mod judge;
mod known_urls;
mod outcome;
mod publish;
mod snapshot;
pub mod suggest;
mod test;
mod test_stream;
pub mod tidy;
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
use outcome::Outcome;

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
    match dispatch(command, &global, console) {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            console.error(&error);
            ExitCode::from(TROUBLE)
        }
    }
}

fn dispatch(command: Command, global: &Global, console: Console) -> Result<Outcome> {
    let context =
        |named: &[&[std::path::PathBuf]]| Context::new(global, console, named.iter().copied().flatten());
    let text = match command {
        Command::Check(args) => {
            return check::run(
                &context(&[&args.sources, &args.baselines.against, &args.urls, args.crawl.as_slice()])?,
                &args,
                global,
            );
        }
        Command::Diff(args) => {
            return diff::run(&context(&[&[args.old.clone(), args.new.clone()], &args.urls])?, &args);
        }
        Command::Test(args) => {
            return test::run(&context(&[std::slice::from_ref(&args.source), &args.urls])?, &args);
        }
        Command::Verify(args) => return verify::run(&context(&[&args.urls, args.source.as_slice()])?, &args),
        Command::Accept(args) => {
            accept::run(&context(&[&args.sources, &args.baselines.against])?, &args, global)?
        }
        Command::Block(args) => return block::run(&context(&[&args.named()])?, &args, global),
        Command::Tidy(args) => return tidy::run(&context(&[&args.named()])?, &args),
        Command::Suggest(args) => return suggest::run(&context(&[&args.named()])?, &args),
        Command::Snapshot(args) => {
            return snapshot::run(&context(&[&args.sources])?, &args).map(|()| Outcome::Clean);
        }
        Command::Init(args) => return init::run(&context(&[&args.sources])?, &args).map(|()| Outcome::Clean),
        Command::Crawlers(args) => crawlers::run(&context(&[args.source.as_slice(), &args.urls])?, &args)?,
        Command::Explain { all: true, .. } => manual::markdown(),
        Command::Explain { check: None, .. } => manual::index(),
        Command::Explain { check: Some(name), .. } => manual::page(
            Check::named(&name).map_err(|help| anyhow!("{} is no check\nhelp: {help}", code(&name)))?,
            console.options,
        ),
        Command::Schema => json::document(&crate::config::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "robotslint", &mut script);
            String::from_utf8(script)?
        }
    };
    console.print(text).map(|()| Outcome::Clean)
}
