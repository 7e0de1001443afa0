//! Applies the fixes that checks propose, until none is left.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;

use super::block::cure;
use super::trial::Trial;
use crate::checks::{self, Options, lints};
use crate::common::file::{self, Edit, File};
use crate::config::Config;
use crate::finding::{Check, CheckFlag, Cure, Diagnostic, Fix, Identity, Level, Safety};
use crate::gate::{self, Judgement};
use crate::robots::pattern::Dialect;
use crate::robots::{CrawlerScope, READ_LIMIT, Robots, TooComplex};
use crate::site::{Evidence, Pair, Site};

/// One fix can bring another to light, but never for long.
const MOST_ROUNDS: usize = 64;
/// For one check in one round.
const MOST_PROOFS: usize = 48;

/// Which fixes to apply.
#[derive(Clone, Copy)]
pub struct FixSelection<'a> {
    pub up_to: Safety,
    /// Empty for every check.
    pub only: &'a [Check],
}

pub struct FixedFile {
    pub file: Arc<File>,
    pub edits: usize,
}

pub fn fix(
    config: &Config,
    file: Arc<File>,
    evidence: &Evidence,
    selection: FixSelection<'_>,
) -> Result<FixedFile, TooComplex> {
    let mut fixed = FixedFile { file, edits: 0 };
    // In a merge conflict or a template, a repeated line may be the only copy that survives.
    if !lints::is_plainly_robots_txt(&fixed.file) {
        return Ok(fixed);
    }
    let original = OnceCell::new();
    for _ in 0..MOST_ROUNDS {
        let site = Site::alone(config, Arc::new(Robots::new(fixed.file.clone())))?;
        let Some(round) = first_useful_batch(&site, evidence, selection, &original) else { break };
        fixed = FixedFile { file: round.file, edits: fixed.edits + round.edits };
    }
    Ok(fixed)
}

/// Applies the fixes of one check. Slips in the text come first, since each changes what the next check sees,
/// and the pages and the expectations may fare well once they are mended. `original` keeps the first round's findings.
fn first_useful_batch(
    site: &Site<'_>,
    evidence: &Evidence,
    selection: FixSelection<'_>,
    original: &OnceCell<HashSet<Identity>>,
) -> Option<FixedFile> {
    let (file, options) = (site.robots.file(), Options::default());
    let mut findings = checks::run(site, evidence, &Judgement::default(), &options, Vec::new());
    let is_allowed = |fix: &Fix| {
        fix.safety.is_some_and(|safety| safety <= selection.up_to) && Arc::ptr_eq(&fix.file, file)
    };
    if !selection.only.is_empty() {
        // What an earlier fix has raised is part of its cure, whatever the check.
        let original = original.get_or_init(|| findings.iter().map(Diagnostic::identity).collect());
        let is_raised =
            |finding: &Diagnostic| finding.level > Level::Note && !original.contains(&finding.identity());
        findings.retain(|finding| selection.only.contains(&finding.check) || is_raised(finding));
    }
    let failures: Vec<Diagnostic> = findings
        .extract_if(.., |finding| finding.check == Check::ExpectationFailed && finding.cure.fix.is_none())
        .collect();
    findings.retain(|finding| finding.cure.fix.as_ref().is_some_and(is_allowed));
    findings.sort_by_key(|finding| {
        (!finding.check.has(CheckFlag::Spelling), !finding.check.has(CheckFlag::Cause), finding.check)
    });
    let trial = Trial::new(site, evidence, &options);
    for batch in findings.chunk_by(|a, b| a.check == b.check) {
        let fixes: Vec<&Fix> = batch.iter().filter_map(|finding| finding.cure.fix.as_ref()).collect();
        let edits = passing(&fixes, |edits| match (batch[0].check, selection.up_to) {
            (Check::RedundantRule, _) => changes_nothing(site, edits, &Dialect::ALL),
            // To respell a line then only brings others into line with that reading.
            (_, Safety::Safe) => changes_nothing(site, edits, &[Dialect::Google]),
            (_, Safety::Unsafe) => does_no_harm(&trial, edits, |_| false),
        });
        if let Some(fixed) = applied(file, &edits) {
            return Some(fixed);
        }
    }
    // Each of these is made for the file as it stands, so a round takes one. It meets many entries if it can.
    let mut tries = failures.iter().take(MOST_PROOFS).filter(|_| selection.up_to == Safety::Unsafe);
    tries.find_map(|failure| {
        let can_wait = |raised: &Diagnostic| cure::only_lacks_signal(site.config, failure, raised);
        let fixes =
            [&failures[..], &[]].into_iter().filter_map(|others| cure::propose(site, failure, others)?.fix);
        fixes
            .filter(|fix| does_no_harm(&trial, &fix.edits, can_wait))
            .find_map(|fix| applied(file, &fix.edits))
    })
}

fn applied(file: &File, edits: &[Edit]) -> Option<FixedFile> {
    let bytes = file::edited(file, edits.iter().collect());
    // Growth past the limit would push other rules out of what crawlers read.
    (bytes != file.bytes && bytes.len() <= READ_LIMIT.max(file.bytes.len()))
        .then(|| FixedFile { file: file.with_bytes(bytes), edits: edits.len() })
}

/// The edits of the fixes that pass together. A batch that does not is halved, and each half tried.
fn passing(fixes: &[&Fix], passes: impl Fn(&[Edit]) -> bool) -> Vec<Edit> {
    let (mut kept, mut waiting) = (Vec::new(), vec![fixes]);
    for _ in 0..MOST_PROOFS {
        let Some(batch) = waiting.pop() else { break };
        let tried: Vec<Edit> = kept.iter().chain(batch.iter().flat_map(|fix| &fix.edits)).cloned().collect();
        if passes(&tried) {
            kept = tried;
        } else if batch.len() > 1 {
            waiting.extend(batch.chunks(batch.len().div_ceil(2)).rev());
        }
    }
    kept
}

/// Whether every crawler gets the same verdicts as before: as Google reads files, and in its own way if `dialects` has that.
fn changes_nothing(site: &Site<'_>, edits: &[Edit], dialects: &[Dialect]) -> bool {
    let (all, file) = (&site.scope.crawlers, site.robots.file());
    let as_google = all.iter().map(|crawler| crawler.clone().with_dialect(Dialect::Google));
    let crawlers = as_google
        .chain(all.iter().filter(|crawler| dialects.contains(&crawler.dialect())).cloned())
        .collect();
    let edited = Arc::new(Robots::new(file.with_bytes(file::edited(file, edits.iter().collect()))));
    gate::compare(&Pair::plain(site.robots.clone(), edited), &CrawlerScope { crawlers }, &Evidence::default())
        .is_proved_equal()
}

/// A slip that an edit brings to light has its turn in a later round, as has a finding that `can_wait`.
fn does_no_harm(trial: &Trial<'_>, edits: &[Edit], can_wait: impl Fn(&Diagnostic) -> bool) -> bool {
    let fix = Fix { file: trial.site.robots.file().clone(), edits: edits.to_vec(), safety: None };
    let is_harm = |finding: &Diagnostic| {
        finding.hits.is_some()
            || finding.level == Level::Error && finding.cure.fix.is_none()
            || finding.check.has(CheckFlag::Effect)
    };
    trial
        .run(&Cure { fix: Some(fix), ..Cure::default() })
        .is_some_and(|aftermath| !aftermath.raised().any(|raised| is_harm(raised) && !can_wait(raised)))
}
