//! Everything that can declare a change. Each method of [`Declarations`] lets something pass, and says how far.
//!
//! This is where false passes come from. `properties::history` holds it to a model.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::accepts::{Accepts, reads_star};
use super::candidates::Candidate;
use super::comparison::Status;
use super::effect::{Effect, PreferenceShift};
use super::view::{Regions, View};
use crate::common::side::{Side, Sides};
use crate::config::{AcceptId, Expectations, GlobId, SameAsEntry, Selector, SignalEntry};
use crate::finding::Check;
use crate::prover::Proof;
use crate::robots::Directive;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH, STAR};
use crate::robots::pattern::{ANY_QUERY, Dialect};
use crate::robots::{READ_LIMIT, Robots, Verdict};
use crate::site::{Pair, PairKind, Site};

/// What declares changes across one pair.
pub struct Gate<'a> {
    site: &'a Site<'a>,
    pair: &'a Pair,
    accepts: Accepts<'a>,
    /// Whether the baseline blocked `/` for both main search engines, and an entry now opens it for one.
    reopens: bool,
    /// The entries for `"*"` whose edit the baseline has yet to get.
    pending_for_star: OnceCell<Vec<AcceptId>>,
    declared_in_base: HashSet<(Side, Directive)>,
    used: RefCell<HashSet<AcceptId>>,
}

impl<'a> Gate<'a> {
    pub fn new(site: &'a Site<'a>, pair: &'a Pair) -> Self {
        let engines = MAIN_SEARCH.map(Crawler::named);
        let is_wanted = |engine: &Crawler| {
            pair.new.policy(engine).allows("/")
                && Expectations::of(site.config, engine, &pair.new).requires("/", Verdict::Allowed)
        };
        let reopens = engines.iter().all(|engine| !pair.old.policy(engine).allows("/"))
            && engines.iter().any(is_wanted);
        let in_base = site.baselines.base.config.iter().flat_map(|config| &config.accepts);
        Self {
            site,
            pair,
            accepts: Accepts::new(site, pair),
            reopens,
            pending_for_star: OnceCell::new(),
            declared_in_base: in_base.map(|accept| (accept.side, accept.directive.clone())).collect(),
            used: RefCell::default(),
        }
    }

    pub fn into_used(self) -> HashSet<AcceptId> {
        self.used.into_inner()
    }

    /// The files besides the pair that a declaration looks at.
    pub fn other_files(&self) -> impl Iterator<Item = &'a Arc<Robots>> + use<'a> {
        self.other_parents().chain(self.live_files()).chain(&self.pair.base)
    }

    fn other_parents(&self) -> impl Iterator<Item = &'a Arc<Robots>> + use<'a> {
        let is_since_base = self.pair.kind == PairKind::SinceBase;
        self.site
            .baselines
            .other_parents
            .iter()
            .filter(move |_| is_since_base)
            .filter_map(|parent| parent.robots.as_ref())
    }

