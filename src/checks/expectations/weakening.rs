//! Expectations that the base had, and that are gone or ask for less.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::common::file::{File, Place, Span};
use crate::common::words::code;
use crate::config::{Config, Expectations, Selector, Variant};
use crate::finding::{Check, Diagnostic};
use crate::prover::{Prover, Region};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::site::Site;

const HELP: &str = "put it back, unless the site no longer needs it";

/// An entry of the base that no longer guards some URL.
struct Loss<'a> {
    example: String,
    crawlers: Vec<&'a Crawler>,
}

pub fn expectation_removed(site: &Site<'_>) -> Vec<Diagnostic> {
    let Some(base) = &site.baselines.base.config else { return Vec::new() };
    let parents: Vec<&Config> =
        site.baselines.other_parents.iter().filter_map(|parent| parent.config.as_deref()).collect();
    let Some(file) = &site.config.file else { return Vec::from_iter(file_removed(base)) };
    let is_same = |then: &&Config| {
        then.file.as_ref().is_some_and(|then| then.bytes == file.bytes)
            && then.token_names().eq(site.config.token_names())
    };
    if [&**base].iter().chain(&parents).any(is_same) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (id, loss) in losses(site, base) {
        let entry = &base.entries[id];
        // In a merge, the other parent may have dropped it.
        if parents.iter().any(|parent| !parent.entries.iter().any(|other| other.text == entry.text)) {
            continue;
        }
        let crawlers = CrawlerList::of(loss.crawlers);
        let key = if entry.verdict.allows() { "must-allow" } else { "must-block" };
        let message =
            format!("{key} {} no longer guards {} for {crawlers}", code(&entry.text), code(&loss.example));
        let finding = Diagnostic::new(Check::ExpectationRemoved, Place::whole(file), message)
            .label(base.place(&entry.span), "was expected here")
            .caused_by([base.place(&entry.span)]);
        findings.push(finding.help(HELP).witness(crawlers, loss.example));
    }
    for claim in site_wide_claims(base) {
        let keeps = |config: &Config| site_wide_claims(config).any(|other| other.implies(&claim));
        if !keeps(site.config) && parents.iter().all(|parent| keeps(parent)) {
            let message = format!("the expectation of {} is gone or weaker", code(&claim.text));
            let finding = Diagnostic::new(Check::ExpectationRemoved, Place::whole(file), message);
            findings.push(finding.label(base.place(claim.span), "was expected here").help(HELP));
        }
    }
    for (source, span) in sources(base) {
        let has_it = |config: &Config| sources(config).any(|(other, _)| other == source);
        if !has_it(site.config) && parents.iter().all(|parent| has_it(parent)) {
            let message = format!(
                "{} is gone from `{}`, so what it shows is no longer checked",
                code(base.spelling(span)),
                source.key
            );
            let finding =
                Diagnostic::new(Check::ExpectationRemoved, Place::whole(file), message).subject(source.value);
            findings.push(finding.label(base.place(span), "was here").help(HELP));
        }
    }
    findings
}

/// A `signals` or `same-as` entry.
struct SiteWideClaim<'a> {
    text: String,
    span: &'a Span,
    /// Sorted.
    selectors: &'a [Selector],
    except: Option<&'a Vec<String>>,
}

impl SiteWideClaim<'_> {
    fn implies(&self, other: &SiteWideClaim<'_>) -> bool {
        let covers =
            |selector| [selector, &Selector::All].iter().any(|own| self.selectors.binary_search(own).is_ok());
        self.text == other.text
            && other.selectors.iter().all(covers)
            && (self.except.is_none() || self.except == other.except)
    }
}

fn site_wide_claims(config: &Config) -> impl Iterator<Item = SiteWideClaim<'_>> {
    let claim = |text, span, set: usize, except: Option<usize>| SiteWideClaim {
        text,
        span,
        selectors: &config.sets[set].selectors,
        except: except.map(|list| &config.except_lists[list]),
    };
    let signals = config
        .signals
        .iter()
        .map(move |entry| claim(entry.to_string(), &entry.span, entry.set, entry.except));
    signals.chain(
        config
            .same_as
            .iter()
            .map(move |entry| claim(entry.to_string(), &entry.span, entry.set, entry.except)),
    )
}

/// An item that tells the gate where to look.
#[derive(PartialEq, Eq)]
struct SourceItem<'a> {
    key: &'static str,
    value: &'a str,
}

