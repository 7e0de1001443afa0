//! Rules that block a site's known pages.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::LintContext;
use crate::common::grouping;
use crate::common::words::{code, count, number};
use crate::config::{self, Expectations};
use crate::finding::{Age, Check, Cure, Diagnostic, Level};
use crate::prover::access;
use crate::robots::crawlers::{Crawler, CrawlerList, MAIN_SEARCH, STAR};
use crate::robots::{Policy, Rule, Verdict, allows, cuts_segment};
use crate::site::pages::UrlKind;
use crate::site::traffic::LoggedUrl;
use crate::site::{Evidence, KnownUrl, Site};

/// Why the block of a page is reported. The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Concern {
    /// It is in a sitemap, but must-block covers it and a baseline still allows it.
    Withdrawn,
    Known,
    NewlyBlocked,
    Submitted,
}

/// How many URLs there are of some kind, and the first.
#[derive(Debug, Default)]
pub struct UrlCount {
    pub count: usize,
    pub first: String,
}

impl UrlCount {
    fn add(&mut self, example: impl FnOnce() -> String) {
        if self.count == 0 {
            self.first = example();
        }
        self.count += 1;
    }
}

/// The known pages that one rule keeps from some search crawlers.
pub struct BlockedPages {
    pub rule: Rule,
    crawlers: CrawlerList,
    by_concern: BTreeMap<Concern, UrlCount>,
    /// Those that the rule cuts inside a name, and that must-block does not cover.
    pub cut: UrlCount,
    noindex: UrlCount,
    /// Whether a baseline allowed any of them, and the base did too.
    has_new: bool,
}

/// Search crawlers that are treated alike.
struct SearchClass<'a> {
    crawlers: CrawlerList,
    policy: Arc<Policy>,
    expectations: Expectations<'a>,
    /// Each baseline, with the base beside it.
    before: Vec<Vec<Arc<Policy>>>,
}

pub fn blocked_pages(site: &Site<'_>, evidence: &Evidence) -> Vec<BlockedPages> {
    if evidence.urls.iter().len() == 0 {
        return Vec::new();
    }
    let Site { config, robots, pairs, scope, prover, .. } = site;
    // A closed site is one finding, or meant, and not one more for its pages.
    let is_shut = |policy: &Policy| access::allows_no_page(policy, prover) == Ok(true);
    let is_closed = MAIN_SEARCH.into_iter().any(|token| is_shut(&robots.policy(&Crawler::named(token))));
    let earlier = || pairs.iter().map(|pair| [&pair.old].into_iter().chain(&pair.base));
    let search = scope.crawlers.iter().filter(|crawler| crawler.is_search());
    let classes = grouping::by_key(search, |crawler| {
        let before: Vec<_> = earlier().flatten().map(|file| file.policy_key(crawler)).collect();
        (robots.policy_key(crawler), Expectations::membership(config, crawler, robots), before)
    });
    let classes = classes.into_iter().map(|class| SearchClass {
        policy: robots.policy(class[0]),
        expectations: Expectations::of(config, class[0], robots),
        before: earlier().map(|files| files.map(|file| file.policy(class[0])).collect()).collect(),
        crawlers: CrawlerList::of(class),
    });
    classes
        .filter(|class| !(is_closed && is_shut(&class.policy)))
        .flat_map(|class| class.blocked(evidence))
        .collect()
}

impl SearchClass<'_> {
    fn blocked(&self, evidence: &Evidence) -> Vec<BlockedPages> {
        let (policy, mut by_rule) = (&self.policy, BTreeMap::new());
        for url in evidence.urls.iter().filter(|url| url.is_page() || url.facts.kind == UrlKind::Noindex) {
            let path = policy.dialect().path(url.path);
            let Some(rule) = policy.decide(&path).filter(|rule| rule.verdict.blocks()) else { continue };
            let blocked = by_rule.entry(rule.id).or_insert_with(|| BlockedPages {
                rule: rule.clone(),
                crawlers: self.crawlers.clone(),
                by_concern: BTreeMap::new(),
                cut: UrlCount::default(),
                noindex: UrlCount::default(),
                has_new: false,
            });
            let example = || self.example(url, rule);
            if url.facts.kind == UrlKind::Noindex {
                blocked.noindex.add(example);
            }
            let is_given_up = self.expectations.gives_up_page(&path);
            let Some(concern) = self.concern(url, &path, is_given_up) else { continue };
            blocked.has_new |= self.was_allowed(&path);
            blocked.by_concern.entry(concern).or_default().add(example);
            let is_other = |other: &Rule| policy.identity(other) != policy.identity(rule);
            if !is_given_up
                && cuts_segment(policy.pattern(rule), &path)
                && allows(policy.decide_among(&path, is_other))
            {
                blocked.cut.add(example);
            }
        }
        by_rule.into_values().collect()
    }

    fn concern(&self, url: KnownUrl<'_>, path: &str, is_given_up: bool) -> Option<Concern> {
        let allowed = |policy: &Arc<Policy>| allows(policy.decide(path));
        // Shutting out a lesser engine is no reason to change the sitemap.
        if url.facts.is_submitted && self.crawlers.iter().any(Crawler::is_main_search) {
            let is_withdrawn = is_given_up && self.before.iter().flatten().any(allowed);
            Some(if is_withdrawn { Concern::Withdrawn } else { Concern::Submitted })
        } else if is_given_up || url.facts.kind == UrlKind::Noindex {
            None
        } else if self.was_allowed(path) {
            Some(Concern::NewlyBlocked)
        } else {
            Some(Concern::Known)
        }
    }

    fn was_allowed(&self, path: &str) -> bool {
        self.before.iter().any(|files| files.iter().all(|policy| allows(policy.decide(path))))
    }

    /// A URL from a log is shown redacted. If `rule` needs what that hides, its own pattern gives the example.
    fn example(&self, url: KnownUrl<'_>, rule: &Rule) -> String {
        let policy = &self.policy;
        if let Some(path) = url.public() {
            return policy.dialect().path(path).into_owned();
        }
        let wins =
            |url: &str| policy.decide(&policy.dialect().path(url)).is_some_and(|winner| winner.id == rule.id);
        let redacted = LoggedUrl::new(url.path).to_string();
        let literal =
            policy.pattern(rule).trim_end_matches(['$', '*']).trim_start_matches('/').replace('*', "…");
        let from_rule = format!("/{literal}");
        if !wins(&redacted) && wins(&from_rule) { from_rule } else { redacted }
    }
}

