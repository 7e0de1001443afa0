//! Writes the `accept` entries that today's changes need.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::analysis::gate::{self, Need};
use crate::analysis::{Baselines, Evidence, Site};
use crate::common::file::File;
use crate::common::words::code;
use crate::config::{self, AcceptId, AcceptItem, AcceptLine, Config, Directive, Selector, amend_accept};
use crate::robots::Robots;

/// An accepted rule can leave a flip to another that it hid, but hardly twice over.
const MOST_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Request<'a> {
    /// Without one, nothing is added.
    pub reason: Option<&'a str>,
    /// Empty for every line.
    pub only: &'a [Directive],
    pub prune: bool,
    /// What a new expectations file starts with.
    pub heading: &'a str,
}

#[derive(Default)]
pub struct Accepted {
    /// The expectations file, if it changed.
    pub file: Option<Arc<File>>,
    pub added: Vec<AcceptItem>,
    /// Lines that a new entry undoes.
    pub reversed: Vec<AcceptLine>,
    pub pruned: Vec<AcceptLine>,
}

/// The gate is run once for each of `runs`, and all are to pass. The error says why nothing can be written.
pub fn accept(
    original: &Config,
    robots: &Arc<Robots>,
    runs: &[Baselines],
    request: &Request<'_>,
) -> Result<Accepted, String> {
    let (mut accepted, mut amended) = (Accepted::default(), None::<Config>);
    let mut judgement = judge(original, robots, runs)?;
    for _ in 0..MOST_ROUNDS {
        let config = amended.as_ref().unwrap_or(original);
        let is_wanted =
            |need: &Need| request.only.is_empty() || request.only.contains(&Directive::of(&need.line.text));
        let items =
            gate::accept_items(without_repeats(judgement.needs.iter().filter(|need| is_wanted(need))));
        let Some(reason) = request.reason.filter(|_| !items.is_empty()) else { break };
        let reversed: Vec<AcceptId> = reversed_by(config, &items)
            .into_iter()
            .filter(|id| !judgement.used_accepts.contains(id))
            .collect();
        accepted.reversed.extend(lines_of(config, &reversed));
        let next = amend(config, &reversed, &items, reason, request.heading)?;
        accepted.added.extend(items);
        judgement = judge(&next, robots, runs)?;
        amended = Some(next);
    }
    let config = amended.as_ref().unwrap_or(original);
    let stale = if request.prune { unneeded(config, &judgement.used_accepts) } else { Vec::new() };
    if !stale.is_empty() {
        accepted.pruned = lines_of(config, &stale);
        amended = Some(amend(config, &stale, &[], "", request.heading)?);
    }
    accepted.file = amended.and_then(|config| config.file);
    Ok(accepted)
}

fn judge(config: &Config, robots: &Arc<Robots>, runs: &[Baselines]) -> Result<gate::Judgement, String> {
    let mut all = gate::Judgement::default();
    for baselines in runs {
        let site = Site::new(config, robots.clone(), baselines.clone()).map_err(|error| error.to_string())?;
        let judgement = gate::judge(&site, &Evidence::default());
        if let Some(undecided) =
            judgement.comparisons.iter().flat_map(|comparison| &comparison.undecided).next()
        {
            return Err(undecided.message.clone());
        }
        all.needs.extend(judgement.needs);
        all.used_accepts.extend(judgement.used_accepts);
    }
    Ok(all)
}

/// Two baselines often need the same line for the same crawlers.
fn without_repeats<'a>(needs: impl Iterator<Item = &'a Need>) -> Vec<Need> {
    let alike = crate::common::grouping::by_key(needs, |need| (&need.line, &need.names));
    alike.into_iter().map(|equal| equal[0].clone()).collect()
}

/// The lines that `items` undo for every crawler that they name.
fn reversed_by(config: &Config, items: &[AcceptItem]) -> Vec<AcceptId> {
    let mut undone: HashMap<_, HashSet<Selector>> = HashMap::default();
    for item in items {
        let selectors: Vec<Selector> =
            item.crawlers.iter().filter_map(|name| Selector::parse(name).ok()).collect();
        for line in &item.lines {
            undone
                .entry((line.side.other(), Directive::of(&line.text)))
                .or_default()
                .extend(selectors.iter().cloned());
        }
    }
    let is_reversed = |id: &AcceptId| {
        let accept = config.accept(*id);
        let named = if accept.crawlers.is_empty() { &[Selector::Star][..] } else { &accept.crawlers };
        undone
            .get(&(accept.side, accept.directive.clone()))
            .is_some_and(|undone| named.iter().all(|name| undone.contains(name)))
    };
    config.accept_ids().filter(is_reversed).collect()
}

/// A copy of an entry is new only while the base's own is there too, so equal entries stay together.
fn unneeded(config: &Config, used: &HashSet<AcceptId>) -> Vec<AcceptId> {
    let needed: HashSet<_> = used.iter().map(|&id| config.accept(id).identity()).collect();
    config.accept_ids().filter(|&id| !needed.contains(&config.accept(id).identity())).collect()
}

fn lines_of(config: &Config, ids: &[AcceptId]) -> Vec<AcceptLine> {
    ids.iter()
        .map(|&id| config.accept(id))
        .map(|accept| AcceptLine { side: accept.side, text: config.spelling(&accept.span) })
        .collect()
}

fn amend(
    config: &Config,
    stale: &[AcceptId],
    new: &[AcceptItem],
    reason: &str,
    heading: &str,
) -> Result<Config, String> {
    if config.file.is_some() {
        return amend_accept(config, stale, new, reason).ok_or_else(|| {
            format!("cannot edit {} and keep its layout\nhelp: write it with one key a line", config.name())
        });
    }
    let items: String = new.iter().map(|item| item.yaml("  ", reason)).collect();
    Config::parse(&File::new(config::DEFAULT_NAME, None, format!("{heading}accept:\n{items}").into()))
        .map_err(|mistakes| format!("cannot write an entry: {}", code(&mistakes[0].message)))
}
