//! Streams known URLs past the analysis.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use url::Url;

use super::staged::{self, StagedSource};
use super::target::{Mistakes, Target};
use super::watch::Watch;
use super::{Context, builds};
use crate::analysis::{Evidence, Site};
use crate::cli::io::Workspace;
use crate::cli::readers::{self, Origin, PageReading, ReadSummary, Reader, TrafficReading, UrlFacts, Visit};
use crate::common::words::{count, list};
use crate::finding::{Check, Diagnostic};
use crate::robots::crawlers::Crawler;
use crate::robots::pattern;
use crate::site::pages::Pages;
use crate::site::traffic::{Request, UserAgents};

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

fn expand(
    workspace: &Workspace,
    base: &Path,
    text: &str,
    resolve: fn(&Workspace, &Path) -> Result<PathBuf>,
) -> Result<Vec<Origin>> {
    if pattern::is_absolute_url(text) {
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
    visit: Visit<'_>,
) -> Result<ReadSummary> {
    read_with(cx, origin, false, None, Some(traffic), remarks, visit)
}

/// Reads the URLs of one origin, and no traffic.
pub fn read_urls(cx: &Context, origin: &Origin, is_offline: bool, visit: Visit<'_>) -> Result<ReadSummary> {
    read_with(cx, origin, is_offline, None, None, &mut Vec::new(), visit)
}

/// As [`read_traffic`], and adds what the pages need to `pages`.
fn read_with(
    cx: &Context,
    origin: &Origin,
    is_offline: bool,
    pages: Option<&mut Pages>,
    traffic: Option<TrafficReading<'_>>,
    remarks: &mut Vec<String>,
    visit: Visit<'_>,
) -> Result<ReadSummary> {
    if let Origin::Path(_, real) | Origin::Picked { real, .. } = origin {
        cx.url_lists.borrow_mut().push(real.clone());
    }
    let shown = RefCell::new(None);
    let show = |status: &str| {
        shown.take();
        shown.replace(Some(cx.console.progress(status)));
    };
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

/// What one site's known URLs show.
#[derive(Default)]
pub struct Known {
    pub evidence: Evidence,
    /// On its build folders.
    pub findings: Vec<Diagnostic>,
}

/// One for each site. `named` is read once for all.
pub fn gather(
    cx: &Context,
    targets: &[Target],
    sites: &[Site<'_>],
    named: &[Origin],
    is_offline: bool,
    remarks: &mut Vec<String>,
) -> Result<Vec<Known>> {
    let crawlers: Vec<Crawler> = sites.iter().flat_map(|site| &site.scope.crawlers).cloned().collect();
    let agents = UserAgents::new(&crawlers);
    let mut sources = Sources { cx, is_offline, agents: &agents, remarks, unseen: Vec::new() };
    let mut watches: Vec<Watch<'_>> = sites.iter().map(Watch::new).collect();
    let mut named_pages = Pages::default();
    for origin in named {
        let summary = sources.feed(origin, &mut named_pages, &mut watches)?;
        if let ([target], [watch]) = (targets, &mut watches[..]) {
            watch.findings.extend(builds::build_mismatch(target, origin, &summary)?);
        }
    }
    let mut known = Vec::new();
    let pages_of_each = std::iter::repeat_n(named_pages, targets.len());
    for ((target, mut watch), mut pages) in targets.iter().zip(watches).zip(pages_of_each) {
        for listed in &target.config().urls {
            sources.feed_listed(target, &listed.value, &mut pages, &mut watch).map_err(|error| {
                let place = target.config().place(&listed.span);
                let mistake = Diagnostic::new(Check::InvalidConfig, place, format!("{error:#}"));
                Mistakes(vec![mistake.help("paths count from this file; if a build writes it, build first")])
            })?;
        }
        if named.is_empty() && target.config_file.path.is_none() {
            sources.feed_neighbours(target, &mut pages, &mut watch);
        }
        known.push(watch.finish(pages));
    }
    if !sources.unseen.is_empty() {
        let unseen = list(&sources.unseen, 4);
        remarks.push(format!("left to CI, since the index does not hold it as it is here: {unseen}"));
    }
    Ok(known)
}

/// Reads sources, and shows their URLs to the sites.
struct Sources<'a> {
    cx: &'a Context,
    is_offline: bool,
    agents: &'a UserAgents<'a>,
    remarks: &'a mut Vec<String>,
    /// What `--staged` cannot see.
    unseen: Vec<String>,
}

impl Sources<'_> {
    fn feed(&mut self, origin: &Origin, pages: &mut Pages, watches: &mut [Watch<'_>]) -> Result<ReadSummary> {
        let shared = RefCell::new(&mut *watches);
        let mut visit =
            |url: &str, facts| shared.borrow_mut().iter_mut().for_each(|watch| watch.see(url, facts));
        let mut see_request = |request: &Request<'_>| {
            shared.borrow_mut().iter_mut().for_each(|watch| watch.see_request(request))
        };
        let traffic = TrafficReading { counts_clicks: true, agents: self.agents, visit: &mut see_request };
        let summary = read_with(
            self.cx,
            origin,
            self.is_offline,
            Some(pages),
            Some(traffic),
            self.remarks,
            &mut visit,
        )?;
        // The hook leaves what it skips to CI, which then has the last word.
        let has_skipped = summary.skipped > 0 && self.cx.staged.get().is_none();
        for watch in watches {
            watch.findings.extend(builds::misplaced_files(self.cx, &summary));
            watch.has_gaps |= has_skipped || summary.unread_pages > 0;
        }
        Ok(summary)
    }

    /// Reads one item of `urls`.
    fn feed_listed(
        &mut self,
        target: &Target,
        item: &str,
        pages: &mut Pages,
        watch: &mut Watch<'_>,
    ) -> Result<()> {
        let (config_file, tree) = (&target.config_file, self.cx.staged.get());
        let origins = match expand(&config_file.workspace, config_file.folder(), item, Workspace::confine) {
            Err(_) if tree.is_some() => {
                self.unseen.push(item.to_owned());
                return Ok(());
            }
            origins => origins?,
        };
        for origin in origins {
            let source = match (&origin, tree) {
                (Origin::Path(path, _) | Origin::Picked { name: path, .. }, Some(tree)) => {
                    staged::source_of_pages(self.cx, tree, path)?
                }
                _ => StagedSource::InPlace,
            };
            match source {
                StagedSource::InPlace => {
                    let summary = self.feed(&origin, pages, std::slice::from_mut(watch))?;
                    watch.findings.extend(builds::build_mismatch(target, &origin, &summary)?);
                }
                // A page is known by where it lies, which a copy does not show.
                StagedSource::Copy(_) if origin.is_html_file() => self.unseen.push(origin.name()),
                StagedSource::Copy(copy) => {
                    let copied = Origin::file(origin.name().into(), copy.path().to_owned(), origin.pick());
                    self.feed(&copied, pages, std::slice::from_mut(watch))?;
                }
                StagedSource::Unseen => self.unseen.push(origin.name()),
            }
        }
        Ok(())
    }

    /// Reads what lies beside a file that has no expectations. Nobody asked for it, so nothing here fails the run.
    fn feed_neighbours(&mut self, target: &Target, pages: &mut Pages, watch: &mut Watch<'_>) {
        for origin in builds::neighbours(self.cx, target) {
            // A folder may hold templates and private pages too, so only a sitemap's URLs are known pages.
            let mut visit = |url: &str, facts: UrlFacts| {
                if facts.is_submitted {
                    watch.see(url, facts);
                }
            };
            if let Err(error) = read_with(self.cx, &origin, true, Some(pages), None, self.remarks, &mut visit)
            {
                self.remarks.push(format!("{error:#}"));
            }
            watch.has_gaps = true;
        }
        pages.doubt_builds();
    }
}
