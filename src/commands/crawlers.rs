//! `robotslint crawlers`, and the `--crawler` flag of other commands.

use anyhow::{Result, anyhow};

use super::Context;
use crate::analysis::access::Access;
use crate::cli::{CrawlerArgs, CrawlersArgs, PlainFormat};
use crate::config::Selector;
use crate::crawlers::{Crawler, NearMiss, STAR, near_miss};
use crate::prover::Prover;
use crate::report::catalogue::{self, Standing};
use crate::robots::{Audience, Robots};
use crate::source::Source;
use crate::words::code;

pub fn run(cx: &Context, args: &CrawlersArgs) -> Result<String> {
    let is_json = args.format == PlainFormat::Json;
    let Some(source) = &args.source else {
        return Ok(if is_json { catalogue::json() } else { catalogue::text(cx.console.look) });
    };
    let robots = cx.load_and_warn(&Source::parse(source)?)?;
    let (audience, prover, mut standings) = (Audience::of(&[&robots], [])?, Prover::default(), Vec::new());
    for class in audience.classes(|crawler| robots.policy_key(crawler)) {
        let access = Access::of(&robots.policy(class[0]), &prover)
            .map_err(|_| anyhow!("could not decide what {} may fetch", class[0].token()))?;
        standings.extend(class.into_iter().map(|crawler| Standing {
            crawler,
            access,
            group: robots.selected(crawler).map(|(token, _)| token),
        }));
    }
    standings.sort_by_key(|standing| standing.crawler.prominence());
    Ok(if is_json {
        catalogue::standings_json(&standings)
    } else {
        catalogue::standings_text(&standings, cx.console.look)
    })
}

/// The crawlers that the flags name, in their order. With no name, `default`.
pub fn chosen(
    cx: &Context,
    args: &CrawlerArgs,
    files: &[&Robots],
    default: impl FnOnce() -> Result<Vec<Crawler>>,
) -> Result<Vec<Crawler>> {
    let mut crawlers = if args.names.is_empty() { default()? } else { Vec::new() };
    for name in &args.names {
        match Selector::parse(name).map_err(|(message, help)| anyhow!("{message}\nhelp: {help}"))? {
            Selector::Star => crawlers.push(Crawler::named(STAR)),
            Selector::Token(_) => {
                if let Some(NearMiss::Misspelt(meant)) = near_miss(name) {
                    cx.console
                        .warn(&format!("{} is not in the catalogue; did you mean `{meant}`?", code(name)));
                }
                crawlers.push(Crawler::named(name.trim()));
            }
            set => {
                let is_member = |crawler: &Crawler| {
                    files.iter().any(|robots| Selector::naming(crawler, robots).contains(&set))
                };
                crawlers.extend(Audience::of(files, [])?.crawlers.into_iter().filter(is_member));
            }
        }
    }
    Ok(crawlers
        .into_iter()
        .map(|crawler| args.dialect.into_iter().fold(crawler, Crawler::with_dialect))
        .collect())
}
