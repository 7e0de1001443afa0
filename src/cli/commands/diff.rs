//! `robotslint diff`.

use std::cell::RefCell;

use anyhow::{Result, bail};

use super::{Context, Outcome, crawlers, known_urls};
use crate::analysis::{Evidence, KnownPage, Observer, Pair};
use crate::cli::args::{DiffArgs, DiffFormat};
use crate::cli::io::Source;
use crate::cli::readers::TrafficReading;
use crate::report::{changes, json, markdown};
use crate::review;
use crate::robots::CrawlerScope;
use crate::robots::crawlers::STAR;
use crate::site::traffic::{Request, Sender, UserAgents};

pub fn run(cx: &Context, args: &DiffArgs) -> Result<Outcome> {
    let (mut old, new_source) = (Source::parse(&args.old)?, Source::parse(&args.new)?);
    let new = cx.load_and_warn(&new_source)?;
    if let Source::Git { path: path @ None, .. } = &mut old {
        *path = match new_source {
            Source::Git { path, .. } => path,
            _ => new.file().repository_path.clone(),
        };
    }
    let old = cx.load_and_warn(&old)?;
    let everyone = || Ok(CrawlerScope::of(&[&old, &new], [])?.crawlers);
    let mut crawlers = crawlers::chosen(cx, &args.crawlers, &[&old, &new], everyone)?;
    let names = crawlers::names(&args.crawlers, &[&old, &new])?;
    // As in the expectations file. For `test`, one verdict stands for them all.
    if names.iter().any(|name| name.trim() == STAR) {
        let under_star = everyone()?
            .into_iter()
            .filter(|crawler| old.is_under_star(crawler) || new.is_under_star(crawler));
        crawlers.extend(under_star.map(|crawler| args.crawlers.with_dialect(crawler)));
    }
    // Others are told apart in a log too: Googlebot-Image's requests are not Googlebot's.
    let in_logs = if args.urls.is_empty() { Vec::new() } else { [crawlers.clone(), everyone()?].concat() };
    let scope = CrawlerScope { crawlers };
    let pair = Pair::as_served(old, new, None);

    let evidence = evidence(cx, args, &pair, &scope, &UserAgents::new(&in_logs))?;
    let comparison = review::diff(&pair, &scope, &evidence);

    let whom = if names.is_empty() { "every crawler".into() } else { crate::common::words::list(&names, 4) };
    cx.console.print(match args.format {
        DiffFormat::Text => changes::text(&comparison, &whom, cx.console.options),
        DiffFormat::Concise => changes::concise(&comparison, &whom),
        DiffFormat::Json => json::diff(&comparison),
        DiffFormat::Markdown => markdown::diff(&comparison, &whom),
    })?;
    match comparison.undecided.first() {
        Some(undecided) if !comparison.has_changes() => bail!("{}", undecided.message),
        undecided => undecided.into_iter().for_each(|undecided| cx.console.warn(&undecided.message)),
    }
    Ok(Outcome::failing_if(comparison.has_changes()))
}

fn evidence(
    cx: &Context,
    args: &DiffArgs,
    pair: &Pair,
    scope: &CrawlerScope,
    agents: &UserAgents<'_>,
) -> Result<Evidence> {
    if args.urls.is_empty() {
        return Ok(Evidence::default());
    }
    let (observer, mut remarks) =
        (RefCell::new(Observer::of_changes(std::slice::from_ref(pair), scope)), Vec::new());
    let mut see_request = |request: &Request<'_>| {
        if let Some(page) = KnownPage::visited(request) {
            observer.borrow_mut().see(page);
        }
        if let Sender::Crawler(crawler) = request.sender {
            observer.borrow_mut().see_request(crawler, request.url);
        }
    };
    for origin in known_urls::named(cx, &args.urls)? {
        let traffic = TrafficReading { counts_clicks: true, agents, visit: &mut see_request };
        known_urls::read_traffic(cx, &origin, traffic, &mut remarks, &mut |url, facts| {
            observer.borrow_mut().see(KnownPage { clicks: facts.clicks, ..KnownPage::at(url) });
        })?;
    }
    remarks.iter().for_each(|remark| cx.console.warn(remark));
    Ok(observer.into_inner().evidence)
}
