//! `robotslint snapshot`.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::checks;
use crate::cli::args::SnapshotArgs;
use crate::cli::context::Context;
use crate::cli::io::SIZE_LIMIT;
use crate::cli::settings::{Settings, quoted};
use crate::cli::sites::{self, Presence, Target};
use crate::finding::AcceptCommand;
use crate::prover::Prover;
use crate::prover::access;
use crate::robots::Robots;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};

pub fn run(cx: &Context, args: &SnapshotArgs) -> Result<()> {
    let mut selection = sites::find(cx, &Settings::new(&args.sources, &args.sites)?)?;
    selection.ensure_any()?;
    selection.sites.retain(|target| target.config().snapshot.is_some());
    ensure!(
        !selection.sites.is_empty(),
        "no expectations file names a snapshot\nhelp: add `snapshot: robots.snapshot.txt` beside `robots`"
    );
    cx.console.print_each(selection.sites.iter().map(|target| {
        target.ensure_read()?;
        refuse_vanished(target)?;
        Ok(Vec::from_iter(refresh(cx, target)?))
    }))
}

/// Whether [`refresh`] would write.
pub fn is_stale(target: &Target) -> Result<bool> {
    let is_current = target.read_snapshot()?.is_some_and(|old| old.bytes() == target.robots.bytes());
    Ok(target.config().snapshot.is_some() && !is_current)
}

/// A 404 is more often an outage than a wish to drop every rule.
pub fn refuse_vanished(target: &Target) -> Result<()> {
    if let Presence::NotFound(status) = target.presence
        && target.read_snapshot()?.is_some_and(|old| !old.bytes().is_empty())
    {
        bail!(
            "{} does not exist (status {status}), so its snapshot is left as it is\nhelp: if that is meant, run `{}`",
            target.name(),
            AcceptCommand {
                flags: format!(" --config {}", quoted(target.config().name().as_ref())),
                only: Vec::new()
            }
        );
    }
    Ok(())
}

/// Writes the site's snapshot, if it has one, and says what was done.
pub fn refresh(cx: &Context, target: &Target) -> Result<Option<String>> {
    let Some(path) = target.config_file.snapshot_path() else { return Ok(None) };
    target.config_file.workspace.confine(&path)?;
    write(cx, &path, &target.robots).map(Some)
}

/// A snapshot is stored data: it is written in one step, and only with what is plainly a robots.txt.
pub fn write(cx: &Context, path: &Path, robots: &Robots) -> Result<String> {
    let (file, shown) = (robots.file(), path.display());
    if let Some(fault) = checks::lints::unfinished(file) {
        bail!("{shown} is left as it is, since {} is no robots.txt: {}", file.name, fault.message);
    }
    if path.symlink_metadata().is_err() {
        cx.workspace.create(path, &file.bytes)?;
    } else {
        let old = cx.workspace.read_named(path, SIZE_LIMIT)?;
        if old.bytes == file.bytes {
            return Ok(format!("{shown} is up to date."));
        }
        // `snapshot` may name another file by mistake. One with a merge conflict is still a snapshot.
        let reading = Robots::new(old.clone());
        let has_groups = !reading.reading(crate::robots::pattern::Dialect::Google).groups.is_empty();
        ensure!(
            checks::lints::is_plainly_robots_txt(&old)
                || has_groups && checks::lints::unfinished(&old).is_none(),
            "{shown} is not a robots.txt, so it is not replaced\nhelp: name another file under `snapshot`, or delete this one"
        );
        cx.workspace.replace(path, &file.bytes)?;
    }
    if access::is_closed(&robots.policy(&Crawler::named(MAIN_SEARCH[0])), &Prover::default()) {
        cx.console.warn(&format!("{} shuts search engines out, as a development build often does; a snapshot must come from a production build", file.name));
    }
    Ok(format!("Wrote {shown} from {}.", file.name))
}
