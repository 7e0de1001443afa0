//! What declares a change for one class of crawlers. Each method here lets something pass, and says how far.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use foldhash::HashMap;

use crate::analysis::diff::{Against, Flip, FlipSearch, Judge};
use crate::analysis::flips::{Cause, CauseId, Flips};
use crate::analysis::{Expectations, Pair, PairKind, Site, Status};
use crate::common::side::{Side, Sides};
use crate::config::{AcceptId, GlobId};
use crate::prover::{Proof, Region};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::{ANY_QUERY, Dialect};
use crate::robots::{Policy, READ_LIMIT, Robots};

/// What covers more than single rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blanket {
    None,
    /// The crawler had no page, and the site reopens: whatever becomes allowed is meant.
    Reopened,
    /// An `accept` entry names the User-agent line that moves it to another group.
    MoveAccepted,
}

pub struct Declarations<'a> {
    site: &'a Site<'a>,
    pair: &'a Pair,
    crawler: &'a Crawler,
    flips: &'a Flips<'a>,
    blanket: Blanket,
    accepted: HashMap<CauseId, Vec<AcceptId>>,
    /// The crawler's sets can differ between the two files.
    expectations: Sides<Expectations<'a>>,
    /// By entry.
    comes_true: RefCell<HashMap<usize, bool>>,
    accepted_only: OnceCell<Option<Arc<Policy>>>,
}

type Regions<'r> = Box<dyn Iterator<Item = Region<'r>> + 'r>;

/// The parts of `regions` to which one of `policies` gives this verdict.
fn where_any_gives<'r>(regions: Regions<'r>, policies: &'r [Arc<Policy>], verdict: Verdict) -> Regions<'r> {
    Box::new(regions.flat_map(move |region| {
        policies.iter().flat_map(move |policy| region.clone().split(policy, verdict)).map(|(_, part)| part)
    }))
}

impl Judge for Declarations<'_> {
    fn is_accepted(&self, cause: Cause<'_>) -> bool {
        self.accepted.contains_key(&cause.id())
    }

    fn undeclared(&self, search: &FlipSearch<'_>, against: Against<'_>) -> Proof<Option<Flip>> {
        let (cause, now) = (search.cause, search.cause.verdict_now());
        // The winner on the other side is not excused with it: if that is a cause too, it has its own turn.
        if self.is_accepted(cause)
            || self.blanket == Blanket::MoveAccepted
            || self.blanket == Blanket::Reopened && now.allows()
        {
            return Ok(None);
        }
        let by_pattern = RefCell::new(HashMap::default());
        let declares = |glob: GlobId| {
            self.expectations.new.asks(glob.pattern, now)
                && *by_pattern
                    .borrow_mut()
                    .entry(glob.pattern)
                    .or_insert_with(|| self.pattern_declares(glob.pattern, search))
        };
        let declared = self.expectations.new.urls(declares);
        let (accepted_only, precedents) = (self.accepted_only(), self.precedents(cause));
        let undeclared = || {
            let mut regions: Regions<'_> =
                Box::new(search.flips.regions(cause, |won| declared.all_outside(won), against));
            // A URL to which these give the new verdict is excused, so only the others stay.
            for policies in [accepted_only, &precedents] {
                if !policies.is_empty() {
                    regions = where_any_gives(regions, policies, !now);
                }
            }
            regions
        };

        let Some(base) = &self.pair.base else {
            return Ok(search
                .example(undeclared)?
                .map(|example| Flip { status: Status::Undeclared, example }));
        };
        let base = [base.policy(self.crawler)];
        for (status, in_base) in [(Status::Undeclared, !now), (Status::Drift, now)] {
            if let Some(example) = search.example(|| where_any_gives(undeclared(), &base, in_base))? {
                return Ok(Some(Flip { status, example }));
            }
        }
        Ok(None)
    }
}

