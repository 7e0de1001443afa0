//! `robotslint tidy`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::exit::Exit;
use crate::cli::args::TidyArgs;
use crate::cli::context::Context;
use crate::cli::io::{Git, SIZE_LIMIT};
use crate::cli::settings::Settings;
use crate::cli::sites::{self, Target, Tree};
use crate::common::file::{self, File};
use crate::common::words::{count, list, number};
use crate::edit::tidy::tidy;
use crate::report::safe;

pub fn run(cx: &Context, args: &TidyArgs) -> Result<Exit> {
    let mut selection = sites::find_in(cx, &Settings::new(&args.files, &args.sites)?, Tree::WorkingCopy)?;
    selection.drop_unchanged();
    selection.ensure_any()?;
    let mut seen = foldhash::HashSet::default();
    let mut plans = Vec::new();
    for target in selection.sites.iter().filter(|target| seen.insert(target.name())) {
        match editable_path(cx, target) {
            Some(path) => plans.push((path, target.robots.file(), tidy(target.robots.file())?)),
            None => cx.console.note(&format!("{} is built or hosted, so it is left as it is", target.name())),
        }
    }
    ensure!(
        !plans.is_empty(),
        "there is no file to tidy\nhelp: tidy a copy, and enter the result at the source"
    );
    let mut would_change = false;
    for (path, old, tidied) in plans {
        let (name, is_changed) = (&old.name, tidied.file.bytes != old.bytes);
        if is_changed && !args.check {
            replace(cx, path, old, &tidied.file)?;
        }
        would_change |= is_changed && args.check;
        let [before, after] = [old, &tidied.file].map(|one| number(file::lines(&one.bytes, 0).count()));
        let [drop, merge] = if args.check { ["drop", "merge"] } else { ["dropped", "merged"] };
        let steps = [(drop, tidied.dropped_rules, "rule"), (merge, tidied.merged_groups, "group")];
        let steps = steps
            .iter()
            .filter(|(_, total, _)| *total > 0)
            .map(|&(verb, total, noun)| format!("{verb} {}", count(total, noun)));
        let steps = list(&Vec::from_iter(steps), 2);
        cx.console.print(safe::lines([match (is_changed, args.check) {
            (false, _) => format!("{name} is tidy."),
            (true, true) => format!("{name}: would {steps}, from {before} lines to {after}."),
            (true, false) => format!("{name}: {steps}, from {before} lines to {after}."),
        }]))?;
    }
    Ok(Exit::failing_if(would_change))
}

/// `None` for a file that is hosted, or that the next build would write anew.
pub fn editable_path<'a>(cx: &Context, target: &'a Target) -> Option<&'a Path> {
    target.path().filter(|path| target.config().snapshot.is_none() && !cx.ask_git(path, Git::is_ignored))
}

pub fn replace(cx: &Context, path: &Path, old: &File, new: &File) -> Result<()> {
    ensure!(cx.workspace.read_named(path, SIZE_LIMIT)?.bytes == old.bytes, "{} was just edited", old.name);
    cx.workspace.replace(path, &new.bytes)
}
