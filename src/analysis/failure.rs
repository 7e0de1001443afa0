//! Puts a failed expectation into words, with the help that fits its cause.

use super::expectations::Expectations;
use super::near_miss::NearMisses;
use super::{Pair, Site};
use crate::common::words::code;
use crate::config::{self, Entry, Selector};
use crate::finding::{Check, Diagnostic};
use crate::prover::{Prover, Region};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList, STAR, Unions};
use crate::robots::pattern::{self, EVERYTHING};
use crate::robots::{Robots, Rule, SECTION_NOTE, verdict_of};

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

    /// `failures` are in the order of their entries.
    pub fn findings(&self, failures: &[FailedEntry<'_>]) -> Vec<Diagnostic> {
        let (mut findings, mut unions) = (Vec::new(), Unions::default());
        for of_entry in failures.chunk_by(|a, b| a.entry == b.entry) {
            let start = findings.len();
            findings.extend(
                of_entry.iter().map(|failure| self.expectation_failed(failure, unions.of(&failure.classes))),
            );
            super::loose_star::advise(
                self.site,
                self.robots,
                of_entry,
                &mut findings[start..],
                &self.advisor,
            );
        }
        findings
    }

    fn entry(&self, failure: &FailedEntry<'_>) -> &'a Entry {
        &self.site.config.entries[failure.entry]
    }

    /// A URL that breaks must-allow or must-block.
    fn expectation_failed(&self, failure: &FailedEntry<'_>, crawlers: CrawlerList) -> Diagnostic {
        let (config, robots, entry, crawler) =
            (self.site.config, self.robots, self.entry(failure), failure.first);
        let is_whole_entry =
            entry.alternatives.len() == 1 && crawler.dialect().path(&entry.text) == failure.example;
        let url = if is_whole_entry { "it".into() } else { code(&failure.example) };
        let demand = if entry.verdict.allows() { "allowed" } else { "kept from" };
        let message = format!(
            "{crawlers} must be {demand} {}, but {url} is {}",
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
        finding.notes.extend(entry.reason.as_deref().map(|reason| format!("reason: {reason}")));
        if failure.rule.as_ref().is_some_and(|rule| robots.is_in_section(&rule.span)) {
            finding = finding.note(SECTION_NOTE);
        }
        for pair in self.site.pairs.iter().filter(|pair| pair.new.bytes() == robots.bytes()) {
            finding.notes.extend(self.history(failure, pair));
        }
        let policy = robots.policy(crawler);
        if entry.verdict.blocks() && failure.rule.as_ref().is_none_or(|rule| policy.is_blanket(rule)) {
            finding = self.near_misses.explain(finding, crawler, &failure.example);
            if finding.help.is_none() {
                finding = self.missing_rule(finding, failure, &crawlers);
            }
        } else if let Some(yaml) = self.exception(failure, &crawlers) {
            finding = finding.help(format!("if the rule is meant, make the exception in {}:", config.name()));
            finding.yaml = Some(yaml);
        } else if failure.rule.is_some() {
            finding = finding.help("remove or narrow the rule; or, if it is meant, change the entry");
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

    /// Says which Disallow to add, and where.
    fn missing_rule(
        &self,
        finding: Diagnostic,
        failure: &FailedEntry<'_>,
        crawlers: &CrawlerList,
    ) -> Diagnostic {
        let (robots, crawler) = (self.robots, failure.first);
        let glob = &pattern::widened(self.site.config.patterns(crawler.dialect()).glob(failure.pattern));
        let rule =
            format!("Disallow: {}", glob.strip_suffix('*').map_or_else(|| format!("{glob}$"), String::from));
        let shared = if crawlers.has_star() { STAR } else { crawler.token() };
        let group = robots.group_token(crawler).unwrap_or(shared);
        let under = format!("add {} under {}", code(&rule), code(format!("User-agent: {group}")));
        if self.is_general(failure) || group == crawler.token() && glob != EVERYTHING {
            return finding.help(under);
        }
        if glob != EVERYTHING {
            return finding
                .help(format!("{under}; to spare its other readers, give {crawlers} a copy of that group"));
        }
        let lines =
            crawlers.iter().map(|crawler| format!("User-agent: {crawler}\n")).collect::<String>() + &rule;
        // Below a group with no rule, the new one would join it. And a name that has a group keeps its Allows.
        let ends_in_rule =
            |dialect| robots.reading(dialect).groups.last().is_none_or(|group| group.first_rule.is_some());
        let is_unnamed = |crawler: &Crawler| {
            crawler.token() != STAR && robots.group_token(crawler) != Some(crawler.token())
        };
        if crawlers.iter().all(is_unnamed) && pattern::Dialect::ALL.into_iter().all(ends_in_rule) {
            return self.with_new_group(finding, &lines);
        }
        let help =
            format!("add a group to {}, and remove any Allow that these crawlers have:", robots.file().name);
        Diagnostic { new_lines: Some(lines), ..finding.help(help) }
    }

    fn with_new_group(&self, finding: Diagnostic, lines: &str) -> Diagnostic {
        let file = self.robots.file();
        let gap = match file.bytes.last() {
            None => "",
            Some(b'\n' | b'\r') => "\n",
            Some(_) => "\n\n",
        };
        let edit =
            crate::common::file::Edit::new(file.bytes.len()..file.bytes.len(), format!("{gap}{lines}\n"));
        let finding = finding
            .help(format!("add this group to {}, or run `robotslint check --unsafe-fixes`:", file.name));
        let fix = crate::finding::Fix { edits: vec![edit], safety: crate::finding::Safety::Unsafe };
        Diagnostic {
            new_lines: Some(lines.to_owned()),
            fix: Some(fix),
            fixed_file: Some(file.clone()),
            ..finding
        }
    }

    /// Whether the entry speaks for crawlers at large, not for some.
    fn is_general(&self, failure: &FailedEntry<'_>) -> bool {
        let selectors = &self.site.config.sets[self.entry(failure).set].selectors;
        selectors.iter().all(|selector| matches!(selector, Selector::All | Selector::Star))
    }

    /// The entry that excuses a rule which takes only a part of a pattern, and so looks deliberate.
    fn exception(&self, failure: &FailedEntry<'_>, crawlers: &CrawlerList) -> Option<String> {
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
        let item = match rule.verdict {
            Verdict::Allowed => config::expect_item(&names, &[text], &[]),
            Verdict::Blocked => config::expect_item(&names, &[], &[text]),
        };
        Some(format!("expect:\n{item}"))
    }
}
