//! Edits that reach a goal for some crawlers, and are proved to do nothing else.
//!
//! The crawlers first get groups that no other reads. Their lines are then changed in a few steps, each on
//! the file as the last left it. The steps only propose: the result stands if it is proved, and else the
//! counterexample is the reason given.

use std::sync::Arc;

use foldhash::HashSet;

use super::audience::{Audience, Territory, classes};
use super::groups::{self, Start};
use super::rules::RuleEditor;
use super::{imitation, signals};
use crate::common::file::{Edit, File};
use crate::config::Selector;
use crate::edit::rewriting::directives::groups_read;
use crate::edit::rewriting::proof::{Leeway, first_flip, nothing_else_moved};
use crate::edit::rewriting::refusal::Refusal;
use crate::edit::rewriting::urls::Demand;
use crate::edit::rewriting::working_copy::{Patch, WorkingCopy};
use crate::preferences::{self, Label, Spelling, Value};
use crate::prover::{Proof, Prover, Region};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::EVERYTHING;
use crate::robots::{CrawlerScope, Robots};

pub enum Goal {
    Verdict(Box<Demand>),
    /// The verdicts of this crawler, on every URL.
    SameAs(Crawler),
    /// A preference for the whole site.
    Signal(Label, Value),
}

/// A file that is proved to reach a goal.
pub struct Rewrite {
    pub file: Arc<File>,
    /// Empty if it did so already.
    pub edits: Vec<Edit>,
    /// The crawlers that were not named, and change because they fall back to one that was.
    pub followers: Vec<Crawler>,
}

/// Those of `scope` that `selectors` take in, given the groups of `robots`.
pub fn selected(selectors: &[Selector], scope: &CrawlerScope, robots: &Robots) -> Vec<Crawler> {
    let selectors: HashSet<&Selector> = selectors.iter().collect();
    let is_named =
        |crawler: &&Crawler| Selector::naming(crawler, robots).iter().any(|own| selectors.contains(own));
    scope.crawlers.iter().filter(is_named).cloned().collect()
}

/// Edits `file` so that `goal` holds for the `named` crawlers.
pub fn rewrite(
    file: &Arc<File>,
    named: &[Crawler],
    goal: &Goal,
    prover: &Prover,
) -> Result<Rewrite, Refusal> {
    let copy = WorkingCopy::new(file)?;
    let old = copy.original.clone();
    let lacking = goal.lacking(&old, named, prover)?;
    if lacking.is_empty() {
        return Ok(Rewrite { file: file.clone(), edits: Vec::new(), followers: Vec::new() });
    }
    let audience = Audience::new(&old, named, &lacking)?;
    let mut writer = Rewriter { copy, audience: &audience, goal, prover };
    writer.separate(&lacking)?;
    writer.amend()?;
    writer.prove()?;
    let others = audience.members.iter().filter(|crawler| !audience.names(crawler.token()));
    let followers = goal.lacking(&old, others, prover)?.into_iter().cloned().collect();
    Ok(Rewrite { file: writer.copy.robots.file().clone(), edits: writer.copy.edits(), followers })
}

impl Goal {
    /// A URL on which `crawler` misses the goal.
    pub fn counterexample(
        &self,
        robots: &Robots,
        crawler: &Crawler,
        prover: &Prover,
    ) -> Proof<Option<String>> {
        let policy = robots.policy(crawler);
        Ok(match self {
            Self::Verdict(demand) => {
                demand.all_shortfalls(&policy, prover).next().transpose()?.map(|first| first.url)
            }
            Self::SameAs(model) => {
                first_flip(&imitation::policy_of(robots, model, crawler), &policy, None, prover)?
            }
            Self::Signal(label, value) => {
                let breaches = preferences::breaches(
                    robots,
                    crawler,
                    label,
                    value,
                    Region::matching(EVERYTHING),
                    prover,
                )?;
                breaches.into_iter().next().map(|first| first.example)
            }
        })
    }

    /// Those of `crawlers` that miss it.
    fn lacking<'c>(
        &self,
        robots: &Robots,
        crawlers: impl IntoIterator<Item = &'c Crawler>,
        prover: &Prover,
    ) -> Proof<Vec<&'c Crawler>> {
        let mut lacking = Vec::new();
        for class in classes(robots, crawlers) {
            if self.counterexample(robots, class[0], prover)?.is_some() {
                lacking.extend(class);
            }
        }
        lacking.sort_by_key(|crawler| crawler.prominence());
        Ok(lacking)
    }

    /// Where the lines start that keep `crawler` from it.
    fn obstacles(&self, robots: &Robots, crawler: &Crawler, prover: &Prover) -> Proof<Vec<usize>> {
        let policy = robots.policy(crawler);
        Ok(match self {
            Self::Verdict(demand) => {
                let shortfalls: Vec<_> = demand.all_shortfalls(&policy, prover).collect::<Proof<_>>()?;
                shortfalls.iter().filter_map(|shortfall| Some(shortfall.rule?.span.start)).collect()
            }
            Self::SameAs(model) => {
                let extra = imitation::unshared(&policy, &imitation::policy_of(robots, model, crawler));
                extra.iter().map(|rule| rule.span.start).collect()
            }
            Self::Signal(..) => {
                let lines = groups_read(robots, crawler).flatten();
                lines
                    .filter(|line| Spelling::of(robots, line).is_some())
                    .map(|line| line.name.start)
                    .collect()
            }
        })
    }

    fn leeway(&self) -> Leeway<'_> {
        match self {
            Self::Verdict(demand) => Leeway::Urls(demand),
            Self::SameAs(_) => Leeway::AllVerdicts,
            Self::Signal(label, _) => Leeway::Preference(label),
        }
    }
}

