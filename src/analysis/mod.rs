//! Questions about a site's rules: what holds, what changes, and what is declared. No I/O.

mod accepts;
pub mod access;
mod change;
mod declare;
mod demands;
mod diff;
pub mod expect;
mod failure;
mod flips;
pub mod gate;
mod known;
mod near_miss;
mod other_lines;
mod undeclared;

use std::sync::Arc;

pub use change::{Change, Comparison, Side, Status, Story};
pub use demands::Demands;
pub use known::{Blocked, Evidence, Observer, cuts_segment};
pub use other_lines::LineEdit;

use crate::config::Config;
use crate::prover::Prover;
use crate::robots::{Audience, Robots, TooComplex};

/// A baseline, and the proposed file as it would be served in its place.
#[derive(Debug)]
pub struct Pair {
    pub old: Arc<Robots>,
    pub new: Arc<Robots>,
    /// Where the change started, if that is not `old`.
    pub base: Option<Arc<Robots>>,
}

/// One site's file with all that it is judged by.
#[derive(Debug)]
pub struct Subject<'a> {
    pub config: &'a Config,
    pub robots: Arc<Robots>,
    pub pairs: Vec<Pair>,
    pub audience: Audience,
    pub prover: Prover,
}

impl<'a> Subject<'a> {
    /// `base` is the baseline when there is no other.
    pub fn new(
        config: &'a Config,
        robots: Arc<Robots>,
        mut baselines: Vec<Arc<Robots>>,
        mut base: Option<Arc<Robots>>,
    ) -> Result<Self, TooComplex> {
        if baselines.is_empty() {
            baselines.extend(base.take());
        }
        let pair = |old: Arc<Robots>| {
            let behind =
                |file: &Arc<Robots>| file.behind_section_of(&old).map_or_else(|| file.clone(), Arc::new);
            Pair { new: behind(&robots), base: base.as_ref().map(behind), old }
        };
        let pairs: Vec<Pair> = baselines.into_iter().map(pair).collect();
        let files: Vec<&Robots> = [&robots]
            .into_iter()
            .chain(pairs.iter().map(|pair| &pair.old))
            .chain(&base)
            .map(|file| &**file)
            .collect();
        let audience = Audience::of(&files, config.token_names())?;
        Ok(Self { config, robots, pairs, audience, prover: Prover::default() })
    }

    /// The file in each form in which crawlers would get it.
    pub fn served(&self) -> Vec<&Robots> {
        let mut served: Vec<&Robots> = Vec::new();
        for pair in &self.pairs {
            if !served.iter().any(|robots| robots.bytes() == pair.new.bytes()) {
                served.push(&pair.new);
            }
        }
        if served.is_empty() { vec![&self.robots] } else { served }
    }
}
