//! `--fix`, `--unsafe-fixes` and `--add-ignores`: writes what the core mends or sets aside.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};

use super::config_writer::ConfigWriter;
use super::evidence::Sources;
use super::judge;
use crate::checks;
use crate::cli::context::Context;
use crate::cli::io::SIZE_LIMIT;
use crate::cli::sites::{Presence, Target};
use crate::common::words::count;
use crate::config::Config;
use crate::edit::fix::{FixSelection, fix};
use crate::edit::ignores;
use crate::finding::Safety;
use crate::gate;
use crate::report::Asides;
use crate::robots::{CrawlerScope, Robots};
use crate::site::{Evidence, Pair};

pub fn apply(
    cx: &Context,
    targets: &mut [Target],
    selection: FixSelection<'_>,
    sources: &mut Sources<'_>,
    asides: &mut Asides,
) -> Result<()> {
    for at in 0..targets.len() {
        let (target, before) = (&targets[at], targets[at].robots.clone());
        let name = &before.file().name;
        if target.presence != Presence::Read {
            continue;
        }
        if target.config().snapshot.is_some() {
            asides.remarks.push(format!("{name} is generated, so it is not fixed; mend its source"));
            continue;
        }
        let path = target.path().with_context(|| format!("cannot fix {name}, which is not a local file"))?;
        if !checks::lints::is_plainly_robots_txt(before.file()) {
            asides.remarks.push(format!("{name} is not plainly a robots.txt, so it is not fixed"));
            continue;
        }
        let evidence = sources.read(target, &judge::site(target, target.config())?)?.evidence;
        let fixed = fix(target.config(), before.file().clone(), &evidence, selection)?;
        if fixed.file.bytes == before.file().bytes {
            continue;
        }
        ensure!(
            cx.workspace.read_named(path, SIZE_LIMIT)?.bytes == before.file().bytes,
            "cannot fix {name}, which has edits that are not staged"
        );
        cx.workspace.replace(path, &fixed.file.bytes)?;
        asides.remarks.push(format!("made {} in {name}", count(fixed.edits, "edit")));
        let after = Arc::new(Robots::new(fixed.file));
        if selection.up_to == Safety::Unsafe {
            let scope = CrawlerScope::of(&[&before, &after], [])?;
            let comparison =
                gate::compare(&Pair::plain(before.clone(), after.clone()), &scope, &Evidence::default());
            asides.fixes.extend((!comparison.differences.is_empty()).then_some(comparison));
        }
        for target in targets.iter_mut().filter(|target| target.robots.file().name == *name) {
            target.robots = after.clone();
        }
    }
    Ok(())
}

/// Returns the site's expectations, if it added to them.
pub fn add_ignores(
    cx: &Context,
    target: &Target,
    sources: &mut Sources<'_>,
    asides: &mut Asides,
) -> Result<Option<Config>> {
    if target.presence != Presence::Read {
        return Ok(None);
    }
    let (site, writer) = (judge::site(target, target.config())?, ConfigWriter::new(cx, target, None, &[])?);
    let evidence = sources.read(target, &site)?.evidence;
    let Some(ignored) = ignores::add(&site, &evidence, &writer.heading).map_err(anyhow::Error::msg)? else {
        return Ok(None);
    };
    writer.write(cx, &ignored.config)?;
    asides.remarks.push(format!(
        "set {} aside, under `ignore` in {}",
        count(ignored.entries, "error"),
        writer.path.display()
    ));
    Ok(Some(ignored.config))
}
