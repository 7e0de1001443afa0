//! Rules that block what the site's pages are seen to need.

use super::LintContext;
use super::usual_assets::usual_assets_blocked;

use crate::common::words::{code, count, list};
use crate::config::{self, Expectations, Selector};
use crate::finding::{Age, Check, Diagnostic, Level, Safety};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};

use crate::site::pages::{Blockage, BlockedNeed, ReferenceKind, ReferenceRole, Severity};

/// A rule that blocks a file that pages load. If no page was read, usual paths are tried.
pub fn assets_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    if cx.evidence.pages.is_empty() { usual_assets_blocked(cx) } else { with_role(cx, ReferenceRole::Asset) }
}

/// A rule that blocks the image that is shown when a page is shared.
pub fn preview_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    with_role(cx, ReferenceRole::Preview)
}

/// A rule that blocks the canonical URL of a page, its translation, or where it redirects to.
pub fn target_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    with_role(cx, ReferenceRole::Target)
}

fn with_role(cx: &LintContext<'_>, role: ReferenceRole) -> Vec<Diagnostic> {
    cx.blockages
        .iter()
        .filter(|blockage| blockage.role == role)
        .map(|blockage| finding(cx, blockage))
        .collect()
}

pub fn finding(cx: &LintContext<'_>, blockage: &Blockage<'_>) -> Diagnostic {
    let Blockage { rule, worst, severity, paths, .. } = blockage;
    let (check, loss) = match blockage.role {
        ReferenceRole::Asset => (Check::AssetsBlocked, "cannot fetch it"),
        ReferenceRole::Preview => (Check::PreviewBlocked, "cannot fetch it, so shared links show no image"),
        ReferenceRole::Target => (Check::TargetBlocked, "cannot follow"),
    };
    let message =
        format!("{} blocks {}, {}", code(cx.robots.spell(rule)), code(worst.path), who_needs(worst));
    let followers: Vec<&Crawler> =
        blockage.crawlers.iter().filter(|crawler| worst.kind.is_followed_by(crawler)).collect();
    let mut finding = cx
        .effect(check, rule, &followers, worst.path, message)
        .level(match severity {
            Severity::PlatformScript => Level::Note,
            Severity::Old => Level::Warning,
            Severity::New | Severity::Code => Level::Error,
        })
        .mark(format!("{} {loss}", CrawlerList::of(followers.iter().copied())));
    finding.hits = Some(paths.len());
    if blockage.has_new {
        finding.age = Age::New;
    }
    if *severity == Severity::PlatformScript {
        return finding.note("Cloudflare and Shopify block their own scripts in this folder on purpose");
    }
    if !matches!(worst.kind, ReferenceKind::PlatformFile | ReferenceKind::AppleAppLinks) {
        finding = finding.note(format!("see the page {}", code(worst.example)));
    }
    let others: Vec<String> = paths.iter().filter(|&&path| path != worst.path).map(code).collect();
    if !others.is_empty() {
        finding = finding.note(format!("pages also need {}", list(&others, 3)));
    }
    with_cure(cx, blockage, finding)
}

fn who_needs(need: &BlockedNeed<'_>) -> String {
    let (pages, s) = (count(need.pages, "page"), if need.pages == 1 { "s" } else { "" });
    match need.kind {
        ReferenceKind::Stylesheet | ReferenceKind::Script | ReferenceKind::Preload | ReferenceKind::Embed => {
            format!("which {pages} load{s}")
        }
        ReferenceKind::StyleFile => format!("which the styles of {pages} name"),
        ReferenceKind::Image | ReferenceKind::Video => format!("which {pages} show{s}"),
        ReferenceKind::PlatformFile | ReferenceKind::AppleAppLinks => {
            "which its platform reads to verify the site".into()
        }
        ReferenceKind::OpenGraphImage | ReferenceKind::TwitterImage => {
            format!("the preview image of {pages}")
        }
        ReferenceKind::Canonical => format!("the canonical URL of {pages}"),
        ReferenceKind::Translation => format!("which {pages} name{s} as a translation"),
        ReferenceKind::Redirect => format!("which {pages} redirect{s} to"),
        ReferenceKind::NextPage => format!("which {pages} name{s} as the next page"),
        ReferenceKind::Feed => format!("the feed of {pages}"),
    }
}

fn with_cure(cx: &LintContext<'_>, blockage: &Blockage<'_>, finding: Diagnostic) -> Diagnostic {
    let Some(patterns) = blockage.cure() else { return finding };
    let lines: Vec<String> = patterns.iter().map(|pattern| format!("Allow: {pattern}")).collect();
    let mut finding = finding
        .help(format!("add {}", list(&lines.iter().map(code).collect::<Vec<_>>(), lines.len())))
        .fix(cx.insert_below(blockage.rule.span.start, &lines), Safety::Unsafe);
    let held = held_by_must_block(cx, blockage);
    if !held.is_empty() {
        let entries: Vec<String> =
            patterns.iter().filter_map(|pattern| config::entry_for_rule(pattern, Verdict::Allowed)).collect();
        let exception = config::expect_item(&names_for_exception(cx, &held), &entries, &[]);
        finding.cure.yaml = Some(cx.site.config.addition(exception));
    }
    finding
}

/// The crawlers that would read the cure, and must be kept from some URL that it opens.
fn held_by_must_block<'a>(cx: &LintContext<'a>, blockage: &Blockage<'_>) -> Vec<&'a Crawler> {
    let config = cx.site.config;
    let readers =
        cx.site.scope.crawlers.iter().filter(|crawler| cx.robots.reads(crawler, blockage.rule.span.start));
    let mut classes = crate::common::grouping::by_key(readers, |crawler| {
        (crawler.dialect(), Expectations::membership(config, crawler, cx.robots))
    });
    classes.retain(|class| {
        let expectations = Expectations::of(config, class[0], cx.robots);
        blockage
            .paths
            .iter()
            .any(|path| expectations.requires(&class[0].dialect().path(path), Verdict::Blocked))
    });
    classes.concat()
}

/// An exception must name each crawler at least as specifically as must-block does.
fn names_for_exception(cx: &LintContext<'_>, held: &[&Crawler]) -> Vec<String> {
    let config = cx.site.config;
    let has_must_block =
        |&set: &usize| config.sets[set].entries.iter().any(|&entry| config.entries[entry].verdict.blocks());
    let is_singled_out = |crawler: &Crawler| {
        Selector::naming(crawler, cx.robots).iter().any(|selector| {
            selector.specificity() > Selector::Star.specificity()
                && config.sets_by_selector.get(selector).is_some_and(|sets| sets.iter().any(has_must_block))
        })
    };
    let has_star = held.iter().any(|crawler| crawler.token() == STAR);
    let needs_name = |crawler: &Crawler| {
        !has_star || crawler.token() == STAR || !cx.robots.is_under_star(crawler) || is_singled_out(crawler)
    };
    held.iter().filter(|crawler| needs_name(crawler)).map(|crawler| Selector::spell(crawler)).collect()
}
