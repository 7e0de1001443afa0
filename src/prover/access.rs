//! How much of a site a policy leaves open.

use crate::prover::{Proof, Prover, Region};
use crate::robots::pattern::EVERYTHING;
use crate::robots::{Policy, Rule, Verdict, allows};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Everything,
    Part,
    Nothing,
}

impl Access {
    pub fn of(policy: &Policy, prover: &Prover) -> Proof<Self> {
        let has = |verdict| {
            with_verdict(Region::matching(EVERYTHING), policy, verdict, prover).map(|url| url.is_some())
        };
        Ok(match (has(Verdict::Allowed)?, has(Verdict::Blocked)?) {
            (true, true) => Self::Part,
            (true, false) => Self::Everything,
            (false, _) => Self::Nothing,
        })
    }

    #[cfg(feature = "cli")]
    pub fn name(self) -> &'static str {
        match self {
            Self::Everything => "everything",
            Self::Part => "part",
            Self::Nothing => "nothing",
        }
    }
}

/// A URL in `region` that `policy` allows, or blocks.
pub fn with_verdict<'a>(
    region: Region<'a>,
    policy: &'a Policy,
    verdict: Verdict,
    prover: &Prover,
) -> Proof<Option<String>> {
    let parts = region.split(policy, verdict);
    prover.first_example(parts.map(|(_, part)| part), policy.dialect())
}

/// Files that are there for machines.
const NO_PAGES: [&str; 6] =
    ["/robots.txt*", "/sitemap*", "/ads.txt*", "/app-ads.txt*", "/favicon*", "/.well-known*"];

fn pages() -> Region<'static> {
    NO_PAGES.into_iter().fold(Region::matching(EVERYTHING), Region::without)
}

pub fn allows_no_page(policy: &Policy, prover: &Prover) -> Proof<bool> {
    Ok(with_verdict(pages(), policy, Verdict::Allowed, prover)?.is_none())
}

/// The rule that blocks the home page, or else everything but it.
pub fn closing_rule<'a>(policy: &'a Policy, prover: &Prover) -> Proof<Option<&'a Rule>> {
    let blocking = |url| policy.decide(url).filter(|rule| rule.verdict.blocks());
    if let Some(rule) = blocking("/") {
        return Ok(Some(rule));
    }
    let Some(rule) = blocking(EVERYTHING) else { return Ok(None) };
    let beyond_home = pages().without("/").without("/?*");
    Ok(with_verdict(beyond_home, policy, Verdict::Allowed, prover)?.is_none().then_some(rule))
}

/// For advice only: a site that cannot be decided counts as open.
pub fn is_closed(policy: &Policy, prover: &Prover) -> bool {
    matches!(closing_rule(policy, prover), Ok(Some(_)))
}

/// Whether one rule blocks all and none allows any: the usual way to shut a crawler out, and quick to see.
pub fn is_plainly_shut(policy: &Policy) -> bool {
    !allows(policy.decide(EVERYTHING)) && policy.rules().iter().all(|rule| rule.verdict.blocks())
}

/// Whether the rules that stay give every URL that `rule` wins among them the same verdict.
pub fn is_needless(
    policy: &Policy,
    rule: &Rule,
    stays: impl Fn(&Rule) -> bool,
    prover: &Prover,
) -> Proof<bool> {
    let (index, stays) = (policy.index(), |rank: usize| stays(policy.rule_at(rank)));
    for rank in policy.ranks_of(rule) {
        let beats = |other: usize| other < rank && stays(other);
        let won = Region::matching(index.glob(rank)).without_any(index, &beats);
        let weaker = |glob, limit| policy.with_verdict(!rule.verdict).near(glob, rank..limit);
        for (_, flipped) in won.split_among(policy, &stays, !rule.verdict, weaker) {
            if !prover.is_empty(&flipped)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
