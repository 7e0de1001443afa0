//! Sitemap lines and sitemaps that crawlers cannot follow.

use url::{Host, Url};

use super::LintContext;
use crate::common::address;
use crate::common::file::Place;
use crate::common::words::{code, count, list};
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Line, Robots};
use crate::site::Site;
use crate::site::pages::{Build, Needs, SitemapFault};

pub struct SitemapLine {
    pub place: Place,
    pub url: Url,
}

/// The Sitemap lines that hold a URL.
pub fn sitemap_lines(robots: &Robots) -> Vec<SitemapLine> {
    let read = |line: &Line| {
        let value = robots.text(line.value.clone());
        let url = Url::parse(&value).ok().filter(|_| address::is_absolute_url(&value))?;
        Some(SitemapLine { place: robots.place(line.value.clone()), url })
    };
    robots
        .reading(Dialect::Google)
        .lines
        .iter()
        .filter(|line| line.key == Key::Sitemap)
        .filter_map(read)
        .collect()
}

/// A Sitemap value that is not one public URL.
pub fn sitemap_invalid(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::Sitemap, line)?;
    // An application often writes the host that it was asked under, which is right in production too.
    let is_own = |url: &Url| {
        let served_from =
            cx.site.config.robots_url.clone().or_else(|| Url::parse(&cx.robots.file().name).ok());
        cx.site.config.is_live_host(url) || served_from.is_some_and(|server| address::same_host(&server, url))
    };
    let has_second_url = value.split([' ', ',']).skip(1).any(address::is_absolute_url)
        || address::split_url(&value).1.trim_start_matches('/').starts_with("http:");
    let why = match Url::parse(&value) {
        _ if value.is_empty() => "it is empty",
        _ if !address::is_absolute_url(&value) => {
            "it must be a full URL, starting with `https://` and the host name"
        }
        _ if has_second_url => "it holds a second URL",
        Ok(url) if is_private(&url) && !is_own(&url) => "its host is not on the public internet",
        Ok(_) if address::split_url(&value).0 != Some("") => return None,
        _ => "it is malformed",
    };
    let message = format!("crawlers cannot follow {}: {why}", code(cx.text(&line.span())));
    Some(
        cx.finding(Check::SitemapInvalid, &line.span(), message)
            .help("write the sitemap's public URL, as in `Sitemap: https://www.example.com/sitemap.xml`, or remove the line"),
    )
}

/// A sitemap that the rules keep from Googlebot.
pub fn sitemap_blocked(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.value_of(Key::Sitemap, line).filter(|value| address::is_absolute_url(value))?;
    let (config, crawler) = (cx.site.config, Crawler::named(MAIN_SEARCH[0]));
    let (policy, path) = (cx.robots.policy(&crawler), crawler.dialect().path(&value));
    let rule = policy.decide(&path).filter(|rule| rule.verdict.blocks())?;
    let is_ours = config.live.is_empty() || Url::parse(&value).is_ok_and(|url| config.is_live_host(&url));
    if !is_ours || cx.is_closed_to(&crawler) {
        return None;
    }
    let message = format!("{} keeps Googlebot from the sitemap {}", code(cx.robots.spell(rule)), code(&path));
    let finding = cx
        .effect(Check::SitemapBlocked, rule, &[&crawler], &path, message)
        .label(cx.robots.place(line.value.clone()), "blocked")
        .caused_by([cx.robots.place(rule.value.clone()), cx.robots.place(line.value.clone())]);
    let otherwise = if config.live.is_empty() {
        "; if the sitemap is on another host, set `live` to this site's"
    } else {
        ""
    };
    if path.len() + 1 < policy.pattern(rule).len() {
        return Some(finding.help(format!("narrow the rule, or move the sitemap{otherwise}")));
    }
    let allow = format!("Allow: {path}$");
    let finding = finding.help(format!("add {}{otherwise}", code(&allow)));
    Some(finding.fix(cx.insert_below(rule.span.start, &[allow]), Safety::Unsafe))
}

/// Sitemap lines that lead elsewhere or nowhere, and sitemaps that list what crawlers cannot use.
pub fn of_pages(site: &Site<'_>, needs: &Needs<'_>) -> Vec<Diagnostic> {
    let mut findings = unbuilt_sitemaps(site, needs);
    // A private host is `sitemap-invalid`.
    for SitemapLine { place, url } in
        sitemap_lines(&site.robots).into_iter().filter(|line| !is_private(&line.url))
    {
        if let Some(own) = needs.host_other_than(&url) {
            let message =
                format!("the sitemap {} is on another host than the site, {}", code(&url), code(own));
            let help = "write the site's own address here; the line may come from a template or another site";
            findings.push(Diagnostic::new(Check::SitemapUnreachable, place, message).help(help));
        }
    }
    for (name, fault) in needs.sitemap_faults() {
        let (check, what, help) = match fault {
            SitemapFault::OtherHost(origin) => (
                Check::SitemapUnreachable,
                format!("no URL of this site; most are on {}", code(origin)),
                "build the sitemap with the site's public address, or add that host to `live`",
            ),
            SitemapFault::Relative(total) => (
                Check::SitemapInvalid,
                format!("{}, which crawlers cannot follow", count(total, "relative URL")),
                "build the sitemap with the site's public address",
            ),
            SitemapFault::ErrorPage(path) => (
                Check::SitemapInvalid,
                format!("the error page, {}", code(path)),
                "take it out of the sitemap",
            ),
        };
        let finding =
            Diagnostic::new(check, Place::whole(site.robots.file()), format!("{name} lists {what}"));
        findings.push(finding.level(Level::Warning).help(help));
    }
    findings
}

fn is_private(url: &Url) -> bool {
    matches!(url.host(), Some(Host::Domain(name)) if !name.contains('.')) || address::is_private(url)
}

fn unbuilt_sitemaps(site: &Site<'_>, needs: &Needs<'_>) -> Vec<Diagnostic> {
    let builds = needs.whole_builds();
    let Some(first_build) = builds.first() else { return Vec::new() };
    let named = sitemap_lines(&site.robots);
    let has_one_host = named.iter().all(|line| address::same_host(&line.url, &named[0].url));
    let is_sitemap = |path: &&String| {
        path.contains("sitemap") && [".xml", ".gz", ".txt"].iter().any(|end| path.ends_with(end))
    };
    let built: Vec<String> =
        builds.iter().flat_map(|build| &build.files).filter(is_sitemap).map(code).collect();
    let help = match built.len() {
        0 => "have the build write it; if a server makes it, ignore this finding".to_owned(),
        _ => format!("name a sitemap that the build has: {}", list(&built, 3)),
    };
    let mut findings = Vec::new();
    for SitemapLine { place, url } in &named {
        // Only a server can answer a query.
        let is_file_of_site = needs.is_on_site(url.as_str()).unwrap_or(has_one_host) && url.query().is_none();
        if is_file_of_site && !builds.iter().any(|build| has_file(build, url)) {
            let message = format!(
                "the sitemap {} is not a file of the build in {}",
                code(url.path()),
                first_build.name
            );
            findings.push(Diagnostic::new(Check::SitemapUnreachable, place.clone(), message).help(&help));
        }
    }
    findings
}

fn has_file(build: &Build, url: &Url) -> bool {
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    build.files.contains(&*path) || build.files.contains(&format!("{}/index.xml", path.trim_end_matches('/')))
}