type RuleStep<'a> = &'a dyn Fn(&RuleEditor<'_>) -> Proof<Patch>;

struct Rewriter<'a> {
    copy: WorkingCopy,
    audience: &'a Audience,
    goal: &'a Goal,
    prover: &'a Prover,
}

impl Rewriter<'_> {
    /// Gives a group to each of `lacking` that has none to itself, or shares a line that is in its way.
    fn separate(&mut self, lacking: &[&Crawler]) -> Result<(), Refusal> {
        let (robots, audience) = (self.copy.robots.clone(), self.audience);
        let territory = Territory::new(&robots, audience);
        let mut moving = Vec::new();
        for class in classes(&robots, lacking.iter().copied()) {
            let is_free = self
                .goal
                .obstacles(&robots, class[0], self.prover)?
                .into_iter()
                .all(|offset| territory.owns(offset));
            moving.extend(
                class
                    .into_iter()
                    .filter(|crawler| !is_free || !groups::has_own_group(&territory, audience, crawler)),
            );
        }
        moving.sort_by_key(|crawler| crawler.prominence());
        let is_ban = matches!(self.goal, Goal::Verdict(demand) if demand.is_ban());
        self.copy.apply(groups::separate(
            &territory,
            audience,
            &moving,
            if is_ban { Start::Ban } else { Start::Copy },
        ))
    }

    fn amend(&mut self) -> Result<(), Refusal> {
        let (old, prover) = (self.copy.original.clone(), self.prover);
        let lacking = &self.goal.lacking(&self.copy.robots, &self.audience.members, prover)?;
        match self.goal {
            Goal::Verdict(demand) => {
                let steps: [RuleStep<'_>; _] = [
                    &|editor| editor.remove_inner_rivals(),
                    &|editor| editor.add_rules(),
                    &|editor| editor.outrank_rivals(),
                    &|editor| editor.remove_other_rivals(),
                    &|editor| editor.restore_holes(&old),
                ];
                steps.into_iter().try_for_each(|step| {
                    self.step(lacking, |territory, crawlers| {
                        step(&RuleEditor { demand, territory, crawlers, prover })
                    })
                })
            }
            Goal::SameAs(model) => {
                self.step(lacking, |territory, crawlers| {
                    Ok(imitation::remove_extra_rules(territory, crawlers, &old, model))
                })?;
                self.step(lacking, |territory, crawlers| {
                    Ok(imitation::add_missing_rules(territory, crawlers, &old, model))
                })
            }
            Goal::Signal(label, value) => self
                .step(lacking, |territory, crawlers| Ok(signals::state(territory, crawlers, label, value))),
        }
    }

    /// Applies what `propose` makes of the present text, given one of `lacking` for each way of reading it.
    fn step(
        &mut self,
        lacking: &[&Crawler],
        propose: impl FnOnce(&Territory<'_>, &[&Crawler]) -> Proof<Patch>,
    ) -> Result<(), Refusal> {
        let robots = self.copy.robots.clone();
        let crawlers: Vec<&Crawler> =
            classes(&robots, lacking.iter().copied()).iter().map(|class| class[0]).collect();
        self.copy.apply(propose(&Territory::new(&robots, self.audience), &crawlers)?)
    }

    fn prove(&self) -> Result<(), Refusal> {
        let Self { copy: WorkingCopy { original: old, robots: new, .. }, audience, goal, prover } = self;
        for class in classes(new, &audience.members) {
            let crawler = class[0];
            if let Some(url) = goal.counterexample(new, crawler, prover)? {
                if let Goal::Verdict(demand) = goal
                    && let Some(entry) = demand.with_placeholder.clone()
                {
                    return Err(Refusal::Unsayable {
                        entry,
                        why: "its only wildcard is `*`, which takes any text",
                    });
                }
                let rule = new.policy(crawler).decide(&url).map(|rule| new.spell(rule));
                return Err(Refusal::OutOfReach { crawler: crawler.to_string(), url, rule });
            }
        }
        nothing_else_moved(old, new, &audience.members, goal.leeway(), prover)?;
        nothing_else_moved(old, new, &audience.outsiders, Leeway::Nothing, prover)
    }
}
