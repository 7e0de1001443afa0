//! Sets of URLs, written as globs to match and globs to avoid.

use crate::robots::pattern::{self, GlobIndex, ROBOTS_PATH};
use crate::robots::{Policy, Rule, Verdict, verdict_of};

#[derive(Clone, Copy)]
enum Exclusion<'a> {
    Glob(&'a str),
    /// The globs of `index` that are numbered under `limit` and that `chosen` takes.
    Indexed {
        index: &'a GlobIndex,
        limit: usize,
        chosen: &'a dyn Fn(usize) -> bool,
    },
}

/// The URLs that match each of some globs and none of others. `/robots.txt` is in no region.
#[derive(Clone)]
pub struct Region<'a> {
    globs: Vec<&'a str>,
    exclusions: Vec<Exclusion<'a>>,
}

pub fn every(_: usize) -> bool {
    true
}

impl<'a> Region<'a> {
    pub fn matching(glob: &'a str) -> Self {
        Self { globs: vec![glob], exclusions: Vec::new() }
    }

    /// The URLs that the glob at `rank` wins.
    pub fn won_by(policy: &'a Policy, rank: usize) -> Self {
        let stronger = Exclusion::Indexed { index: policy.index(), limit: rank, chosen: &every };
        Self { globs: vec![policy.index().glob(rank)], exclusions: vec![stronger] }
    }

    pub fn within(mut self, glob: &'a str) -> Self {
        self.globs.push(glob);
        self
    }

    pub fn without(mut self, glob: &'a str) -> Self {
        self.exclusions.push(Exclusion::Glob(glob));
        self
    }

    /// Leaves out the globs of `index` that `chosen` takes.
    pub fn without_any(mut self, index: &'a GlobIndex, chosen: &'a dyn Fn(usize) -> bool) -> Self {
        self.exclusions.push(Exclusion::Indexed { index, limit: index.len(), chosen });
        self
    }

    /// Each of these matches every URL of the region.
    pub fn globs(&self) -> &[&'a str] {
        &self.globs
    }

    /// An excluded glob that matches `text`.
    pub(super) fn excluder(&self, text: &str) -> Option<&'a str> {
        let found = self.exclusions.iter().find_map(|exclusion| match *exclusion {
            Exclusion::Glob(glob) => pattern::matches(glob, text).then_some(glob),
            Exclusion::Indexed { index, limit, chosen } => {
                index.first_match(text, limit, chosen).map(|id| index.glob(id))
            }
        });
        found.or((text == ROBOTS_PATH).then_some(ROBOTS_PATH))
    }

    pub fn contains(&self, url: &str) -> bool {
        let url = pattern::literal(url);
        self.globs.iter().all(|glob| pattern::matches(glob, &url)) && self.excluder(&url).is_none()
    }

    pub(super) fn excludes_placeholder(&self) -> bool {
        self.exclusions.iter().any(|exclusion| match exclusion {
            Exclusion::Glob(glob) => pattern::has_placeholder(glob),
            Exclusion::Indexed { index, .. } => index.has_placeholder(),
        })
    }

    /// The parts of this region to which `policy` gives this verdict, one for each winning glob.
    /// `None` stands for no winner. A part may be empty; the likeliest to hold a URL comes first.
    pub fn split(
        self,
        policy: &'a Policy,
        verdict: Verdict,
    ) -> impl Iterator<Item = (Option<&'a Rule>, Self)> {
        self.split_among(policy, &every, verdict, move |glob, limit| {
            policy.with_verdict(verdict).near(glob, 0..limit)
        })
    }

    /// As [`Self::split`], in a policy that has only the ranks that `present` takes.
    ///
    /// `rivals` gives the ranks under a limit that may win a part of a glob. A caller that knows some
    /// to win nothing here leaves them out, which is what keeps the work linear in the rules.
    pub fn split_among<Ranks: IntoIterator<Item = usize>>(
        self,
        policy: &'a Policy,
        present: &'a dyn Fn(usize) -> bool,
        verdict: Verdict,
        rivals: impl FnOnce(&'a str, usize) -> Ranks,
    ) -> impl Iterator<Item = (Option<&'a Rule>, Self)> {
        let winner = |rank: Option<usize>| rank.map(|rank| policy.rule_at(rank));
        let parts =
            self.split_by(policy.index(), present, rivals, move |rank| verdict_of(winner(rank)) == verdict);
        parts.map(move |(rank, part)| (winner(rank), part))
    }

    /// The part that each glob of `index` wins, or that none does, for the winners that `wanted` takes.
    pub fn split_by<Ranks: IntoIterator<Item = usize>>(
        self,
        index: &'a GlobIndex,
        present: &'a dyn Fn(usize) -> bool,
        rivals: impl FnOnce(&'a str, usize) -> Ranks,
        wanted: impl Fn(Option<usize>) -> bool,
    ) -> impl Iterator<Item = (Option<usize>, Self)> {
        // A glob that covers the whole region leaves no URL to weaker ones.
        let floor = self.globs.iter().filter_map(|glob| index.first_match(glob, index.len(), present)).min();
        let limit = floor.unwrap_or(index.len());
        let narrowest =
            self.globs.iter().copied().max_by_key(|glob| pattern::head(glob).len()).unwrap_or_default();
        let may_hold_urls = self.globs.iter().all(|glob| self.excluder(glob).is_none());
        // Of a single URL, the floor is the winner.
        let has_rivals = may_hold_urls && limit > 0 && pattern::head(narrowest) != narrowest;
        let stronger = has_rivals.then(|| rivals(narrowest, limit)).into_iter().flatten();
        let stronger = stronger.filter(move |&rank| present(rank)).map(Some);
        may_hold_urls.then_some(floor).into_iter().chain(stronger).filter(move |&rank| wanted(rank)).map(
            move |rank| {
                let mut part = self.clone();
                // The floor covers the region already, so it adds no glob.
                part.globs.extend(rank.filter(|_| rank != floor).map(|rank| index.glob(rank)));
                part.exclusions.push(Exclusion::Indexed {
                    index,
                    limit: rank.unwrap_or(limit),
                    chosen: present,
                });
                (rank, part)
            },
        )
    }
}
