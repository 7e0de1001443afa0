//! `robotslint diff`.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::exit::Exit;
use super::{crawlers, known_urls};
use crate::cli::args::{DiffArgs, DiffFormat};
use crate::cli::context::Context;
use crate::cli::io::Source;
use crate::cli::readers::{Origin, TrafficReading};
use crate::cli::settings::Settings;
use crate::cli::sites::{ConfigFile, Lookup, Tree};
use crate::report::{changes, html, json, markdown};
use crate::robots::CrawlerScope;
use crate::robots::crawlers::STAR;
use crate::site::pages::Pages;
use crate::site::traffic::{Request, UserAgents};
use crate::site::{Evidence, Observer, Pair};
use crate::{checks, gate};

pub fn run(cx: &Context, args: &DiffArgs) -> Result<Exit> {
    let (mut old, new_source) = (Source::parse(&args.old)?, Source::parse(&args.new)?);
    let new = cx.load_and_warn(&new_source)?;
    if let Source::Git { path: path @ None, .. } = &mut old {
        *path = match &new_source {
            Source::Git { path, .. } => path.clone(),
            _ => new.file().repository_path.clone(),
        };
    }
    let origins = if args.urls.is_empty() {
        configured_urls(cx, args, [&new_source, &old])?
    } else {
        known_urls::named(cx, &args.urls)?
    };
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
    let in_logs = if origins.is_empty() { Vec::new() } else { [crawlers.clone(), everyone()?].concat() };
    let scope = CrawlerScope { crawlers };
    let pair = Pair::as_served(old, new, None);

    let evidence = evidence(cx, args, &origins, &pair, &UserAgents::new(&in_logs))?;
    let comparison = gate::compare(&pair, &scope, &evidence);

    let whom = if names.is_empty() { "every crawler".into() } else { crate::common::words::list(&names, 4) };
    cx.console.print(match args.format {
        DiffFormat::Text => changes::text(&comparison, &whom, cx.console.options),
        DiffFormat::Concise => changes::concise(&comparison, &whom),
        DiffFormat::Json => json::diff(&comparison),
        DiffFormat::Markdown => markdown::diff(&comparison, &whom),
        DiffFormat::Html => html::diff(&comparison, &whom),
    })?;
    let has_changes = !comparison.differences.is_empty();
    if let Some(undecided) = comparison.undecided.first().map(checks::changes::undecided) {
        ensure!(has_changes, undecided.message);
        cx.console.warn(&undecided.message);
    }
    Ok(Exit::failing_if(has_changes))
}

/// The site's `urls`. The diff holds without them, so what cannot be found is only a warning.
fn configured_urls(cx: &Context, args: &DiffArgs, files: [&Source; 2]) -> Result<Vec<Origin>> {
    let settings = Settings::new(&[], &args.sites)?;
    let warn = |error: &anyhow::Error| cx.console.warn(&format!("{error:#}"));
    let config_file = match settings.named_config() {
        Some(path) => Some(Tree::WorkingCopy.config_file(cx, path)?),
        None => config_file_of(cx, &settings, files).inspect_err(warn).unwrap_or_default(),
    };
    let Some(config_file) = config_file else { return Ok(Vec::new()) };
    let items = config_file.config.urls.iter();
    Ok(items
        .flat_map(|item| known_urls::listed(&config_file, &item.value).inspect_err(warn).unwrap_or_default())
        .collect())
}

/// The first expectations file that points at one of `files`.
fn config_file_of(cx: &Context, settings: &Settings, files: [&Source; 2]) -> Result<Option<Arc<ConfigFile>>> {
    let mut lookup = Lookup::new(cx, settings);
    for file in files {
        let path = match file {
            Source::Git { path: Some(path), .. } => Some(cx.workspace.local_path(path)),
            _ => file.local_file(),
        };
        if let Some(path) = path
            && let Some(config_file) = lookup.pointing_at(&path)?.into_iter().next()
        {
            return Ok(Some(config_file));
        }
    }
    Ok(None)
}

fn evidence(
    cx: &Context,
    args: &DiffArgs,
    origins: &[Origin],
    pair: &Pair,
    agents: &UserAgents<'_>,
) -> Result<Evidence> {
    if origins.is_empty() {
        return Ok(Evidence::default());
    }
    let (observer, mut remarks) = (RefCell::new(Observer::new(&[], std::slice::from_ref(pair))), Vec::new());
    let mut pages = Pages::default();
    let mut see_request = |request: &Request<'_>| observer.borrow_mut().see_request(request);
    for origin in origins {
        let traffic = TrafficReading { counts_clicks: true, agents, visit: &mut see_request };
        let outcome = known_urls::read(
            cx,
            origin,
            args.offline,
            Some(&mut pages),
            Some(traffic),
            &mut remarks,
            &mut |url, facts| {
                observer.borrow_mut().see(url, facts);
            },
        );
        match outcome {
            Err(error) if args.urls.is_empty() => remarks.push(format!("{error:#}")),
            outcome => drop(outcome?),
        }
    }
    remarks.iter().for_each(|remark| cx.console.warn(remark));
    Ok(observer.into_inner().finish(pages)?)
}
