//! Checks each `same-as` entry for every crawler that it names.

use crate::common::grouping;
use crate::common::words::code;
use crate::config::{Expectations, SameAsEntry};
use crate::finding::{Check, Diagnostic};
use crate::gate::Flips;
use crate::prover::{Proof, every};
use crate::robots::crawlers::{Crawler, CrawlerList};
use crate::robots::{Robots, verdict_of};
use crate::site::Site;

pub fn check(site: &Site<'_>, robots: &Robots) -> Vec<Diagnostic> {
    let config = site.config;
    if config.same_as.is_empty() {
        return Vec::new();
    }
    let (mut failures, mut findings) = (Vec::new(), Vec::new());
    for class in site.scope.classes(|crawler| {
        (crawler.dialect(), robots.policy_key(crawler), Expectations::membership(config, crawler, robots))
    }) {
        for entry in Expectations::of(config, class[0], robots).same_as() {
            match difference(site, robots, entry, class[0]) {
                Ok(url) => failures.extend(url.map(|url| Divergence { entry, url, crawlers: class.clone() })),
                Err(_) => findings.push(Diagnostic::undecided(
                    config.place(&entry.span),
                    &format!("{} holds", code(entry.to_string())),
                )),
            }
        }
    }
    let cause = |failure: &Divergence<'_>| {
        let policy = robots.policy(failure.crawlers[0]);
        (
            failure.entry.span.start,
            failure.url.clone(),
            policy.decide(&failure.url).map(|rule| rule.span.start),
        )
    };
    findings.extend(
        grouping::by_key(failures, cause).iter().map(|alike| expectation_failed(site, robots, alike)),
    );
    findings
}

struct Divergence<'a> {
    entry: &'a SameAsEntry,
    url: String,
    crawlers: Vec<&'a Crawler>,
}

fn difference(
    site: &Site<'_>,
    robots: &Robots,
    entry: &SameAsEntry,
    crawler: &Crawler,
) -> Proof<Option<String>> {
    let (model, own) =
        (robots.policy(&entry.model.clone().with_dialect(crawler.dialect())), robots.policy(crawler));
    let except = entry.except.map(|list| &site.config.patterns(crawler.dialect()).except_lists[list]);
    let flips = Flips::new(&model, &own);
    let regions = flips.causes().flat_map(|cause| {
        flips.regions(
            cause,
            |won| vec![except.into_iter().fold(won, |won, list| won.without_any(list, &every))],
            |_| true,
        )
    });
    site.prover.first_example(regions, crawler.dialect())
}

fn expectation_failed(site: &Site<'_>, robots: &Robots, alike: &[Divergence<'_>]) -> Diagnostic {
    let Divergence { entry, url, crawlers } = &alike[0];
    let (model, expected) = (&entry.model, site.config.place(&entry.span));
    let policies =
        [crawlers[0], &model.clone().with_dialect(crawlers[0].dialect())].map(|one| robots.policy(one));
    let [own, theirs] = policies.each_ref().map(|policy| policy.decide(url));
    let crawlers = CrawlerList::of(alike.iter().flat_map(|failure| failure.crawlers.iter().copied()));
    let message = format!(
        "{crawlers} must be treated as {model} is, but a URL such as {} is {}, and for {model} {}",
        code(url),
        verdict_of(own).name(),
        verdict_of(theirs).name()
    );
    let mut finding = match own {
        Some(rule) => Diagnostic::new(Check::ExpectationFailed, robots.place(rule.value.clone()), message)
            .mark(format!("{} {}", rule.verdict.verb(), code(url)))
            .label(expected, "expected here"),
        None => Diagnostic::new(Check::ExpectationFailed, expected, message),
    };
    if let Some(rule) = theirs {
        finding = finding
            .label(robots.place(rule.value.clone()), format!("{} it for {model}", rule.verdict.verb()));
    }
    (finding.entry, finding.reason, finding.subject) =
        (Some(entry.span.clone()), entry.reason.clone(), site.config.sets[entry.set].qualify(entry));
    finding.help("give them the same rules, or list these URLs under `except`").witness(crawlers, url)
}