/// Those of rules that read the same, together.
fn by_rule<'a>(
    cx: &'a LintContext<'_>,
    counts: impl Fn(&BlockedPages) -> bool,
) -> Vec<Vec<&'a BlockedPages>> {
    grouping::by_key(cx.blocked_pages.iter().filter(|blocked| counts(blocked)), |blocked| {
        cx.robots.spell(&blocked.rule)
    })
}

/// A rule that keeps a search crawler from pages that the site is known to have.
pub fn known_url_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let known = count(cx.evidence.urls.pages().count(), "known page");
    let finding = |alike: Vec<&BlockedPages>| {
        let concern = *alike.iter().flat_map(|blocked| blocked.by_concern.keys()).max()?;
        let harmed = || alike.iter().filter(|blocked| blocked.by_concern.contains_key(&concern));
        let crawlers = CrawlerList::of(harmed().flat_map(|blocked| blocked.crawlers.iter()));
        let first = harmed().next()?;
        let (rule, UrlCount { count: pages, first: example }) =
            (code(cx.robots.spell(&first.rule)), &first.by_concern[&concern]);
        let blocks = match concern {
            Concern::Known => format!("blocks {} of {known} for {crawlers}", number(*pages)),
            Concern::NewlyBlocked => format!("newly blocks {} of {known} for {crawlers}", number(*pages)),
            Concern::Withdrawn | Concern::Submitted => {
                format!("blocks {} that the site lists in a sitemap or a feed", count(*pages, "page"))
            }
        };
        let message = format!("{rule} {blocks}, such as {}", code(example));
        let blocked = Vec::from_iter(crawlers.iter());
        let mut finding = cx.effect(Check::KnownUrlBlocked, &first.rule, &blocked, example, message);
        finding.hits =
            alike.iter().map(|blocked| blocked.by_concern.values().map(|urls| urls.count).sum()).max();
        if alike.iter().any(|blocked| blocked.has_new) {
            finding.age = Age::New;
        }
        let unlist = Some("take these pages out of the sitemap".to_owned());
        let giving_up = must_block_cures(cx, &first.rule, &crawlers);
        Some(match concern {
            Concern::Withdrawn => {
                finding.help("must-block says that the rule is meant, so take these pages out of the sitemap")
            }
            Concern::Known => finding.if_meant(giving_up),
            Concern::NewlyBlocked => finding.level(Level::Error).if_meant(giving_up),
            Concern::Submitted => {
                let cures = giving_up.into_iter().chain([Cure::default()]);
                finding.level(Level::Error).if_meant(cures.map(|cure| Cure { help: unlist.clone(), ..cure }))
            }
        })
    };
    by_rule(cx, |blocked| !blocked.by_concern.is_empty()).into_iter().filter_map(finding).collect()
}

/// The entries that could say that the rule's pages are meant to go, the shortest first.
fn must_block_cures(cx: &LintContext<'_>, rule: &Rule, crawlers: &CrawlerList) -> Vec<Cure> {
    let Some(entry) = config::entry_for_rule(&cx.robots.spell_value(rule), Verdict::Blocked) else {
        return Vec::new();
    };
    let star = cx.robots.reads(&Crawler::named(STAR), rule.span.start).then(|| vec![STAR.to_owned()]);
    let cure = |names: Vec<String>| {
        Cure::of_yaml(cx.site.config.addition(config::expect_item(&names, &[], std::slice::from_ref(&entry))))
    };
    star.into_iter().chain([crawlers.tokens()]).map(cure).collect()
}

/// A rule that keeps a search crawler from seeing a page's noindex tag.
pub fn noindex_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let finding = |alike: Vec<&BlockedPages>| {
        let BlockedPages { rule, noindex, .. } = alike[0];
        let crawlers: Vec<&Crawler> = alike.iter().flat_map(|blocked| blocked.crawlers.iter()).collect();
        let message = format!(
            "{} hides the noindex tag of {}, such as {}",
            code(cx.robots.spell(rule)),
            count(noindex.count, "page"),
            code(&noindex.first)
        );
        let finding = cx
            .effect(Check::NoindexBlocked, rule, &crawlers, &noindex.first, message)
            .note("a blocked URL can still be listed in results, since the crawler never sees the tag");
        Diagnostic { hits: Some(noindex.count), ..finding }
    };
    by_rule(cx, |blocked| blocked.noindex.count > 0).into_iter().map(finding).collect()
}
