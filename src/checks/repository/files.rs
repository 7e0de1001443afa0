//! Files that are missing, misplaced, or have nothing to be compared with.

use std::path::Path;
use std::sync::Arc;

use crate::checks::lints::{misplaced, template};
use crate::common::file::{File, Place};
use crate::common::words::code;
use crate::config::Config;
use crate::finding::{Check, Diagnostic, Level};

pub fn misnamed(file: &Arc<File>) -> Diagnostic {
    misplaced(file, "its name is not `robots.txt`")
}

pub fn below_root(file: &Arc<File>) -> Diagnostic {
    misplaced(file, "it lies below the root of the build folder")
}

pub fn below_base_path(file: &Arc<File>, base_path: &str) -> Diagnostic {
    misplaced(file, &format!("the site is published below {}", code(format!("{base_path}/"))))
}

/// The same rules in another folder may no longer be deployed.
pub fn moved(file: &Arc<File>, from: &Path) -> Diagnostic {
    let message = format!("{} has moved to {}", code(from.display().to_string()), code(&file.name));
    Diagnostic::new(Check::MisplacedFile, Place::whole(file), message)
        .help("make sure that it is still served at `/robots.txt`")
}

/// For a template that a search met, and nobody named.
pub fn skipped_template(file: &Arc<File>) -> Option<Diagnostic> {
    Some(template(file)?.level(Level::Warning).note("the file is skipped"))
}

pub fn unreadable_robots(config: &Config, why: &str) -> Diagnostic {
    let place = robots_key(config).unwrap_or_else(|| Place::whole(&config.file.clone().unwrap_or_default()));
    Diagnostic::new(Check::InvalidConfig, place, why).help(
        "set `robots` to the file's path from here; if a build writes it, build first; if the site is gone, delete this file",
    )
}

/// `item` is one of `urls`.
pub fn unreadable_source(item: Place, why: &str) -> Diagnostic {
    Diagnostic::new(Check::InvalidConfig, item, why)
        .help("paths count from this file; if a build writes it, build first")
}

/// There is a base, and the site could be compared with nothing.
pub fn no_baseline(config: &Config, file: &Arc<File>, revision: &str) -> Diagnostic {
    let message = format!("git does not hold {} at `{revision}`, so its changes cannot be judged", file.name);
    let help = match &config.snapshot {
        Some(snapshot) => format!("git ignores the snapshot {}; commit it", snapshot.value),
        None => format!(
            "add `snapshot: robots.snapshot.txt` to {}, run `robotslint snapshot` on a production build, and commit both",
            config.name()
        ),
    };
    Diagnostic::new(Check::NoBaseline, robots_key(config).unwrap_or_else(|| Place::whole(file)), message)
        .help(help)
}

/// For a site that is new since `revision`, if it has a snapshot. The change may have altered the file as well.
pub fn first_snapshot(config: &Config, revision: &str) -> Option<Diagnostic> {
    let snapshot = config.snapshot.as_ref()?;
    let message = format!(
        "{} is a first snapshot, so there is nothing in `{revision}` to compare it with",
        snapshot.value
    );
    let finding = Diagnostic::new(Check::NoBaseline, config.place(&snapshot.span), message);
    Some(finding.level(Level::Warning).help("read all of it, since later changes are compared with it"))
}

fn robots_key(config: &Config) -> Option<Place> {
    config.robots.as_ref().map(|robots| config.place(&robots.span))
}
