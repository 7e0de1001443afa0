//! Gathers blocked needs by the rule that blocks them, over all crawlers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::cure::narrowest_allows;
use super::{BlockedNeed, Needs, ReferenceKind, ReferenceRole, UrlKind};
use crate::common::grouping;
use crate::robots::crawlers::Crawler;
use crate::robots::{Policy, Robots, Rule};

/// Cloudflare and Shopify block their own scripts there on purpose.
const PLATFORM_FOLDERS: [&str; 3] = ["/cdn-cgi/", "/cdn/wpm/", "/checkouts/"];

/// How much a blocked need weighs. The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    PlatformScript,
    /// Every baseline blocks it too, or there is none.
    Old,
    New,
    /// A script or a stylesheet, whenever it came to be blocked.
    Code,
}

impl Severity {
    fn of(need: &BlockedNeed<'_>, is_new: bool) -> Self {
        match need.kind.url_kind(need.path) {
            UrlKind::Script if PLATFORM_FOLDERS.iter().any(|folder| need.path.starts_with(folder)) => {
                Self::PlatformScript
            }
            UrlKind::Script | UrlKind::Stylesheet => Self::Code,
            _ if is_new => Self::New,
            _ => Self::Old,
        }
    }
}

/// What one rule blocks of the URLs that have one role.
#[derive(Debug)]
pub struct Blockage<'a> {
    pub role: ReferenceRole,
    pub rule: Rule,
    /// The best known first.
    pub crawlers: Vec<Crawler>,
    /// The need to show: of the gravest, the one that most pages have.
    pub worst: BlockedNeed<'a>,
    pub severity: Severity,
    /// Whether some baseline does not block one of `paths`.
    pub has_new: bool,
    /// Each once.
    pub paths: Vec<&'a str>,
    /// That of `rule`.
    policy: Arc<Policy>,
}

impl Blockage<'_> {
    /// The patterns to allow. `None` if the cure is to remove the rule.
    pub fn cure(&self) -> Option<Vec<String>> {
        narrowest_allows(&self.policy, &self.rule, &self.paths)
    }
}

/// In file order for each role. A need is new if, for one of `baselines`, none of its files blocks it.
pub fn blockages<'a>(needs: &Needs<'a>, robots: &Robots, baselines: &[Vec<&Robots>]) -> Vec<Blockage<'a>> {
    let kinds = needs.kinds();
    if kinds.is_empty() {
        return Vec::new();
    }
    let classes = grouping::by_key(Crawler::catalogue(), |crawler| {
        let files = baselines.iter().flatten().copied().chain([robots]);
        let followed: Vec<bool> = kinds.iter().map(|kind| kind.is_followed_by(crawler)).collect();
        (followed, files.map(|file| file.policy_key(crawler)).collect::<Vec<_>>())
    });
    let mut by_rule = BTreeMap::new();
    for class in classes {
        let blocked = needs.blocked(robots, &class[0]);
        if blocked.is_empty() {
            continue;
        }
        let blocked_before: Vec<HashSet<(ReferenceKind, &str)>> = baselines
            .iter()
            .map(|files| files.iter().flat_map(|file| needs.blocked(file, &class[0])))
            .map(|blocked| blocked.map(|need| (need.kind, need.path)).collect())
            .collect();
        for need in blocked {
            let is_new = blocked_before.iter().any(|before| !before.contains(&(need.kind, need.path)));
            let (role, severity) = (need.kind.role(), Severity::of(&need, is_new));
            let blockage = by_rule.entry((role, need.rule.span.start)).or_insert_with(|| Blockage {
                role,
                rule: need.rule.clone(),
                crawlers: Vec::new(),
                worst: need.clone(),
                severity,
                has_new: false,
                paths: Vec::new(),
                policy: robots.policy(&class[0]),
            });
            if !blockage.crawlers.iter().any(|known| known.token() == class[0].token()) {
                blockage.crawlers.extend(class.iter().cloned());
            }
            blockage.paths.push(need.path);
            blockage.has_new |= is_new;
            let weight = |severity, need: &BlockedNeed<'_>| (severity, need.pages, Reverse(need.kind));
            if weight(severity, &need) > weight(blockage.severity, &blockage.worst) {
                (blockage.worst, blockage.severity) = (need, severity);
            }
        }
    }
    for blockage in by_rule.values_mut() {
        blockage.crawlers.sort_by_key(Crawler::prominence);
        blockage.paths.sort_unstable();
        blockage.paths.dedup();
    }
    by_rule.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::pages::{Document, Pages};

    /// The role, the worst path, its severity, and the number of paths.
    fn found(new: &str, old: &[&str]) -> Vec<String> {
        let mut pages = Pages::default();
        let home = "<script src=/x/a.js></script><img src=/x/b/i><meta name=og:image content=/x/card>";
        for (url, html) in [("/", home), ("/p", "<script src=/x/a.js></script>")] {
            pages.add_page(Document::from_html(url, html.as_bytes())).unwrap();
        }
        let parse = |rules: &str| Robots::parse(format!("User-agent: *\n{rules}"));
        let old: Vec<Robots> = old.iter().map(|rules| parse(rules)).collect();
        let baselines: Vec<Vec<&Robots>> = old.iter().map(|file| vec![file]).collect();
        let describe = |it: &Blockage<'_>| {
            format!("{:?} {} {:?} {}", it.role, it.worst.path, it.severity, it.paths.len())
        };
        blockages(&Needs::of(&pages, &[]), &parse(new), &baselines).iter().map(describe).collect()
    }

    #[test]
    fn a_rule_has_one_blockage_for_each_role() {
        assert_eq!(found("Disallow: /x/", &[]), ["Asset /x/a.js Code 2", "Preview /x/card Old 1"]);
    }

    #[test]
    fn a_need_is_new_if_any_baseline_did_not_block_it() {
        let rules = "Disallow: /x/b/";
        assert_eq!(found(rules, &["Disallow: /x"]), ["Asset /x/b/i Old 1"]);
        assert_eq!(found(rules, &["Disallow: /x", "Disallow: /x/a"]), ["Asset /x/b/i New 1"]);
        // No page that could be fetched needed it then.
        assert_eq!(found(rules, &["Disallow: /"]), ["Asset /x/b/i New 1"]);
    }
}
