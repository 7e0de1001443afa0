//! Measures robotslint beside its peers, and prints Markdown tables. `benches/run` starts it.

mod commands;
mod editing;
mod folder;
mod inputs;
mod library;
mod logs;
mod measure;
mod pages;
mod scaling;
mod server;

use std::process::{Command, ExitCode};
use std::time::Instant;

const SECTIONS: [(&str, fn()); 13] = [
    ("verdicts", library::verdicts),
    ("parsing", library::parsing),
    ("first-verdicts", library::first_verdicts),
    ("million", commands::million),
    ("check", commands::small_check),
    ("staged", commands::staged),
    ("editing", editing::block_and_tidy),
    ("build", pages::build),
    ("crawl", pages::crawl),
    ("large-crawl", pages::large_crawl),
    ("sites", pages::many_sites),
    ("log", logs::access_log),
    ("scaling", scaling::run),
];

fn main() -> ExitCode {
    let Some(wanted) = std::env::args().nth(1) else { return run_all() };
    let Some((_, run)) = SECTIONS.into_iter().find(|&(name, _)| name == wanted) else {
        eprintln!(
            "There is no section {wanted:?}. Name one of: {}",
            SECTIONS.map(|(name, _)| name).join(", ")
        );
        return ExitCode::FAILURE;
    };
    run();
    ExitCode::SUCCESS
}

/// Each section has a process of its own, so that one that fails does not end the rest.
fn run_all() -> ExitCode {
    let mut code = ExitCode::SUCCESS;
    for (name, _) in SECTIONS {
        println!("\n### `{name}`");
        let start = Instant::now();
        if Command::new(std::env::current_exe().unwrap()).arg(name).status().unwrap().success() {
            eprintln!("({name} took {:.0?})", start.elapsed());
        } else {
            eprintln!("({name} FAILED)");
            code = ExitCode::FAILURE;
        }
    }
    code
}
