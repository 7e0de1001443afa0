//! The diff, and the gate that rules on it. No I/O, and no words.
//!
//! 1. [`candidates`] lists, for one class of crawlers, what each gained or lost line may change.
//! 2. [`declarations`] takes away the URLs that something declares.
//! 3. [`diff`] has the prover find a URL in what is left, and records a [`Difference`].
//! 4. [`rulings()`] gives each a level, and merges the baselines by cause.
//!
//! Rules and preferences take the same steps, as two kinds of [`Effect`].

mod accepts;
mod candidates;
mod comparison;
mod cost;
mod declarations;
mod diff;
mod effect;
mod flips;
mod needs;
mod other_lines;
mod regrouping;
mod rulings;
mod view;

use foldhash::HashSet;

pub use comparison::{ChangeRow, Comparison, DecidingLine, Difference, OpenQuestion, Status};
#[cfg(feature = "cli")]
pub use cost::Section;
pub use cost::{Cost, Impact};
pub use effect::{Effect, PreferenceShift};
pub use flips::Flips;
pub use needs::{Signature, signatures};
pub use other_lines::LineEdit;
pub use rulings::{Ruling, rulings};

use crate::config::AcceptId;
use crate::prover::Prover;
use crate::robots::CrawlerScope;
use crate::site::{Evidence, Pair, Site};
use declarations::Gate;
use diff::Differ;

/// The changes against every baseline.
#[derive(Default)]
pub struct Judgement {
    /// One for each of the site's pairs.
    pub comparisons: Vec<Comparison>,
    /// The `accept` entries that declare something.
    pub used_accepts: HashSet<AcceptId>,
}

/// `evidence` gives changes their cost and their examples. It has no say in what passes.
pub fn judge(site: &Site<'_>, evidence: &Evidence) -> Judgement {
    let mut judgement = Judgement::default();
    for pair in &site.pairs {
        let gate = Gate::new(site, pair);
        judgement
            .comparisons
            .push(Differ::new(pair, evidence, &site.prover).compare(&site.scope, Some(&gate)));
        judgement.used_accepts.extend(gate.into_used());
    }
    judgement
}

/// What changes for whom, with no gate.
pub fn compare(pair: &Pair, scope: &CrawlerScope, evidence: &Evidence) -> Comparison {
    Differ::new(pair, evidence, &Prover::default()).compare(scope, None)
}
