//! Applies fixes until none is left.

use std::sync::Arc;

use super::finalize::{Coverage, finalize};
use crate::analysis::{Evidence, Pair, Site, expect};
use crate::checks;
use crate::common::file::{self, Edit, File};
use crate::config::Config;
use crate::finding::{Check, Diagnostic, Safety, Trait};
use crate::robots::pattern::Dialect;
use crate::robots::{CrawlerScope, READ_LIMIT, Robots, TooComplex};

/// One fix can bring another to light, but never for long.
const MOST_ROUNDS: usize = 64;

pub struct FixedFile {
    pub file: Arc<File>,
    pub edits: usize,
}

/// What an edit is proved to leave as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Invariant {
    /// Respelling a line then only brings others into line with that reading.
    GooglesReading,
    EveryReading,
}

/// `observe` gives the known pages' evidence on each version of the file. Only unsafe fixes ask for it.
pub fn fix<E: From<TooComplex>>(
    config: &Config,
    file: Arc<File>,
    up_to: Safety,
    observe: &mut dyn FnMut(&Site<'_>) -> Result<Evidence, E>,
) -> Result<FixedFile, E> {
    let mut fixed = FixedFile { file, edits: 0 };
    // In a merge conflict or a template, a repeated line may be the only copy that survives.
    if !checks::is_plainly_robots_txt(&fixed.file) {
        return Ok(fixed);
    }
    for _ in 0..MOST_ROUNDS {
        let site = Site::alone(config, Arc::new(Robots::new(fixed.file.clone())))?;
        // Slips in the text come first, since the pages and the expectations may fare well once they are mended.
        let mut round = first_useful_batch(&site, checks::run(&site, &Evidence::default(), &[]), up_to);
        if round.is_none() && up_to == Safety::Unsafe {
            let evidence = observe(&site)?;
            let mut findings = expect::check(&site, &site.robots, &evidence);
            findings.extend(checks::run(&site, &evidence, &findings));
            round = first_useful_batch(&site, findings, up_to);
        }
        let Some(round) = round else { break };
        fixed = FixedFile { file: round.file, edits: fixed.edits + round.edits };
    }
    Ok(fixed)
}

/// Applies the fixes of one check, faults of spelling first, since each changes what the next one sees.
fn first_useful_batch(site: &Site<'_>, findings: Vec<Diagnostic>, up_to: Safety) -> Option<FixedFile> {
    let file = site.robots.file();
    let mut findings = finalize(site.config, findings, Coverage::Partial, false);
    findings.retain(|finding| {
        finding.fix.as_ref().is_some_and(|fix| fix.safety <= up_to)
            && Arc::ptr_eq(finding.file_of_fix(), file)
    });
    findings.sort_by_key(|finding| (!finding.check.has(Trait::Spelling), finding.check));
    for batch in findings.chunk_by(|a, b| a.check == b.check) {
        let edits: Vec<&Edit> =
            batch.iter().filter_map(|finding| finding.fix.as_ref()).flat_map(|fix| &fix.edits).collect();
        let edits = match (batch[0].check, up_to) {
            (Check::RedundantRule, _) => harmless(site, &edits, Invariant::EveryReading),
            (_, Safety::Safe) => harmless(site, &edits, Invariant::GooglesReading),
            (_, Safety::Unsafe) => edits,
        };
        let bytes = file::edited(file, edits.clone());
        // Growth past the limit would push other rules out of what crawlers read.
        if bytes != file.bytes && bytes.len() <= READ_LIMIT.max(file.bytes.len()) {
            return Some(FixedFile { file: file.with_bytes(bytes), edits: edits.len() });
        }
    }
    None
}

/// The edits that are proved to keep `invariant`. A batch that does not is halved, and each half tried.
fn harmless<'e>(site: &Site<'_>, edits: &[&'e Edit], invariant: Invariant) -> Vec<&'e Edit> {
    const MOST_PROOFS: usize = 48;
    let mut crawlers: Vec<_> =
        site.scope.crawlers.iter().map(|crawler| crawler.clone().with_dialect(Dialect::Google)).collect();
    if invariant == Invariant::EveryReading {
        crawlers.extend_from_slice(&site.scope.crawlers);
    }
    let (scope, file) = (CrawlerScope { crawlers }, site.robots.file());
    let (mut kept, mut waiting) = (Vec::new(), vec![edits]);
    for _ in 0..MOST_PROOFS {
        let Some(batch) = waiting.pop() else { break };
        let tried = [&kept, batch].concat();
        let edited = Arc::new(Robots::new(file.with_bytes(file::edited(file, tried.clone()))));
        if super::diff(&Pair::plain(site.robots.clone(), edited), &scope, &Evidence::default())
            .is_proved_equal()
        {
            kept = tried;
        } else if batch.len() > 1 {
            waiting.extend(batch.chunks(batch.len().div_ceil(2)).rev());
        }
    }
    kept
}
