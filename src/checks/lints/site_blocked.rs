//! Rules that shut the main search engines out.

use super::LintContext;
use crate::common::file::Place;
use crate::common::grouping;
use crate::common::words::code;
use crate::config::{self, Expectations};
use crate::finding::{Check, Cure, Diagnostic};
use crate::prover::Prover;
use crate::prover::access::{self, Access};
use crate::robots::crawlers::{Crawler, CrawlerList, MAIN_SEARCH};
use crate::robots::pattern::EVERYTHING;
use crate::robots::{Policy, Rule, SECTION_NOTE, allows};

/// How much of the site is closed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Extent {
    WholeSite,
    HomePage,
    AllButHomePage,
    /// The home page, and all else that no Allow rule opens.
    AllButAllowList,
}

impl Extent {
    /// For a policy that has a closing rule.
    fn of(policy: &Policy, prover: &Prover) -> Self {
        if allows(policy.decide("/")) {
            Self::AllButHomePage
        } else if allows(policy.decide(EVERYTHING)) {
            Self::HomePage
        } else if Access::of(policy, prover) == Ok(Access::Part) {
            Self::AllButAllowList
        } else {
            Self::WholeSite
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Self::WholeSite => "the whole site",
            Self::HomePage => "the home page",
            Self::AllButHomePage => "everything but the home page",
            Self::AllButAllowList => "the home page, and from all else that no Allow rule opens",
        }
    }
}

struct SiteBlock<'a> {
    crawler: &'a Crawler,
    rule: Rule,
    extent: Extent,
}

/// A rule that keeps Googlebot or bingbot from the home page, or from all else.
pub fn site_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let (mut blocks, mut findings) = (Vec::new(), Vec::new());
    let engines = MAIN_SEARCH.map(Crawler::named);
    for crawler in &engines {
        let policy = cx.robots.policy(crawler);
        let closed = if allows(policy.decide(EVERYTHING)) { "/" } else { EVERYTHING };
        if Expectations::of(cx.site.config, crawler, cx.robots).must_block(closed) {
            continue;
        }
        match access::closing_rule(&policy, &cx.site.prover) {
            Ok(Some(rule)) => {
                blocks.push(SiteBlock {
                    crawler,
                    rule: rule.clone(),
                    extent: Extent::of(&policy, &cx.advisor),
                });
            }
            Ok(None) => {}
            Err(_) => findings
                .push(Diagnostic::undecided(Place::whole(cx.robots.file()), "the site is open to search")),
        }
    }
    for alike in grouping::by_key(blocks, |block| (cx.robots.spell(&block.rule), block.extent)) {
        findings.push(finding(cx, &alike));
    }
    findings
}

fn finding(cx: &LintContext<'_>, alike: &[SiteBlock<'_>]) -> Diagnostic {
    let SiteBlock { crawler, rule, extent } = &alike[0];
    let crawlers: Vec<&Crawler> = alike.iter().map(|block| block.crawler).collect();
    let names = CrawlerList::of(crawlers.iter().copied());
    let message = format!("{} keeps {names} from {}", code(cx.robots.spell(rule)), extent.describe());
    let example = if *extent == Extent::AllButHomePage { "/example" } else { "/" };
    let entry = if *extent == Extent::HomePage { "/$" } else { "/" };
    let exceptions = match extent {
        Extent::AllButAllowList => allow_list(cx, &cx.robots.policy(crawler)),
        _ => Vec::new(),
    };
    let item = config::expect_item(&names.tokens(), &exceptions, &[entry.into()]);
    let finding = cx
        .effect(Check::SiteBlocked, rule, &crawlers, example, message)
        .subject(names.tokens().join(" "))
        .if_meant([Cure::of_yaml(cx.site.config.addition(item))]);
    if cx.robots.is_in_section(&rule.span) { finding.note(SECTION_NOTE) } else { finding }
}

/// The Allow rules as must-allow entries, without which `must-block: [/]` would fail.
fn allow_list(cx: &LintContext<'_>, policy: &Policy) -> Vec<String> {
    let rules = policy.rules().iter().filter(|rule| rule.verdict.allows());
    rules.filter_map(|rule| config::entry_for_rule(&cx.robots.spell_value(rule), rule.verdict)).collect()
}
