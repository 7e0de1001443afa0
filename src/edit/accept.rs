//! Writes the `accept` entries that today's changes need.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::checks::changes;
use crate::common::grouping;
use crate::common::yaml::List;
use crate::config::{self, AcceptId, AcceptLine, Amendment, Config, Selector};
use crate::gate::{self, Signature, Status};
use crate::robots::{Directive, Robots};
use crate::site::{Baselines, Evidence, Site};

/// An accepted rule can leave a flip to another that it hid, but hardly twice over.
const MOST_ROUNDS: usize = 16;

#[derive(Default)]
pub struct AcceptRequest<'a> {
    /// Without one, nothing is added.
    pub reason: Option<&'a str>,
    /// Empty for every line that the author changed.
    pub only: &'a [Directive],
    pub prune: bool,
    /// What a new expectations file starts with.
    pub heading: &'a str,
}

#[derive(Default)]
pub struct Accepted {
    /// The expectations, if they changed.
    pub config: Option<Config>,
    pub added: Vec<Signature>,
    /// Lines whose change is live, and that a new entry undoes.
    pub reversed: Vec<AcceptLine>,
    pub pruned: Vec<AcceptLine>,
    /// What a deploy would undo of edits that were made on the server. They are signed only by name.
    pub drift: Vec<Signature>,
}

/// What the gate says against all the baselines.
#[derive(Default)]
struct NeededEntries {
    undeclared: Vec<Signature>,
    drift: Vec<Signature>,
    used: HashSet<AcceptId>,
}

/// The gate is run once for each of `runs`, and all are to pass. The error says why nothing can be written.
pub fn accept(
    original: &Config,
    robots: &Arc<Robots>,
    runs: &[Baselines],
    request: &AcceptRequest<'_>,
) -> Result<Accepted, String> {
    let mut accepted = Accepted::default();
    let mut needs = judge(original, robots, runs)?;
    // Until a change is live, its entry may still be needed, whatever undoes it.
    let sees_live = runs.iter().any(|baselines| !baselines.deployed.is_empty());
    for _ in 0..MOST_ROUNDS {
        let config = accepted.config.as_ref().unwrap_or(original);
        let is_named = |need: &&Signature| request.only.contains(&Directive::of(&need.line.text));
        let own = needs.undeclared.iter().filter(|need| request.only.is_empty() || is_named(need));
        let signed = distinct(own.chain(needs.drift.iter().filter(is_named)));
        let Some(reason) = request.reason.filter(|_| !signed.is_empty()) else { break };

        let mut stale = reversed_by(config, &signed);
        stale.retain(|id| sees_live && !needs.used.contains(id));
        let mut items = Vec::new();
        for alike in grouping::by_key(&signed, |need| &need.names) {
            let lines: Vec<AcceptLine> = alike.iter().map(|need| need.line.clone()).collect();
            items.extend(config::accept_items(&alike[0].names, &lines, reason));
        }
        let next =
            Amendment { list: List::Accept, new: &items, stale: &stale }.apply(config, request.heading)?;
        accepted.reversed.extend(lines_of(config, &stale));
        accepted.added.extend(signed);
        needs = judge(&next, robots, runs)?;
        accepted.config = Some(next);
    }
    let config = accepted.config.as_ref().unwrap_or(original);
    let stale = if request.prune { unneeded(config, &needs.used) } else { Vec::new() };
    if !stale.is_empty() {
        accepted.pruned = lines_of(config, &stale);
        accepted.config =
            Some(Amendment { list: List::Accept, new: &[], stale: &stale }.apply(config, request.heading)?);
    }
    accepted.drift = distinct(needs.drift.iter());
    Ok(accepted)
}

fn judge(config: &Config, robots: &Arc<Robots>, runs: &[Baselines]) -> Result<NeededEntries, String> {
    let mut needs = NeededEntries::default();
    for baselines in runs {
        let site = Site::new(config, robots.clone(), baselines.clone()).map_err(|error| error.to_string())?;
        let judgement = gate::judge(&site, &Evidence::default());
        for (pair, comparison) in site.pairs.iter().zip(&judgement.comparisons) {
            if let Some(question) = comparison.undecided.first() {
                return Err(changes::undecided(question).message);
            }
            let with = |status| {
                gate::signatures(pair, comparison.differences.iter().filter(|change| change.status == status))
            };
            needs.undeclared.extend(with(Status::Undeclared));
            needs.drift.extend(with(Status::Drift));
        }
        needs.used.extend(judgement.used_accepts);
    }
    Ok(needs)
}

/// Two baselines often need the same line, for the same crawlers or for a few more.
fn distinct<'a>(needs: impl Iterator<Item = &'a Signature>) -> Vec<Signature> {
    let mut kept = Vec::new();
    for mut alike in grouping::by_key(needs, |&need| &need.line) {
        alike.sort_by_key(|need| std::cmp::Reverse(need.names.len()));
        let widest: HashSet<&String> = alike[0].names.iter().collect();
        let adds_name = |need: &&&Signature| need.names.iter().any(|name| !widest.contains(name));
        kept.push(alike[0].clone());
        kept.extend(alike.iter().filter(adds_name).map(|&need| need.clone()));
    }
    kept
}

/// The lines that `signed` undo for every crawler that they name.
fn reversed_by(config: &Config, signed: &[Signature]) -> Vec<AcceptId> {
    let mut undone: HashMap<_, Vec<&[String]>> = HashMap::default();
    for Signature { line, names } in signed {
        undone.entry((line.side.other(), Directive::of(&line.text))).or_default().push(names);
    }
    let is_reversed = |id: &AcceptId| {
        let accept = config.accept(*id);
        let named = if accept.crawlers.is_empty() { &[Selector::Star][..] } else { &accept.crawlers };
        undone.get(&(accept.side, accept.directive.clone())).is_some_and(|lists| {
            let undone: HashSet<Selector> =
                lists.iter().copied().flatten().filter_map(|name| Selector::parse(name).ok()).collect();
            named.iter().all(|name| undone.contains(name))
        })
    };
    config.accept_ids().filter(is_reversed).collect()
}

/// A copy of an entry is new only while the base's own is there too, so equal entries stay together.
fn unneeded(config: &Config, used: &HashSet<AcceptId>) -> Vec<AcceptId> {
    let needed: HashSet<_> = used.iter().map(|&id| config.accept(id).identity()).collect();
    config.accept_ids().filter(|&id| !needed.contains(&config.accept(id).identity())).collect()
}

fn lines_of(config: &Config, ids: &[AcceptId]) -> Vec<AcceptLine> {
    let accepts = ids.iter().map(|&id| config.accept(id));
    accepts.map(|accept| AcceptLine { side: accept.side, text: config.spelling(&accept.span) }).collect()
}
