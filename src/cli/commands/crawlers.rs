//! `robotslint crawlers`, and the `--crawler` flag of other commands.

use anyhow::{Result, anyhow, bail, ensure};

use super::known_urls;
use crate::cli::args::{CrawlerArgs, CrawlersArgs, PlainFormat};
use crate::cli::context::Context;
use crate::cli::io::Source;
use crate::cli::readers::TrafficReading;
use crate::common::words::code;
use crate::config::Selector;
use crate::preferences;
use crate::prover::Prover;
use crate::prover::access::Access;
use crate::report;
use crate::report::catalogue::{self, AccessRow};
use crate::robots::crawlers::{Crawler, NearMiss, STAR, near_miss};
use crate::robots::{CrawlerScope, Robots};
use crate::site::traffic::{Activity, Claim, Tally, UserAgents};

pub fn run(cx: &Context, args: &CrawlersArgs) -> Result<String> {
    let is_json = args.format == PlainFormat::Json;
    let Some(source) = &args.source else {
        return Ok(if is_json { catalogue::json() } else { catalogue::text(cx.console.options) });
    };
    let robots = cx.load_and_warn(&Source::parse(source)?)?;
    let (scope, prover, mut rows) = (CrawlerScope::of(&[&robots], [])?, Prover::default(), Vec::new());
    for class in scope.classes(|crawler| robots.policy_key(crawler)) {
        let access = Access::of(&robots.policy(class[0]), &prover)
            .map_err(|_| anyhow!("could not decide what {} may fetch", class[0].token()))?;
        let signals = preferences::site_wide(&robots, class[0], &prover)
            .map_err(|_| anyhow!("could not decide which preferences hold for {}", class[0].token()))?;
        rows.extend(class.into_iter().map(|crawler| AccessRow {
            crawler,
            access,
            group: robots.group_token(crawler),
            signals: signals.clone(),
        }));
    }
    rows.sort_by_key(|row| row.crawler.prominence());
    let log = if args.urls.is_empty() { None } else { Some(activity(cx, args, &robots, &scope)?) };
    let options = cx.console.options;
    Ok(match log {
        _ if is_json => catalogue::access_json(&rows, log.as_ref()),
        Some(log) => catalogue::access_text(&rows, options) + "\n" + &report::activity::text(&log, options),
        None => catalogue::access_text(&rows, options),
    })
}

fn activity(cx: &Context, args: &CrawlersArgs, robots: &Robots, scope: &CrawlerScope) -> Result<Activity> {
    let (mut tally, mut remarks) = (Tally::new(robots), Vec::new());
    let agents = UserAgents::new(&scope.crawlers);
    for origin in known_urls::named(cx, &args.urls)? {
        let traffic = TrafficReading {
            counts_clicks: false,
            agents: &agents,
            visit: &mut |request| tally.see(request),
        };
        let summary = known_urls::read_traffic(cx, &origin, traffic, &mut remarks, &mut |_, _| {})?;
        ensure!(
            summary.is_log,
            "{} is no access log\nhelp: for verdicts on a list of URLs, use `robotslint test`",
            origin.name()
        );
    }
    remarks.iter().for_each(|remark| cx.console.warn(remark));
    Ok(tally.finish())
}

/// What the flags name, with lists split and a whole user agent reduced to its crawler's token.
pub fn names(args: &CrawlerArgs, files: &[&Robots]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for value in &args.names {
        // `Googlebot/2.1, bingbot/2.0` is a list, but `(KHTML, like Gecko)` is not.
        let has_several_words = value.split(',').any(|item| item.contains('/') && item.trim().contains(' '));
        if !has_several_words && !value.contains(['(', ';']) {
            names.extend(value.split(',').map(String::from));
            continue;
        }
        let crawlers = CrawlerScope::of(files, [])?.crawlers;
        names.push(match UserAgents::new(&crawlers).claim(value) {
            Claim::Crawler(position) => crawlers[position].to_string(),
            Claim::OtherBot(name) => name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"),
            Claim::NoBot => bail!(
                "the user agent {} names no crawler\nhelp: give a product token, or `*` for any other crawler",
                code(value)
            ),
        });
    }
    Ok(names)
}

/// The crawlers that the flags name, in their order. With no name, `default`.
pub fn chosen(
    cx: &Context,
    args: &CrawlerArgs,
    files: &[&Robots],
    default: impl FnOnce() -> Result<Vec<Crawler>>,
) -> Result<Vec<Crawler>> {
    let mut crawlers = if args.names.is_empty() { default()? } else { Vec::new() };
    for name in &names(args, files)? {
        match Selector::parse(name)
            .map_err(|crate::config::Mistake { message, help }| anyhow!("{message}\nhelp: {help}"))?
        {
            Selector::Star => crawlers.push(Crawler::named(STAR)),
            Selector::Token(_) => {
                if let Some(NearMiss::Misspelt(meant)) = near_miss(name) {
                    cx.console
                        .warn(&format!("{} is not in the catalogue; did you mean `{meant}`?", code(name)));
                }
                crawlers.push(Crawler::named(Selector::bare_token(name).trim()));
            }
            set => {
                let is_member = |crawler: &Crawler| {
                    files.iter().any(|robots| Selector::naming(crawler, robots).contains(&set))
                };
                crawlers.extend(CrawlerScope::of(files, [])?.crawlers.into_iter().filter(is_member));
            }
        }
    }
    Ok(crawlers.into_iter().map(|crawler| args.with_dialect(crawler)).collect())
}
