//! Puts a failed expectation into words.

use super::near_miss::NearMisses;
use crate::common::file::Place;
use crate::common::words::code;
use crate::common::yaml::Item;
use crate::config::{self, Entry, Expectations, Selector};
use crate::finding::{Check, Cure, Diagnostic};
use crate::prover::{Prover, Region};
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::{Robots, Rule, SECTION_NOTE, Verdict, pattern, verdict_of};
use crate::site::{Pair, Site};

/// One entry broken by one cause, as the first of its crawlers meets it.
pub struct FailedEntry<'a> {
    pub entry: usize,
    pub first: &'a Crawler,
    pub classes: Vec<CrawlerList>,
    pub rule: Option<Rule>,
    pub example: String,
    /// Whether the example is a known page.
    pub is_known: bool,
    pub pattern: usize,
}

pub struct Failures<'a> {
    site: &'a Site<'a>,
    robots: &'a Robots,
    near_misses: NearMisses<'a>,
    /// Advice must not use up the budget of the verdict.
    advisor: Prover,
}

impl<'a> Failures<'a> {
    pub fn new(site: &'a Site<'a>, robots: &'a Robots) -> Self {
        Self { site, robots, near_misses: NearMisses::new(robots), advisor: Prover::default() }
    }

    fn entry(&self, failure: &FailedEntry<'_>) -> &'a Entry {
        &self.site.config.entries[failure.entry]
    }

    /// A URL that breaks must-allow or must-block.
    pub fn expectation_failed(&self, failure: &FailedEntry<'_>, crawlers: CrawlerList) -> Diagnostic {
        let (config, robots, entry, crawler) =
            (self.site.config, self.robots, self.entry(failure), failure.first);
        let is_whole_entry =
            entry.alternatives.len() == 1 && crawler.dialect().path(&entry.text) == failure.example;
        let url = match code(&failure.example) {
            _ if is_whole_entry => "it".into(),
            url if failure.is_known => url,
            url => format!("a URL such as {url}"),
        };
        let demand = if entry.verdict.allows() { "be allowed" } else { "not fetch" };
        let message = format!(
            "{crawlers} must {demand} {}, but {url} is {}",
            code(&entry.text),
            (!entry.verdict).name()
        );

        let mut finding = match &failure.rule {
            Some(rule) => {
                Diagnostic::new(Check::ExpectationFailed, robots.place(rule.value.clone()), message)
                    .mark(format!("{} {}", rule.verdict.verb(), code(&failure.example)))
                    .showing(robots.agent_line_above(crawler, rule).map(|line| robots.place(line.span())))
                    .label(config.place(&entry.span), "expected here")
            }
            None => Diagnostic::new(Check::ExpectationFailed, config.place(&entry.span), message)
                .mark(format!("no rule in {} matches {url}", robots.file().name)),
        };
        (finding.entry, finding.reason, finding.subject) =
            (Some(entry.span.clone()), entry.reason.clone(), config.sets[entry.set].qualify(&entry.text));
        if failure.rule.as_ref().is_some_and(|rule| robots.is_in_section(&rule.span)) {
            finding = finding.note(SECTION_NOTE);
        }
        for pair in self.site.pairs.iter().filter(|pair| pair.new.bytes() == robots.bytes()) {
            finding.notes.extend(self.history(failure, pair));
            finding.root = finding.root.or_else(|| self.lost_rule(failure, pair));
        }
        let policy = robots.policy(crawler);
        if entry.verdict.blocks() && failure.rule.as_ref().is_none_or(|rule| policy.is_blanket(rule)) {
            finding = self.near_misses.explain(finding, crawler, &failure.example);
        } else {
            let exception =
                self.exception(failure, &crawlers).map(|item| Cure::of_yaml(config.addition(item)));
            let rewording =
                Cure { help: Some(format!("change the entry in {}", config.name())), ..Cure::default() };
            finding = finding.if_meant(exception.into_iter().chain([rewording]));
        }
        finding.witness(crawlers, &failure.example)
    }

    /// Says whether the change is to blame.
    fn history(&self, failure: &FailedEntry<'_>, pair: &Pair) -> Option<String> {
        let (name, wanted) = (&pair.old.file().name, self.entry(failure).verdict);
        let (old, new) = (pair.old.policy(failure.first), self.robots.policy(failure.first));
        let expectations = Expectations::of(self.site.config, failure.first, self.robots);
        if !expectations.fails(failure.entry, &old, &self.advisor).ok()? {
            return Some(format!("{name} passes this entry, so the change breaks it"));
        }
        let newly_broken = if verdict_of(old.decide(&failure.example)) == wanted {
            Some(failure.example.clone())
        } else {
            let rule = failure.rule.as_ref().map(|rule| new.identity(rule));
            expectations
                .with_regions(failure.pattern, |regions| {
                    let broken =
                        regions.into_iter().flat_map(|region: Region<'_>| region.split(&new, !wanted));
                    let by_rule =
                        broken.filter(|(winner, _)| winner.map(|winner| new.identity(winner)) == rule);
                    let flipped =
                        by_rule.flat_map(|(_, part)| part.split(&old, wanted)).map(|(_, part)| part);
                    self.advisor.first_example(flipped, new.dialect())
                })
                .ok()?
        };
        Some(match newly_broken {
            Some(url) => format!("{name} {} {}, so the change makes this worse", wanted.verb(), code(url)),
            None => format!("{name} fails this entry too"),
        })
    }

    /// The rule that kept the entry, if its loss is all that breaks it.
    fn lost_rule(&self, failure: &FailedEntry<'_>, pair: &Pair) -> Option<Place> {
        let old = pair.old.policy(failure.first);
        let kept_by =
            old.decide(&failure.example).filter(|rule| rule.verdict == self.entry(failure).verdict)?;
        let new = self.robots.policy(failure.first);
        let is_gained = |rule: &Rule| {
            old.decide_among(&failure.example, |other| old.identity(other) == new.identity(rule)).is_none()
        };
        (!failure.rule.as_ref().is_some_and(is_gained)).then(|| pair.old.place(kept_by.value.clone()))
    }

    /// Whether the entry speaks for crawlers at large, not for some.
    fn is_general(&self, failure: &FailedEntry<'_>) -> bool {
        let selectors = &self.site.config.sets[self.entry(failure).set].selectors;
        selectors.iter().all(|selector| matches!(selector, Selector::All | Selector::Star))
    }

    /// The entry that excuses a rule which takes only a part of a pattern, and so looks deliberate.
    fn exception(&self, failure: &FailedEntry<'_>, crawlers: &CrawlerList) -> Option<Item> {
        let (rule, dialect) = (failure.rule.as_ref()?, failure.first.dialect());
        let glob = self.site.config.patterns(dialect).glob(failure.pattern);
        let text = config::entry_for_rule(&self.robots.spell_value(rule), rule.verdict)?;
        let mut fits = true;
        for alternative in Entry::expand(&text, rule.verdict, &[]).ok()? {
            pattern::entry_globs(&alternative, dialect, |own| {
                fits &=
                    !pattern::matches(own, glob) && (rule.verdict.blocks() || pattern::matches(glob, own));
            });
        }
        let uses_star = self.is_general(failure) && crawlers.has_star();
        let named: Vec<&Crawler> =
            crawlers.iter().filter(|crawler| !uses_star || !self.robots.is_under_star(crawler)).collect();
        if !fits || !named.iter().all(|crawler| crawler.token() == STAR || config::can_expect_of(crawler)) {
            return None;
        }
        let mut names: Vec<String> = named.iter().map(ToString::to_string).collect();
        names.extend(uses_star.then(|| STAR.to_owned()));
        Some(match rule.verdict {
            Verdict::Allowed => config::expect_item(&names, &[text], &[]),
            Verdict::Blocked => config::expect_item(&names, &[], &[text]),
        })
    }
}
