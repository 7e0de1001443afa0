//! One robots.txt with all that it is judged by.

use std::sync::Arc;

use crate::common::side::{Side, Sides};
use crate::config::Config;
use crate::prover::Prover;
use crate::robots::crawlers::Crawler;
use crate::robots::{CrawlerScope, Provenance, Robots, RuleSet, TooComplex};

/// A site as one commit holds it.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// `None` for a new site, or a file that git does not hold.
    pub robots: Option<Arc<Robots>>,
    pub config: Option<Arc<Config>>,
}

/// What a file is compared with.
#[derive(Clone, Debug, Default)]
pub struct Baselines {
    /// The live files, or those that stand in for them.
    pub deployed: Vec<Arc<Robots>>,
    /// Where the change starts.
    pub base: Version,
    /// In a merge, the parents besides the base.
    pub other_parents: Vec<Version>,
}

impl Baselines {
    #[cfg(feature = "cli")]
    pub fn against(deployed: Arc<Robots>) -> Self {
        Self { deployed: vec![deployed], ..Self::default() }
    }

    /// The commits that the change starts from, if the site was there.
    pub fn parents(&self) -> impl Iterator<Item = &Version> {
        [&self.base]
            .into_iter()
            .chain(&self.other_parents)
            .filter(|parent| parent.robots.is_some() || parent.config.is_some())
    }

    pub fn has_file(&self) -> bool {
        !self.deployed.is_empty() || self.base.robots.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PairKind {
    /// What a deploy would change. Every `accept` entry serves.
    Deploy,
    /// What has changed since the base. Only the `accept` entries written since then serve.
    SinceBase,
}

/// A baseline, and the proposed file as it would be served in its place.
#[derive(Debug)]
pub struct Pair {
    pub kind: PairKind,
    pub old: Arc<Robots>,
    pub new: Arc<Robots>,
    /// Where the change started, if that is not `old`.
    pub base: Option<Arc<Robots>>,
}

impl Pair {
    /// The two files as they are.
    pub fn plain(old: Arc<Robots>, new: Arc<Robots>) -> Self {
        Self { kind: PairKind::Deploy, old, new, base: None }
    }

    /// A Cloudflare section in the live file is put in front of the others, whichever side is live.
    /// One that git holds is the site's own.
    pub fn as_served(old: Arc<Robots>, new: Arc<Robots>, base: Option<Arc<Robots>>) -> Self {
        let live = match (old.provenance(), new.provenance()) {
            _ if base.as_ref().is_some_and(|base| base.has_section()) => None,
            (Provenance::Local | Provenance::Committed, Provenance::Served) => Some(new.clone()),
            (Provenance::Committed, _) => None,
            _ => Some(old.clone()),
        };
        let behind = |file: Arc<Robots>| match live.as_ref().and_then(|live| file.behind_section_of(live)) {
            Some(served) => Arc::new(served),
            None => file,
        };
        Self { base: base.map(behind), ..Self::plain(behind(old), behind(new)) }
    }

    pub fn side(&self, side: Side) -> &Robots {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    pub fn rule_sets(&self, crawler: &Crawler) -> Sides<RuleSet> {
        Sides::from_fn(|side| self.side(side).rule_set(crawler))
    }
}

#[derive(Debug)]
pub struct Site<'a> {
    pub config: &'a Config,
    pub robots: Arc<Robots>,
    pub baselines: Baselines,
    /// One for each deployed file, then one for the base.
    pub pairs: Vec<Pair>,
    /// The committed copy of a generated or hosted file, if the two are to be compared.
    pub snapshot: Option<Arc<Robots>>,
    pub scope: CrawlerScope,
    pub prover: Prover,
}

impl<'a> Site<'a> {
    pub fn new(config: &'a Config, robots: Arc<Robots>, baselines: Baselines) -> Result<Self, TooComplex> {
        let base = &baselines.base.robots;
        let against_live = |live: &Arc<Robots>| Pair::as_served(live.clone(), robots.clone(), base.clone());
        let mut pairs: Vec<Pair> = baselines.deployed.iter().map(against_live).collect();
        if let Some(base) = base {
            pairs.push(Pair { kind: PairKind::SinceBase, ..Pair::plain(base.clone(), robots.clone()) });
        }
        let mut files = vec![&*robots];
        files.extend(pairs.iter().map(|pair| &*pair.old));
        let scope = CrawlerScope::of(&files, config.token_names())?;
        Ok(Self { config, robots, baselines, pairs, snapshot: None, scope, prover: Prover::default() })
    }

    /// The same site after an edit of either file.
    pub fn edited<'b>(&self, config: &'b Config, robots: Arc<Robots>) -> Result<Site<'b>, TooComplex> {
        Ok(Site { snapshot: self.snapshot.clone(), ..Site::new(config, robots, self.baselines.clone())? })
    }

    /// The files that a change answers to: the base if there is one, or else those that are deployed.
    pub fn predecessors(&self) -> &[Arc<Robots>] {
        self.baselines.base.robots.as_ref().map_or(&self.baselines.deployed, std::slice::from_ref)
    }

    /// With no baseline.
    pub fn alone(config: &'a Config, robots: Arc<Robots>) -> Result<Self, TooComplex> {
        Self::new(config, robots, Baselines::default())
    }

    /// The file in each form in which crawlers would get it.
    pub fn served(&self) -> Vec<&Robots> {
        let mut served: Vec<&Robots> = Vec::new();
        for pair in self.pairs.iter().filter(|pair| pair.kind == PairKind::Deploy) {
            if !served.iter().any(|robots| robots.bytes() == pair.new.bytes()) {
                served.push(&pair.new);
            }
        }
        if served.is_empty() { vec![&self.robots] } else { served }
    }
}