impl<'a> Declarations<'a> {
    pub fn new(
        site: &'a Site<'a>,
        pair: &'a Pair,
        crawler: &'a Crawler,
        flips: &'a Flips<'a>,
        blanket: Blanket,
        accepted: HashMap<CauseId, Vec<AcceptId>>,
    ) -> Self {
        let expectations = Sides::from_fn(|side| Expectations::of(site.config, crawler, pair.side(side)));
        Self {
            site,
            pair,
            crawler,
            flips,
            blanket,
            accepted,
            expectations,
            comes_true: RefCell::default(),
            accepted_only: OnceCell::new(),
        }
    }

    /// A must-allow pattern that says nothing of queries declares them only for a rule that also opens one
    /// of its own URLs. Otherwise `/*` would cover the loss of `Disallow: /*?session=`.
    fn pattern_declares(&self, pattern: usize, search: &FlipSearch<'_>) -> bool {
        let patterns = self.expectations.new.patterns;
        if !self.comes_true(patterns.all[pattern].entry) {
            return false;
        }
        if !patterns.all[pattern].skips_queries {
            return true;
        }
        let mut opened = search.flips.regions(
            search.cause,
            |won| vec![won.within(patterns.glob(pattern)).without(ANY_QUERY)],
            |_| true,
        );
        opened.any(|region| self.site.prover.is_empty(&region) == Ok(false))
    }

    /// Whether the baseline is proved to fail the entry, and the new file to meet it. An entry whose
    /// failure is ignored is not met.
    fn comes_true(&self, entry: usize) -> bool {
        let fails = |side| self.expectations[side].fails(entry, self.flips.policies[side], &self.site.prover);
        *self.comes_true.borrow_mut().entry(entry).or_insert_with(|| {
            self.expectations.old.has_entry(entry)
                && fails(Side::Old) == Ok(true)
                && fails(Side::New) == Ok(false)
        })
    }

    /// The old policy with just the accepted edits made, if there are any. A flip that they bring about by
    /// themselves is declared, whichever rule wins it in the end.
    fn accepted_only(&self) -> &[Arc<Policy>] {
        let policy = self.accepted_only.get_or_init(|| {
            if self.accepted.is_empty() {
                return None;
            }
            let mut text = format!("User-agent: {STAR}\n");
            for side in [Side::Old, Side::New] {
                for rule in self.flips.policies[side].rules() {
                    if self.is_accepted(Cause { rule, side }) == (side == Side::New) {
                        text += &self.pair.side(side).spell(rule);
                        text.push('\n');
                    }
                }
            }
            // A longer text would be read only in part, and so could declare too much.
            let reader = Crawler::named(STAR).with_dialect(self.crawler.dialect());
            (text.len() <= READ_LIMIT).then(|| Robots::parse(text).policy(&reader))
        });
        policy.as_slice()
    }

    /// The files that have made this edit already: a merge's other parent, or all the live ones. It is
    /// excused where they also give the new verdict, so a live site that is closed excuses no new Allow.
    fn precedents(&self, cause: Cause<'_>) -> Vec<Arc<Policy>> {
        if self.pair.kind != PairKind::SinceBase {
            return Vec::new();
        }
        let identity = self.flips.policies[cause.side].identity(cause.rule);
        let has_edit = |policy: &Arc<Policy>| {
            let globs = self.flips.policies[cause.side].index();
            let has_rule = self.flips.policies[cause.side].ranks_of(cause.rule).any(|rank| {
                policy.decide_among(globs.glob(rank), |rule| policy.identity(rule) == identity).is_some()
            });
            has_rule == (cause.side == Side::New)
        };
        let parents = self.site.baselines.other_parents.iter().filter_map(|parent| parent.robots.as_ref());
        if let Some(parent) = parents.map(|robots| robots.policy(self.crawler)).find(has_edit) {
            return vec![parent];
        }
        let deployed = &self.site.baselines.deployed;
        // A host that serves no file, or one with no group in it, has removed nothing.
        if deployed.iter().any(|live| live.reading(Dialect::Google).groups.is_empty()) {
            return Vec::new();
        }
        let live: Vec<Arc<Policy>> = deployed.iter().map(|live| live.policy(self.crawler)).collect();
        if live.iter().all(has_edit) { live } else { Vec::new() }
    }
}
