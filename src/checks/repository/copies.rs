//! Copies of a site's file that lie in its repository: a snapshot, and the file that a build ships.

use std::sync::Arc;

use crate::checks::snapshot::{compare, listing};
use crate::common::file::{File, Place};
use crate::common::side::Side;
use crate::config::Config;
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::pattern::Dialect;
use crate::robots::{READ_LIMIT, Robots, TooComplex};

/// Whether the checks would say the same of both.
pub fn are_interchangeable(config: &Config, one: &Arc<Robots>, other: &Arc<Robots>) -> bool {
    let behave_alike = || {
        compare(config, one, other).is_ok_and(|found| found.is_proved_equal() && found.other_edits.is_empty())
    };
    one.bytes() == other.bytes() || have_same_lines(one, other) && behave_alike()
}

/// Whether the lints would say the same of both: their lines differ at most in order and comments.
fn have_same_lines(one: &Robots, other: &Robots) -> bool {
    fn lines(robots: &Robots) -> Vec<&[u8]> {
        let mut lines: Vec<&[u8]> =
            robots.reading(Dialect::Google).lines.iter().map(|line| &robots.bytes()[line.span()]).collect();
        lines.sort_unstable();
        lines
    }
    one.bytes() == other.bytes()
        || one.bytes().len().max(other.bytes().len()) <= READ_LIMIT && lines(one) == lines(other)
}

/// `snapshot` names a file that is not there.
pub fn snapshot_missing(place: Place, path: &str) -> Diagnostic {
    Diagnostic::new(Check::SnapshotStale, place, format!("the snapshot {path} does not exist"))
        .help("run `robotslint snapshot` on a production build, and commit the file")
}

/// A build folder holds another robots.txt than the one that is checked.
pub fn build_mismatch(
    config: &Config,
    own: &Arc<Robots>,
    built: &Arc<Robots>,
) -> Result<Vec<Diagnostic>, TooComplex> {
    if own.bytes() == built.bytes() {
        return Ok(Vec::new());
    }
    let mut comparison = compare(config, own, built)?;
    // Builds often add the Sitemap line.
    comparison.other_edits.retain(|edit| edit.name != "sitemap" || edit.side == Side::Old);
    Ok(listing(comparison, |first| {
        let message = format!(
            "the build ships {}, which does not behave as {}: {first}",
            built.file().name,
            own.file().name
        );
        Diagnostic::new(Check::BuildMismatch, Place::whole(own.file()), message)
            .help("build for production; if the build is meant to write the file, point `robots` at its output and set `snapshot`")
    }))
}

/// A build folder holds no robots.txt.
pub fn build_lacks_file(own: &Arc<File>, folder: &str) -> Diagnostic {
    Diagnostic::new(
        Check::BuildMismatch,
        Place::whole(own),
        format!("the build in {folder} has no robots.txt, so {} may not be deployed", own.name),
    )
    .level(Level::Warning)
    .help("have the build copy the file to its root")
}
