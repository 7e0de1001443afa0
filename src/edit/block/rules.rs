//! The steps that give some URLs a verdict, the plainest first. Each sees what the one before it left undone.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::audience::{Anchor, Territory};
use super::values::{intersection, lengthened, value_of};
use crate::edit::rewriting::urls::Demand;
use crate::edit::rewriting::working_copy::Patch;
use crate::prover::{Proof, Prover, Region, access};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::{Dialect, has_placeholder};
use crate::robots::{Policy, Robots, Rule, Verdict};

/// Past this many rules to beat others one by one, one rule that stars make longer than them all reads better.
const MOST_NARROW_RULES: usize = 3;

pub struct RuleEditor<'a> {
    pub demand: &'a Demand,
    pub territory: &'a Territory<'a>,
    /// One for each way in which the members read the file.
    pub crawlers: &'a [&'a Crawler],
    pub prover: &'a Prover,
}

/// The rules that must beat others on the URLs of one glob, in one group.
#[derive(Default)]
struct Contest {
    /// The length that the rule for each part of the glob needs.
    lengths: BTreeMap<String, usize>,
    /// The rules that say the whole glob, and lose.
    losers: Vec<usize>,
    /// Whether a reader counts no star towards a rule's length.
    ignores_stars: bool,
}

impl RuleEditor<'_> {
    /// Takes out the opposite rules that speak only of the wanted URLs.
    pub fn remove_inner_rivals(&self) -> Proof<Patch> {
        self.remove_rivals(|policy, rule| {
            policy
                .ranks_of(rule)
                .all(|rank| self.demand.globs(policy.dialect()).reaches(policy.index().glob(rank)))
        })
    }

    /// The last resort, which is exact if they decide nothing else: `Allow: /` often does not.
    pub fn remove_other_rivals(&self) -> Proof<Patch> {
        self.remove_rivals(|_, _| true)
    }

    fn remove_rivals(&self, chosen: impl Fn(&Policy, &Rule) -> bool) -> Proof<Patch> {
        let mut offsets = HashSet::default();
        for crawler in self.crawlers {
            let policy = self.territory.robots.policy(crawler);
            for shortfall in self.demand.all_shortfalls(&policy, self.prover) {
                offsets
                    .extend(shortfall?.rule.filter(|rule| chosen(&policy, rule)).map(|rule| rule.span.start));
            }
        }
        Ok(self.territory.remove_rules(offsets))
    }

    /// Says each glob as a rule, where a URL of it lacks the verdict and the crawler has no such rule yet.
    pub fn add_rules(&self) -> Proof<Patch> {
        let (robots, verdict) = (self.territory.robots, self.demand.verdict);
        let (mut patch, mut added) = (Patch::new(robots), HashSet::default());
        for crawler in self.crawlers {
            let (policy, Some(anchor)) = (robots.policy(crawler), self.territory.anchor(crawler, verdict))
            else {
                continue;
            };
            // Google's form is the closest to what was typed, and the others read it as they read that.
            let as_read = |glob: &str| policy.dialect().encoded(glob.as_bytes());
            for glob in self.demand.globs(Dialect::Google).wanted.iter().filter(|glob| !has_placeholder(glob))
            {
                if self.demand.shortfalls(&as_read(glob), &policy, self.prover).next().transpose()?.is_none()
                {
                    continue;
                }
                // A page that is blocked should not come back with a tracking parameter.
                let is_page = verdict.blocks() && !glob.ends_with('*') && !glob.contains('?');
                let has_holes = self.demand.globs(Dialect::Google).holes.len() > 0;
                let with_query = (is_page && !has_holes).then(|| format!("{glob}?*"));
                let new = [glob]
                    .into_iter()
                    .chain(&with_query)
                    .filter(|glob| said_by(&policy, &as_read(glob), verdict).is_none());
                for value in new.filter_map(|glob| value_of(glob)) {
                    if added.insert((anchor.offset, value.clone())) {
                        anchor.add(&mut patch, verdict, &value);
                    }
                }
            }
        }
        Ok(patch)
    }

    /// Beats each opposite rule that reaches other URLs too, with a longer one for the URLs that they share.
    pub fn outrank_rivals(&self) -> Proof<Patch> {
        let (robots, verdict) = (self.territory.robots, self.demand.verdict);
        let mut contests: BTreeMap<(Anchor, &str), Contest> = BTreeMap::new();
        for crawler in self.crawlers {
            let (policy, Some(anchor)) = (robots.policy(crawler), self.territory.anchor(crawler, verdict))
            else {
                continue;
            };
            for glob in &self.demand.globs(policy.dialect()).wanted {
                let contest = contests.entry((anchor, glob)).or_default();
                contest.ignores_stars |= crawler.dialect() == Dialect::Yandex;
                contest.losers.extend(said_by(&policy, glob, verdict).map(|rule| rule.span.start));
                for shortfall in self.demand.shortfalls(glob, &policy, self.prover) {
                    let ranks = shortfall?.rule.into_iter().flat_map(|rival| policy.ranks_of(rival));
                    ranks.for_each(|rank| contest.beat(glob, &policy, rank, verdict));
                }
            }
        }
        let mut patch = Patch::new(robots);
        for ((anchor, glob), mut contest) in contests {
            if contest.lengths.len() > MOST_NARROW_RULES && !contest.ignores_stars && glob.contains('*') {
                contest.lengths =
                    [(glob.to_owned(), contest.lengths.into_values().max().unwrap_or(0))].into();
            }
            if contest.lengths.contains_key(glob) {
                let own = contest.losers.into_iter().filter(|&offset| self.territory.owns(offset));
                own.for_each(|offset| patch.remove_directive(offset));
            }
            for value in contest.lengths.iter().filter_map(|(part, &length)| lengthened(part, length)) {
                anchor.add(&mut patch, verdict, &value);
            }
        }
        Ok(patch)
    }

    /// Gives the exceptions back the verdict that the new rules took from them.
    pub fn restore_holes(&self, old: &Robots) -> Proof<Patch> {
        let (robots, kept) = (self.territory.robots, !self.demand.verdict);
        let (mut patch, mut lengths) = (Patch::new(robots), BTreeMap::<(Anchor, String), usize>::new());
        for crawler in self.crawlers {
            let (before, policy) = (old.policy(crawler), robots.policy(crawler));
            let (globs, anchor) = (self.demand.globs(policy.dialect()), self.territory.anchor(crawler, kept));
            let Some(anchor) = anchor else { continue };
            for glob in &globs.wanted {
                let holes = globs.holes.near(glob, 0..globs.holes.len());
                for part in holes.flat_map(|hole| intersection(glob, globs.holes.glob(hole))) {
                    for (winner, taken) in Region::matching(&part).split(&policy, !kept) {
                        if access::with_verdict(taken, &before, kept, self.prover)?.is_some() {
                            let needed = winner
                                .map_or(0, |rule| policy.pattern(rule).len() + usize::from(kept.blocks()));
                            let length = lengths.entry((anchor, part.clone())).or_default();
                            *length = needed.max(*length);
                        }
                    }
                }
            }
        }
        for ((anchor, part), length) in lengths {
            lengthened(&part, length).into_iter().for_each(|value| anchor.add(&mut patch, kept, &value));
        }
        Ok(patch)
    }
}

impl Contest {
    /// Notes the rules with `verdict` that beat the one at `rank` on the URLs of `glob`, where some can.
    fn beat(&mut self, glob: &str, policy: &Policy, rank: usize, verdict: Verdict) {
        // Allow wins a tie.
        let needed = policy.length_at(rank) + usize::from(verdict.blocks());
        for part in intersection(glob, policy.index().glob(rank)) {
            if lengthened(&part, needed).is_some_and(|value| policy.dialect().rule_length(&value) >= needed) {
                let length = self.lengths.entry(part).or_default();
                *length = needed.max(*length);
            }
        }
    }
}

/// The strongest rule with this verdict that says just `glob`.
fn said_by<'a>(policy: &'a Policy, glob: &str, verdict: Verdict) -> Option<&'a Rule> {
    let says = |rank| {
        let rule = policy.rule_at(rank);
        rule.verdict == verdict && policy.ranks_of(rule).all(|rank| policy.index().glob(rank) == glob)
    };
    policy.index().first_match(glob, policy.index().len(), says).map(|rank| policy.rule_at(rank))
}
