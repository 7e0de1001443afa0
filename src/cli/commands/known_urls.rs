//! From the name of a source of known URLs to what it holds.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use url::Url;

use crate::cli::context::Context;
use crate::cli::io::Workspace;
use crate::cli::readers::{self, Origin, PageReading, ReadSummary, Reader, TrafficReading, VisitUrl};
use crate::cli::sites::ConfigFile;
use crate::common::address;
use crate::common::words::count;
use crate::site::pages::Pages;

/// What `--urls` names.
pub fn named(cx: &Context, arguments: &[PathBuf]) -> Result<Vec<Origin>> {
    let origins = arguments.iter().map(|argument| match argument.to_str() {
        Some("-") => cx.claim_stdin().map(|()| vec![Origin::Stdin]),
        Some(text) if !argument.exists() => {
            expand(&cx.workspace, Path::new(""), text, Workspace::resolve_named)
        }
        _ => Ok(vec![Origin::Path(argument.clone(), cx.workspace.resolve_named(argument)?)]),
    });
    Ok(origins.collect::<Result<Vec<_>>>()?.concat())
}

/// What one item of `urls` names.
pub fn listed(config_file: &ConfigFile, item: &str) -> Result<Vec<Origin>> {
    expand(&config_file.workspace, config_file.folder(), item, Workspace::confine)
}

fn expand(
    workspace: &Workspace,
    base: &Path,
    text: &str,
    resolve: fn(&Workspace, &Path) -> Result<PathBuf>,
) -> Result<Vec<Origin>> {
    if address::is_absolute_url(text) {
        return Ok(vec![Origin::Url(Url::parse(text).context("the URL of a sitemap is malformed")?)]);
    }
    let (files, pick) = split_pick(base, text);
    let mut paths = readers::expand_glob(workspace, base, files)?;
    // A log is empty just after it is rotated.
    let is_empty_log = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == "log")
            && path.metadata().is_ok_and(|file| file.len() == 0)
    };
    if !paths.iter().all(is_empty_log) {
        paths.retain(|path| !is_empty_log(path));
    }
    let origin =
        |path: &PathBuf| Ok(Origin::file(crate::cli::io::tidy(path), resolve(workspace, path)?, pick));
    paths.iter().map(origin).collect()
}

/// `FILE#Column`, unless the `#` is part of a name.
fn split_pick<'t>(base: &Path, text: &'t str) -> (&'t str, Option<&'t str>) {
    let names_files = |files: &str| base.join(files).is_file() || files.contains('*');
    let mut marks = text.match_indices('#').map(|(at, _)| at);
    match marks.find(|&at| names_files(&text[..at])).filter(|_| !base.join(text).exists()) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}

/// Reads the URLs, clicks and requests of one origin, and remarks on what it could not take in.
pub fn read_traffic(
    cx: &Context,
    origin: &Origin,
    traffic: TrafficReading<'_>,
    remarks: &mut Vec<String>,
    visit: VisitUrl<'_>,
) -> Result<ReadSummary> {
    read(cx, origin, false, None, Some(traffic), remarks, visit)
}

/// Reads the URLs of one origin, and no traffic. Each fetch is announced, since `init` chose it unasked.
pub fn read_urls(
    cx: &Context,
    origin: &Origin,
    is_offline: bool,
    visit: VisitUrl<'_>,
) -> Result<ReadSummary> {
    let progress = &|url: &str| cx.console.note(&format!("fetching {url}"));
    let reader = Reader { workspace: &cx.workspace, http: (!is_offline).then_some(&cx.http), progress };
    reader.read_with(origin, None, None, visit)
}

/// Shows each status on a terminal in place of the last, until it is dropped.
pub fn status_line(cx: &Context) -> impl Fn(&str) {
    let shown = RefCell::new(None);
    move |status| {
        shown.take();
        shown.replace(Some(cx.console.progress(status)));
    }
}

/// As [`read_traffic`], and adds what the pages need to `pages`.
pub fn read(
    cx: &Context,
    origin: &Origin,
    is_offline: bool,
    pages: Option<&mut Pages>,
    traffic: Option<TrafficReading<'_>>,
    remarks: &mut Vec<String>,
    visit: VisitUrl<'_>,
) -> Result<ReadSummary> {
    if let Origin::Path(_, real) | Origin::Picked { real, .. } = origin {
        cx.url_lists.borrow_mut().push(real.clone());
    }
    let show = status_line(cx);
    let fetching = |url: &str| show(&format!("Fetching {url}"));
    let reader =
        Reader { workspace: &cx.workspace, http: (!is_offline).then_some(&cx.http), progress: &fetching };
    let reading = pages.map(|pages| PageReading { pages, progress: &show });
    // Built again so that it borrows for no longer than `reading` does.
    let traffic = traffic.map(|TrafficReading { counts_clicks, agents, visit }| TrafficReading {
        counts_clicks,
        agents,
        visit,
    });
    let summary = reader.read_with(origin, reading, traffic, &mut |url, facts| visit(url, facts))?;
    if summary.unread_pages > 0 {
        remarks.push(format!(
            "{} of {} could not be read in full, starting with {}",
            count(summary.unread_pages, "file"),
            origin.name(),
            summary.first_unread_page
        ));
    }
    if summary.unreadable > 0 {
        remarks.push(format!(
            "{} of {} could not be read, starting with {}",
            count(summary.unreadable, if summary.is_log { "line" } else { "row" }),
            origin.name(),
            summary.first_unreadable
        ));
    }
    if summary.skipped > 0 {
        remarks.push(format!(
            "offline, so {} of {} skipped",
            count(
                summary.skipped,
                if matches!(origin, Origin::Url(_)) && !origin.is_named_as_list() {
                    "page"
                } else {
                    "sitemap"
                }
            ),
            origin.name()
        ));
    }
    Ok(summary)
}
