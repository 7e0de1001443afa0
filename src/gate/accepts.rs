//! The `accept` entries that serve for one pair: whom they name, which lines, and which URLs those match.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::effect::Effect;
use super::regrouping;
use crate::common::grouping;
use crate::common::side::Side;
use crate::config::{AcceptId, Config, Selector};
use crate::preferences::{SignalLine, is_preference};
use crate::robots::Directive;
use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern::{self, Dialect, GlobIndex};
use crate::robots::{Key, Robots, Verdict, agent_tokens, normalise};
use crate::site::{Pair, PairKind, Site};

pub struct Accepts<'a> {
    config: &'a Config,
    pair: &'a Pair,
    serving: Vec<AcceptId>,
    by_line: HashMap<(Side, Directive), Vec<AcceptId>>,
    by_selector: HashMap<&'a Selector, Vec<AcceptId>>,
    preference_lines: HashMap<AcceptId, SignalLine>,
    reach: [OnceCell<AcceptedGlobs>; Dialect::ALL.len()],
}

/// The globs of the entries' lines.
pub struct AcceptedGlobs {
    pub index: GlobIndex,
    /// The entry of each glob.
    pub owners: Vec<AcceptId>,
}

/// The entries that no parent commit holds. Of equal ones, the later are the new.
fn written_since_base(site: &Site<'_>) -> Vec<AcceptId> {
    let mut held = HashMap::default();
    for parent in [&site.baselines.base].into_iter().chain(&site.baselines.other_parents) {
        let Some(config) = &parent.config else { continue };
        for equal in grouping::by_key(&config.accepts, |&accept| accept.identity()) {
            let copies: &mut usize = held.entry(equal[0].identity()).or_default();
            *copies = equal.len().max(*copies);
        }
    }
    let mut fresh = Vec::new();
    for id in site.config.accept_ids() {
        match held.get_mut(&site.config.accept(id).identity()) {
            Some(copies) if *copies > 0 => *copies -= 1,
            _ => fresh.push(id),
        }
    }
    fresh
}

/// Whether `"*"` in an `accept` entry takes in the crawler. Unlike in an expectation, it leaves out a search
/// engine with a group of its own: that group's rules are another change.
pub fn reads_star(robots: &Robots, crawler: &Crawler) -> bool {
    robots.group_token(crawler).map_or(crawler.falls_back_to_star(), |token| token == STAR)
}

impl<'a> Accepts<'a> {
    pub fn new(site: &'a Site<'a>, pair: &'a Pair) -> Self {
        let config = site.config;
        let serving = match pair.kind {
            PairKind::Deploy => config.accept_ids().collect(),
            PairKind::SinceBase => written_since_base(site),
        };
        let (mut by_line, mut by_selector) =
            (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        let mut preference_lines = HashMap::default();
        for &id in &serving {
            let accept = config.accept(id);
            let Directive { key, value } = &accept.directive;
            let mut values = HashSet::from_iter([value.clone()]);
            if *key == Key::UserAgent {
                let tokens =
                    Dialect::ALL.into_iter().flat_map(|dialect| agent_tokens(value.as_bytes(), dialect));
                values.extend(tokens.map(|token| String::from_utf8_lossy(token).into_owned()));
            } else if is_preference(&accept.directive) {
                let alone = Robots::parse(value.as_str());
                let line = alone
                    .reading(Dialect::Google)
                    .lines
                    .first()
                    .and_then(|line| SignalLine::read(&alone, line));
                preference_lines.extend(line.map(|line| (id, line)));
            }
            for value in values {
                by_line.entry((accept.side, Directive { key: *key, value })).or_default().push(id);
            }
            for selector in accept.crawlers.iter() {
                by_selector.entry(selector).or_default().push(id);
            }
        }
        Self { config, pair, serving, by_line, by_selector, preference_lines, reach: Default::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.serving.is_empty()
    }

    /// The entries whose `crawlers` take in this one, in order. `"*"` goes by the baseline.
    pub fn naming_crawler(&self, crawler: &Crawler) -> Vec<AcceptId> {
        if self.by_selector.is_empty() {
            return Vec::new();
        }
        let Pair { old, new, .. } = self.pair;
        let mut selectors = [Selector::naming(crawler, old), Selector::naming(crawler, new)].concat();
        selectors.retain(|selector| *selector != Selector::Star || reads_star(old, crawler));
        let mut ids: Vec<AcceptId> =
            selectors.iter().flat_map(|selector| self.with_selector(selector)).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    pub fn with_selector(&self, selector: &Selector) -> &[AcceptId] {
        self.by_selector.get(selector).map_or_default(Vec::as_slice)
    }

    /// Whether the entry names no crawlers, or is among `of_crawler`.
    pub fn serves(&self, id: AcceptId, of_crawler: &[AcceptId]) -> bool {
        self.config.accept(id).crawlers.is_empty() || of_crawler.binary_search(&id).is_ok()
    }

    pub fn naming_line(&self, side: Side, line: Directive, of_crawler: &[AcceptId]) -> Vec<AcceptId> {
        let ids = self.by_line.get(&(side, line)).into_iter().flatten().copied();
        ids.filter(|&id| self.serves(id, of_crawler)).collect()
    }

    /// The entries that name the User-agent line by which the crawler changes group.
    pub fn of_move(&self, crawler: &Crawler, of_crawler: &[AcceptId]) -> Vec<AcceptId> {
        let mut ids = Vec::new();
        for found in regrouping::moves(self.pair, crawler) {
            let line = Directive { key: Key::UserAgent, value: found.token.to_ascii_lowercase() };
            ids.extend(self.naming_line(found.side, line, of_crawler));
        }
        ids
    }

    /// Whether the entry's edit works towards `effect`, or against it. `None` if it has no bearing on it.
    pub fn promotes(&self, id: AcceptId, effect: &Effect) -> Option<bool> {
        let accept = self.config.accept(id);
        let is_added = accept.side == Side::New;
        match effect {
            Effect::Verdict(now) => {
                let key = accept.directive.key;
                key.is_rule().then(|| ((key == Key::Allow) == is_added) == (*now == Verdict::Allowed))
            }
            Effect::Preference(shift) => {
                let stated =
                    shift.label.strictness(self.preference_lines.get(&id)?.values.get(&shift.label)?);
                let now = shift.strictness().new;
                Some(if is_added { stated == now } else { stated > now })
            }
        }
    }

    /// The pattern of the entry's line, as it was written.
    fn path(&self, id: AcceptId) -> Option<&str> {
        let Directive { key, value } = &self.config.accept(id).directive;
        match self.preference_lines.get(&id) {
            Some(line) => Some(if line.path.is_empty() { "/" } else { &line.path }),
            None => key.is_rule().then_some(value),
        }
    }

    pub fn globs(&self, id: AcceptId, dialect: Dialect) -> Vec<String> {
        let (mut normal, mut globs) = (String::new(), Vec::new());
        normalise(self.path(id).unwrap_or_default().as_bytes(), dialect, &mut normal);
        if !normal.is_empty() {
            pattern::rule_globs(&normal, &mut String::new(), |glob| globs.push(glob.to_owned()));
        }
        globs
    }

    pub fn reach(&self, dialect: Dialect) -> &AcceptedGlobs {
        self.reach[dialect as usize].get_or_init(|| {
            let owned = self
                .serving
                .iter()
                .flat_map(|&id| self.globs(id, dialect).into_iter().map(move |glob| (glob, id)));
            let (globs, owners): (Vec<String>, _) = owned.unzip();
            AcceptedGlobs { index: GlobIndex::new(globs.iter().map(String::as_str)), owners }
        })
    }
}
