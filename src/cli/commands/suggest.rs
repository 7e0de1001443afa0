//! `robotslint suggest`.

use anyhow::{Result, bail, ensure};

use super::evidence::Sources;
use super::exit::Exit;
use super::judge;
use crate::cli::args::{PlainFormat, SuggestArgs};
use crate::cli::context::Context;
use crate::cli::settings::Settings;
use crate::cli::sites;
use crate::edit::block::{BlockRequest, block};
use crate::report::suggestions::{self, Advice};
use crate::site::load::CrawlerLoad;

pub fn run(cx: &Context, args: &SuggestArgs) -> Result<Exit> {
    let mut settings = Settings::new(&[], &args.sites)?;
    settings.is_offline = args.offline;
    let mut selection = sites::find(cx, &settings)?;
    selection.drop_unchanged();
    selection.ensure_any()?;
    let [target] = &selection.sites[..] else {
        bail!("found several sites\nhelp: name one with --config, or run this in its folder");
    };
    target.ensure_read()?;
    let site = judge::site(target, target.config())?;

    let mut sources = Sources::new(cx, &selection.tree, args.offline);
    sources.counts_load = true;
    sources.add_named(&args.urls, 1, false)?;
    if let Some(url) = &args.crawl {
        sources.crawl_from(url, 1)?;
    }
    let known = sources.read(target, &site)?;
    // A source that is missing here makes a cost look smaller than it is.
    known.findings.iter().for_each(|finding| cx.console.warn(&finding.message));
    sources.remarks().iter().for_each(|remark| cx.console.warn(remark));

    let (urls, logged) = (&known.evidence.urls, &known.evidence.load);
    let other_bots = Vec::from_iter(logged.other_bots.ranked());
    let has_crawled = (args.crawl.is_some() || site.config.crawl.is_some()) && !args.offline;
    let is_from_crawl = logged.requests == 0 && has_crawled;
    let load = if is_from_crawl { &CrawlerLoad::of_crawl(&site.robots, urls) } else { logged };
    ensure!(
        load.requests > 0 || !other_bots.is_empty(),
        "found no request from a crawler\nhelp: give an access log with --urls, or a served site with --crawl"
    );
    let mut advice = Advice {
        suggestions: Vec::new(),
        requests: load.requests,
        is_from_crawl,
        known_pages: urls.pages().count(),
        other_bots,
        block_flags: settings.flags(),
    };
    for suggestion in load.suggestions(urls) {
        // A command is printed only if it would work.
        let request = BlockRequest {
            paths: &suggestion.group.entries(),
            lists: Some(&|path| target.config_file.read_list(path)),
            ..BlockRequest::default()
        };
        match block(site.config, site.robots.file(), &request) {
            Ok(_) => advice.suggestions.push(suggestion),
            Err(why) => cx.console.note(&format!(
                "left out {}: {}",
                suggestion.group,
                why.lines().next().unwrap_or_default()
            )),
        }
    }
    cx.console.print(match args.format {
        PlainFormat::Json => suggestions::json(&advice),
        PlainFormat::Text | PlainFormat::Concise => suggestions::text(&advice, cx.console.options),
    })?;
    Ok(Exit::Clean)
}