    fn live_files(&self) -> &'a [Arc<Robots>] {
        let deployed = &self.site.baselines.deployed;
        // A host that serves no file, or one with no group in it, has removed nothing.
        let has_groups = |live: &Arc<Robots>| !live.reading(Dialect::Google).groups.is_empty();
        if self.pair.kind == PairKind::SinceBase && deployed.iter().all(has_groups) { deployed } else { &[] }
    }

    /// All else that [`Self::declarations`] learns of a crawler.
    pub fn class_key(&self, crawler: &Crawler) -> impl std::hash::Hash + Eq + use<> {
        let accepts = self.accepts_for(crawler);
        let sets =
            Sides::from_fn(|side| Expectations::membership(self.site.config, crawler, self.pair.side(side)));
        let moves =
            if self.accepts.is_empty() { Vec::new() } else { self.accepts.of_move(crawler, &accepts) };
        (sets, self.closing_rule(crawler), accepts, moves)
    }

    pub fn declarations<'d>(&'d self, crawler: &'d Crawler, views: &'d Sides<View>) -> Declarations<'d> {
        let accepts = self.accepts_for(crawler);
        let moves =
            if self.accepts.is_empty() { Vec::new() } else { self.accepts.of_move(crawler, &accepts) };
        self.used.borrow_mut().extend(&moves);
        let view = |robots| View::of(robots, crawler);
        Declarations {
            gate: self,
            crawler,
            views,
            accepts,
            accepts_move: !moves.is_empty(),
            closing_rule: self.closing_rule(crawler),
            expectations: Sides::from_fn(|side| {
                Expectations::of(self.site.config, crawler, self.pair.side(side))
            }),
            comes_true: RefCell::default(),
            accepted_only: Default::default(),
            other_parents: self.other_parents().map(view).collect(),
            live: self.live_files().iter().map(view).collect(),
            base: self.pair.base.as_ref().map(view),
        }
    }

    /// The entries that name the crawler. Since a deploy it may have joined `*`, and then been meant by `"*"`.
    fn accepts_for(&self, crawler: &Crawler) -> Vec<AcceptId> {
        let (pair, mut ids) = (self.pair, self.accepts.naming_crawler(crawler));
        if pair.kind == PairKind::Deploy && reads_star(&pair.new, crawler) && !reads_star(&pair.old, crawler)
        {
            ids.extend(self.pending_for_star.get_or_init(|| {
                let star = View::of(&pair.old, &Crawler::named(STAR));
                let is_pending = |id: &AcceptId| {
                    let accept = self.site.config.accept(*id);
                    !star.has_edit(accept.side, &accept.directive)
                };
                self.accepts.with_selector(&Selector::Star).iter().copied().filter(is_pending).collect()
            }));
            ids.sort_unstable();
        }
        ids
    }

    /// The rule that kept the crawler out together with search, if the site reopens.
    fn closing_rule(&self, crawler: &Crawler) -> Option<Directive> {
        let old = &self.pair.old;
        let policy = self.reopens.then(|| old.policy(crawler))?;
        let rule = policy.decide("/").filter(|rule| rule.verdict.blocks())?;
        let is_shared = MAIN_SEARCH.iter().any(|engine| old.reads(&Crawler::named(engine), rule.span.start));
        is_shared.then(|| Directive::of(&old.spell(rule)))
    }
}

/// What declares changes for one class of crawlers.
pub struct Declarations<'a> {
    gate: &'a Gate<'a>,
    crawler: &'a Crawler,
    views: &'a Sides<View>,
    accepts: Vec<AcceptId>,
    /// Whether an entry names the User-agent line that moves them to another group.
    accepts_move: bool,
    closing_rule: Option<Directive>,
    /// Their sets can differ between the two files.
    expectations: Sides<Expectations<'a>>,
    /// By entry.
    comes_true: RefCell<HashMap<usize, bool>>,
    /// For verdicts, then for preferences.
    accepted_only: [OnceCell<Option<View>>; 2],
    other_parents: Vec<View>,
    live: Vec<View>,
    base: Option<View>,
}

