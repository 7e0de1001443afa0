//! `--fix` and `--unsafe-fixes`: writes what the core mends.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};

use super::evidence::Sources;
use crate::analysis::{Evidence, Pair, Site};
use crate::checks;
use crate::cli::context::Context;
use crate::cli::io::SIZE_LIMIT;
use crate::cli::sites::{Presence, Target};
use crate::common::words::count;
use crate::finding::Safety;
use crate::report::Asides;
use crate::review;
use crate::robots::{CrawlerScope, Robots};

pub fn apply(
    cx: &Context,
    targets: &mut [Target],
    up_to: Safety,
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
        if !checks::is_plainly_robots_txt(before.file()) {
            asides.remarks.push(format!("{name} is not plainly a robots.txt, so it is not fixed"));
            continue;
        }
        let mut observe = |site: &Site<'_>| anyhow::Ok(sources.read(target, site)?.evidence);
        let fixed = review::fix::fix(target.config(), before.file().clone(), up_to, &mut observe)?;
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
        if up_to == Safety::Unsafe {
            let scope = CrawlerScope::of(&[&before, &after], [])?;
            let comparison =
                review::diff(&Pair::plain(before.clone(), after.clone()), &scope, &Evidence::default());
            asides.fixes.extend(comparison.has_changes().then_some(comparison));
        }
        for target in targets.iter_mut().filter(|target| target.robots.file().name == *name) {
            target.robots = after.clone();
        }
    }
    Ok(())
}