fn sources(config: &Config) -> impl Iterator<Item = (SourceItem<'_>, &Span)> {
    let urls = config.urls.iter().map(|item| (SourceItem { key: "urls", value: &item.value }, &item.span));
    let live =
        config.live.iter().map(|url| SourceItem { key: "live", value: url.as_str() }).zip(&config.live_spans);
    let crawl = config
        .crawl
        .iter()
        .map(|crawl| (SourceItem { key: "crawl", value: crawl.value.from.as_str() }, &crawl.span));
    urls.chain(live).chain(crawl)
}

/// For an expectations file that the base had, and that no site has now.
pub fn file_removed(base: &Config) -> Option<Diagnostic> {
    let file = base.file.as_ref()?;
    let message = format!("{} is gone, and with it every expectation in it", file.name);
    Some(
        Diagnostic::new(
            Check::ExpectationRemoved,
            Place::whole(&File::new(&file.name, None, Vec::new())),
            message,
        )
        .help(HELP),
    )
}

/// By entry of the base. Both files are applied to today's robots.txt, so that only their own edits show.
fn losses<'a>(site: &'a Site<'_>, base: &Config) -> BTreeMap<usize, Loss<'a>> {
    let (mut losses, prover) = (BTreeMap::<usize, Loss<'a>>::new(), Prover::default());
    let membership = |config, crawler| Expectations::membership(config, crawler, &site.robots);
    for class in site
        .scope
        .classes(|crawler| (crawler.dialect(), membership(base, crawler), membership(site.config, crawler)))
    {
        let (then, now) = (
            Expectations::of(base, class[0], &site.robots),
            Expectations::of(site.config, class[0], &site.robots),
        );
        let narrowing = Narrowing::new(&then, &now, class[0], &prover);
        for entry in then.entries() {
            let verdict = base.entries[entry].verdict;
            if let Some(example) =
                then.patterns.of_entry(entry).find_map(|pattern| narrowing.unguarded(pattern, verdict))
            {
                losses.entry(entry).or_insert(Loss { example, crawlers: Vec::new() }).crawlers.extend(&class);
            }
        }
    }
    losses
}

struct Narrowing<'a> {
    then: &'a Expectations<'a>,
    now: &'a Expectations<'a>,
    crawler: &'a Crawler,
    prover: &'a Prover,
    /// Today's patterns that the base did not have for this crawler. They can override an entry that stays.
    new_patterns: HashSet<usize>,
}

impl<'a> Narrowing<'a> {
    fn new(
        then: &'a Expectations<'a>,
        now: &'a Expectations<'a>,
        crawler: &'a Crawler,
        prover: &'a Prover,
    ) -> Self {
        let patterns = |of: &'a Expectations<'a>| of.entries().flat_map(|entry| of.patterns.of_entry(entry));
        let identity = |of: &'a Expectations<'a>, pattern| {
            (of.patterns.glob(pattern), of.asks(pattern, Verdict::Allowed))
        };
        let known: HashSet<_> = patterns(then).map(|pattern| identity(then, pattern)).collect();
        let new_patterns =
            patterns(now).filter(|&pattern| !known.contains(&identity(now, pattern))).collect();
        Self { then, now, crawler, prover, new_patterns }
    }

    /// A URL of which the base's `pattern` required `verdict`, and nothing does now.
    fn unguarded(&self, pattern: usize, verdict: Verdict) -> Option<String> {
        let (now, index) = (self.now, &self.now.patterns.index);
        let skipped_queries = self.then.patterns.all[pattern].skips_queries;
        let guarded = now.urls(|glob| {
            glob.variant == Variant::Own
                && now.asks(glob.pattern, verdict)
                && (skipped_queries || !now.patterns.all[glob.pattern].skips_queries)
        });
        let near =
            index.near(self.then.patterns.glob(pattern), 0..index.len()).map(crate::config::GlobId::of);
        let rivals: Vec<&str> = near
            .filter(|glob| {
                glob.variant == Variant::Own
                    && self.new_patterns.contains(&glob.pattern)
                    && now.asks(glob.pattern, !verdict)
            })
            .map(|glob| now.patterns.glob(glob.pattern))
            .collect();
        self.then.with_regions(pattern, |regions| {
            let mut suspects: Vec<Region<'_>> = Vec::new();
            for region in regions {
                suspects.extend(rivals.iter().map(|rival| region.clone().within(rival)));
                suspects.extend(guarded.all_outside(region));
            }
            let mut examples = suspects
                .iter()
                .filter_map(|region| self.prover.example(region, self.crawler.dialect()).ok().flatten());
            examples.find(|url| !now.requires(url, verdict))
        })
    }
}
