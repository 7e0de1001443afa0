//! Rules that block what the site's pages are seen to need.

use super::Context;
use super::usual_assets::usual_assets_blocked;
use crate::analysis::Expectations;
use crate::common::words::{code, count, list};
use crate::config::{self, Selector};
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::Verdict;
use crate::robots::crawlers::{Crawler, CrawlerList, STAR};
use crate::robots::pattern;
use crate::site::pages::{Blockage, BlockedNeed, Kind, Role};

/// A rule that blocks a file that pages load. Unless the whole site was read, usual paths are tried too.
pub fn assets_blocked(cx: &Context<'_>) -> Vec<Diagnostic> {
    let mut findings = with_role(cx, Role::Asset);
    if cx.needs.whole_builds().is_empty() {
        let mut guesses = usual_assets_blocked(cx);
        guesses.retain(|guess| findings.iter().all(|seen| seen.place.span != guess.place.span));
        findings.extend(guesses);
    }
    findings
}

/// A rule that blocks the image that is shown when a page is shared.
pub fn preview_blocked(cx: &Context<'_>) -> Vec<Diagnostic> {
    with_role(cx, Role::Preview)
}

/// A rule that blocks the canonical URL of a page, its translation, or where it redirects to.
pub fn target_blocked(cx: &Context<'_>) -> Vec<Diagnostic> {
    with_role(cx, Role::Target)
}

fn with_role(cx: &Context<'_>, role: Role) -> Vec<Diagnostic> {
    cx.blockages
        .iter()
        .filter(|blockage| blockage.role == role)
        .map(|blockage| finding(cx, blockage))
        .collect()
}

pub fn finding(cx: &Context<'_>, blockage: &Blockage<'_>) -> Diagnostic {
    let Blockage { rule, worst, is_new, paths, .. } = blockage;
    let (check, loss) = match blockage.role {
        Role::Asset => (Check::AssetsBlocked, "cannot fetch it"),
        Role::Preview => (Check::PreviewBlocked, "cannot fetch it, so shared links show no image"),
        Role::Target => (Check::TargetBlocked, "cannot follow"),
    };
    let message =
        format!("{} blocks {}, {}", code(cx.robots.spell(rule)), code(worst.path), who_needs(worst));
    let followers: Vec<&Crawler> =
        blockage.crawlers.iter().filter(|crawler| worst.kind.is_followed_by(crawler)).collect();
    let mut finding = cx
        .effect(check, rule, &followers, worst.path, message)
        .level(if *is_new { Level::Error } else { Level::Warning })
        .mark(format!("{} {loss}", CrawlerList::of(followers.iter().copied())));
    finding.age = cx.age(*is_new);
    if !matches!(worst.kind, Kind::PlatformFile | Kind::AppleAppLinks) {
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
        Kind::Stylesheet | Kind::Script | Kind::Preload => format!("which {pages} load{s}"),
        Kind::StyleFile => format!("which the styles of {pages} name"),
        Kind::Image | Kind::Video => format!("which {pages} show{s}"),
        Kind::PlatformFile | Kind::AppleAppLinks => "which its platform reads to verify the site".into(),
        Kind::OpenGraphImage | Kind::TwitterImage => format!("the preview image of {pages}"),
        Kind::Canonical => format!("the canonical URL of {pages}"),
        Kind::Translation => format!("which {pages} name{s} as a translation"),
        Kind::Redirect => format!("which {pages} redirect{s} to"),
    }
}

fn with_cure(cx: &Context<'_>, blockage: &Blockage<'_>, finding: Diagnostic) -> Diagnostic {
    let Some(patterns) = blockage.cure() else {
        return finding.help("remove or narrow the rule, or have the pages stop naming these URLs");
    };
    let lines: Vec<String> = patterns.iter().map(|pattern| format!("Allow: {pattern}")).collect();
    let add = format!("add {}", list(&lines.iter().map(code).collect::<Vec<_>>(), lines.len()));
    let finding = finding.fix(cx.insert_below(blockage.rule.span.start, &lines), Safety::Unsafe);

    let held = held_by_must_block(cx, blockage);
    if held.is_empty() {
        return finding.help(add);
    }
    let entries: Vec<String> =
        patterns.iter().filter_map(|pattern| config::entry_for_rule(pattern, Verdict::Allowed)).collect();
    // Must-allow is an exception only to a must-block entry that it lies inside.
    let expectations = Expectations::of(cx.site.config, held[0], cx.robots);
    let is_inside = |entry: &String| {
        let glob = entry.strip_suffix('$').unwrap_or(entry);
        expectations.must_block(glob)
            || !blockage
                .paths
                .iter()
                .any(|path| pattern::matches(glob, path) && expectations.must_block(path))
    };
    if entries.len() < patterns.len() || !entries.iter().all(is_inside) {
        return finding.help(format!("{add}, and list the same URLs under `except` in the must-block item"));
    }
    let yaml = format!("expect:\n{}", config::expect_item(&names_for_exception(cx, &held), &entries, &[]));
    Diagnostic { yaml: Some(yaml), ..finding.help(format!("{add}, and this exception to must-block:")) }
}

/// The crawlers that would read the cure, and must be kept from some URL that it opens.
fn held_by_must_block<'a>(cx: &Context<'a>, blockage: &Blockage<'_>) -> Vec<&'a Crawler> {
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
fn names_for_exception(cx: &Context<'_>, held: &[&Crawler]) -> Vec<String> {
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