impl Declarations<'_> {
    /// Has `find` look through what is left of `candidate`: first what is undeclared, then what is drift.
    pub fn search<T>(
        &self,
        candidate: &Candidate<'_>,
        find: impl for<'r> Fn(Status, &dyn Fn() -> Regions<'r>) -> Proof<Option<T>>,
    ) -> Proof<Option<T>> {
        let (effect, prover) = (&candidate.effect, &self.gate.site.prover);
        // The line on the other side is not excused with this one: if it is a cause too, it has its own turn.
        if self.accepts_line(candidate.side, &candidate.line)
            || self.accepts_move
            || self.settles_preference(effect)
        {
            return Ok(None);
        }
        let by_pattern = RefCell::new(HashMap::default());
        let declares = |GlobId { pattern, .. }| {
            effect.verdict().is_some_and(|now| self.expectations.new.asks(pattern, now))
                && *by_pattern
                    .borrow_mut()
                    .entry(pattern)
                    .or_insert_with(|| self.pattern_declares(pattern, candidate))
        };
        let expected = self.expectations.new.urls(declares);
        let covering = self.covering(candidate);
        let is_covering = |glob| covering.contains(&glob);
        let (accepted_only, precedents) = (self.accepted_only(effect), self.precedents(candidate));
        let models = effect.verdict().map_or_default(|_| self.models());
        let left = || {
            let mut regions = candidate.regions(|mut region| {
                if !covering.is_empty() {
                    region = region
                        .without_any(&self.gate.accepts.reach(self.crawler.dialect()).index, &is_covering);
                }
                expected.all_outside(region)
            });
            // A URL on which these files all agree with the new one is excused.
            for files in [accepted_only, precedents]
                .into_iter()
                .chain(models.iter().map(|views| &views[..]))
                .filter(|files| !files.is_empty())
            {
                regions = Box::new(regions.flat_map(move |region| {
                    files.iter().flat_map(move |file| file.disagreeing(region.clone(), effect, prover))
                }));
            }
            regions
        };
        let Some(base) = &self.base else { return find(Status::Undeclared, &left) };
        // The author did not make an edit that the base has. What they did to these URLs is judged against the base.
        if base.has_edit(candidate.side, &Directive::of(&candidate.line)) {
            return find(Status::Drift, &left);
        }
        let since_base = || -> Regions<'_> {
            Box::new(left().flat_map(|region| base.disagreeing(region, effect, prover)))
        };
        match find(Status::Undeclared, &since_base)? {
            None => find(Status::Drift, &left),
            found => Ok(found),
        }
    }

    /// Whether an entry names the line, or it is the closing rule of a site that reopens.
    pub fn accepts_line(&self, side: Side, text: &str) -> bool {
        if self.gate.accepts.is_empty() && self.closing_rule.is_none() {
            return false;
        }
        let line = Directive::of(text);
        let ends_closure = side == Side::Old && self.closing_rule.as_ref() == Some(&line);
        let ids = self.gate.accepts.naming_line(side, line, &self.accepts);
        self.gate.used.borrow_mut().extend(&ids);
        ends_closure || !ids.is_empty()
    }

    /// Whether the shift reserves no more and no less than before, or a `signals` entry for the whole site
    /// asks for the new value and is met.
    fn settles_preference(&self, effect: &Effect) -> bool {
        let Effect::Preference(shift @ PreferenceShift { label, values }) = effect else { return false };
        let Sides { old: then, new: now } = &self.expectations;
        let declares = |entry: &SignalEntry| {
            (&entry.label, Some(&entry.value), entry.except) == (label, values.new.as_ref(), None)
                && then.signals().iter().any(|earlier| earlier.span == entry.span)
                && now
                    .signal_breaches(entry, &self.gate.pair.new, self.crawler, &self.gate.site.prover)
                    .is_ok_and(|breaches| breaches.is_empty())
        };
        !shift.loosens() && !shift.tightens() || now.signals().into_iter().any(declares)
    }

    /// A must-allow pattern that says nothing of queries declares them only for a rule that also opens one
    /// of its own URLs. Otherwise `/*` would cover the loss of `Disallow: /*?session=`.
    fn pattern_declares(&self, pattern: usize, candidate: &Candidate<'_>) -> bool {
        let patterns = self.expectations.new.patterns;
        let mut opened =
            candidate.regions(|region| vec![region.within(patterns.glob(pattern)).without(ANY_QUERY)]);
        self.comes_true(patterns.all[pattern].entry)
            && (!patterns.all[pattern].skips_queries
                || opened.any(|region| self.gate.site.prover.is_empty(&region) == Ok(false)))
    }

    /// Whether the baseline is proved to fail the entry, and the new file to meet it. An entry whose
    /// failure is ignored is not met.
    fn comes_true(&self, entry: usize) -> bool {
        let fails =
            |side| self.expectations[side].fails(entry, &self.views[side].policy, &self.gate.site.prover);
        *self.comes_true.borrow_mut().entry(entry).or_insert_with(|| {
            self.expectations.old.has_entry(entry)
                && fails(Side::Old) == Ok(true)
                && fails(Side::New) == Ok(false)
        })
    }

    /// The old file with just the accepted edits made, if there are any. What they bring about by themselves
    /// is declared, whichever line decides it in the end.
    fn accepted_only(&self, effect: &Effect) -> &[View] {
        let is_verdict = effect.verdict().is_some();
        let view = self.accepted_only[usize::from(!is_verdict)].get_or_init(|| {
            if self.gate.accepts.is_empty() && self.closing_rule.is_none() {
                return None;
            }
            let (mut text, mut has_edit) = (format!("User-agent: {STAR}\n"), false);
            for side in [Side::Old, Side::New] {
                for line in self.views[side].lines() {
                    let directive = Directive::of(&line);
                    let is_accepted =
                        !self.views[side.other()].has_line(&directive) && self.accepts_line(side, &line);
                    has_edit |= is_accepted;
                    if directive.key.is_rule() == is_verdict && is_accepted == (side == Side::New) {
                        text += &(line + "\n");
                    }
                }
            }
            let reader = Crawler::named(STAR).with_dialect(self.crawler.dialect());
            // A longer text would be read only in part, and so could declare too much.
            (has_edit && text.len() <= READ_LIMIT).then(|| View::of(&Arc::new(Robots::parse(text)), &reader))
        });
        view.as_slice()
    }

    /// The files that have made this edit already: a merge's other parent, or all the live ones. It is
    /// excused where they also agree on its effect, so a live site that is closed excuses no new Allow.
    fn precedents(&self, candidate: &Candidate<'_>) -> &[View] {
        let has_edit = |file: &View| file.has_edit(candidate.side, &Directive::of(&candidate.line));
        match self.other_parents.iter().find(|parent| has_edit(parent)) {
            Some(parent) => std::slice::from_ref(parent),
            None if self.live.iter().all(has_edit) && !self.undoes_declared(candidate) => &self.live,
            None => &[],
        }
    }

    /// Whether the base declared the opposite edit. A live file that lacks that is behind, and holds no urgent fix.
    fn undoes_declared(&self, candidate: &Candidate<'_>) -> bool {
        self.gate.declared_in_base.contains(&(candidate.side.other(), Directive::of(&candidate.line)))
    }

    /// For each `same-as` entry, what its model reads before and after. What only brings them into line is declared.
    fn models(&self) -> Vec<[View; 2]> {
        let (Gate { site, pair, .. }, Sides { old: then, new: now }) = (self.gate, &self.expectations);
        let holds = |entry: &&SameAsEntry| {
            entry.except.is_none()
                && then.same_as().any(|earlier| earlier.span == entry.span)
                && !site.config.may_waive(Check::ExpectationFailed)
        };
        let views = |entry: &SameAsEntry| {
            let model = entry.model.clone().with_dialect(self.crawler.dialect());
            [&pair.old, &pair.new].map(|file| View::of(file, &model))
        };
        now.same_as().filter(holds).map(views).collect()
    }

    /// A deploy can hold many changes, of which a later one respells or narrows an earlier one's line. So there
    /// an entry covers the URLs that its line matches, until it is spent. These are such globs of [`Accepts::reach`].
    fn covering(&self, candidate: &Candidate<'_>) -> HashSet<usize> {
        let (Gate { accepts, pair, site, used, .. }, effect) = (self.gate, &candidate.effect);
        if pair.kind != PairKind::Deploy || accepts.is_empty() {
            return HashSet::default();
        }
        let reach = accepts.reach(self.crawler.dialect());
        let stance = |glob: usize| {
            accepts
                .promotes(reach.owners[glob], effect)
                .filter(|_| accepts.serves(reach.owners[glob], &self.accepts))
        };
        let mut covering = HashSet::default();
        for own in candidate.globs() {
            for glob in reach.index.near(own, 0..reach.index.len()).filter(|&glob| stance(glob) == Some(true))
            {
                let (accept, text) = (site.config.accept(reach.owners[glob]), reach.index.glob(glob));
                let Sides { old: live, new } = self.views;
                let is_pending = !live.has_edit(accept.side, &accept.directive);
                // Another entry may have undone what is live, so that this one had work to do.
                let undoing =
                    reach.index.first_match(text, reach.index.len(), |other| stance(other) == Some(false));
                let has_effect = undoing.is_some()
                    || !live.agrees_at(text, effect)
                        && (new.agrees_at(text, effect) || is_pending && accept.side == Side::New);
                // One that changes nothing, as `Allow: /` may, stands for an opposite line only if it would beat that.
                let outranks = || {
                    accept.side == Side::New
                        && accept.directive.value.len() >= Directive::of(&candidate.line).value.len()
                };
                let covers = has_effect
                    || is_pending
                        && (accept.side == candidate.side || effect.verdict().is_some() && outranks());
                let mut hit = candidate.regions(|region| vec![region.within(text)]);
                if covers && hit.any(|region| site.prover.is_empty(&region) == Ok(false)) {
                    covering.insert(glob);
                    used.borrow_mut()
                        .extend([glob].into_iter().chain(undoing).map(|glob| reach.owners[glob]));
                }
            }
        }
        covering
    }
}
