//! Sets of URLs, written as globs to match and globs to avoid.

use crate::robots::Verdict;
use crate::robots::pattern::{self, GlobIndex, ROBOTS_PATH};
use crate::robots::{Policy, Rule, verdict_of};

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
        Self::matching(policy.index().glob(rank)).without_first(policy.index(), rank)
    }

    /// Leaves out the globs of `index` that are numbered under `limit`.
    pub fn without_first(mut self, index: &'a GlobIndex, limit: usize) -> Self {
        self.exclusions.push(Exclusion::Indexed { index, limit, chosen: &every });
        self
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

    /// Whether one exclusion alone leaves nothing of a wanted glob.
    fn is_plainly_empty(&self) -> bool {
        self.globs.iter().any(|glob| self.excluder(glob).is_some())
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
        let index = policy.index();
        // A rule that covers the whole region leaves no URL to weaker ones.
        let floor = self.globs.iter().filter_map(|glob| index.first_match(glob, index.len(), present)).min();
        let limit = floor.unwrap_or(index.len());
        let narrowest =
            self.globs.iter().copied().max_by_key(|glob| pattern::head(glob).len()).unwrap_or_default();
        let (mut weakest, mut stronger) = (None, None);
        if !self.is_plainly_empty() {
            weakest = Some(floor);
            // Of a single URL, the floor is the winner.
            if limit > 0 && pattern::head(narrowest) != narrowest {
                stronger = Some(rivals(narrowest, limit));
            }
        }
        let stronger = stronger.into_iter().flatten().filter(move |&rank| present(rank));
        weakest.into_iter().chain(stronger.map(Some)).filter_map(move |rank| {
            let winner = rank.map(|rank| policy.rule_at(rank));
            if verdict_of(winner) != verdict {
                return None;
            }
            let mut part = self.clone();
            // The floor covers the region already, so it adds no glob.
            if let Some(rank) = rank.filter(|_| rank != floor) {
                part.globs.push(index.glob(rank));
            }
            part.exclusions.push(Exclusion::Indexed { index, limit: rank.unwrap_or(limit), chosen: present });
            Some((winner, part))
        })
    }
}
