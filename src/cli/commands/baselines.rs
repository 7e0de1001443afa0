//! Gets the files that each site is compared with.

use std::path::Path;

use anyhow::Result;
use url::Url;

use super::Context;
use super::history::{History, Then};
use super::target::{ConfigFile, Standing, Target};
use super::targets::Targets;
use crate::analysis::{Baselines, Site, Version, weakening};
use crate::cli::args::BaselineArgs;
use crate::cli::io::{Live, Source, fetch_all, shown, tidy};
use crate::common::file::Place;
use crate::common::words::count;
use crate::finding::{Check, Diagnostic};
use crate::robots::Robots;

/// One site's baselines, and what came up while getting them.
#[derive(Default)]
pub struct Gathering {
    pub baselines: Baselines,
    pub findings: Vec<Diagnostic>,
    /// The URLs that `--offline` left out.
    pub skipped: Vec<String>,
}

impl Gathering {
    /// Whether a comparison with all of them shows which `accept` entries are stale.
    pub fn is_complete(&self) -> bool {
        self.skipped.is_empty() && self.unreachable().is_none() && self.baselines.has_file()
    }

    pub fn unreachable(&self) -> Option<&Diagnostic> {
        self.findings.iter().find(|finding| finding.check == Check::LiveUnreachable)
    }

    pub fn site<'a>(&self, target: &'a Target) -> Result<Site<'a>> {
        Ok(Site::new(target.config(), target.robots.clone(), self.baselines.clone())?)
    }

    /// A draft that is checked in place of a site's file is compared with the site's snapshot, if with nothing else.
    fn fall_back_on_snapshot(&mut self, target: &Target) -> Result<()> {
        let snapshot = target.config_file.snapshot_path().filter(|path| path.exists());
        if let Some(path) =
            snapshot.filter(|_| target.standing == Standing::StandIn && !self.baselines.has_file())
        {
            self.baselines.deployed.push(Robots::new(target.config_file.read_inside(&path)?).into());
        }
        Ok(())
    }

    fn take(&mut self, live: &Live, remarks: &mut Vec<String>) {
        match live {
            Live::File(_, findings) => self.findings.extend(findings.iter().cloned()),
            Live::Missing { robots, .. } => {
                remarks.push(format!("{} does not exist, so everything was allowed", robots.file().name))
            }
            Live::Page { .. } | Live::Unreachable(_) => {}
        }
        match live.baseline() {
            Ok(robots) => self.baselines.deployed.push(robots.clone()),
            Err(finding) => self.findings.push(*finding),
        }
    }
}

/// One for each site. The base decides which sites there are: it adds the deleted, and drops the unchanged.
pub fn gather(cx: &Context, targets: &mut Targets, args: &BaselineArgs) -> Result<Vec<Gathering>> {
    let Some(revision) = &args.base else {
        targets.drop_unchanged();
        let mut all = deployed(cx, targets, args)?;
        for (target, gathering) in targets.sites.iter().zip(&mut all) {
            gathering.fall_back_on_snapshot(target)?;
        }
        return Ok(all);
    };
    let past = since(cx, targets, revision)?;
    let mut all = deployed(cx, targets, args)?;
    for ((target, gathering), then) in targets.sites.iter().zip(&mut all).zip(past) {
        gathering.baselines.base = then.version;
        let name = &target.robots.file().name;
        if gathering.baselines.has_file() || gathering.unreachable().is_some() {
            continue;
        }
        if then.is_new {
            targets
                .remarks
                .push(format!("{name} is new, so there is nothing in `{revision}` to compare it with"));
        } else {
            gathering.findings.push(no_baseline(target, revision));
        }
    }
    Ok(all)
}

/// `--base` was given, and the site could be compared with nothing.
fn no_baseline(target: &Target, revision: &str) -> Diagnostic {
    let config = target.config();
    let place = match &config.robots {
        Some(robots) => config.place(&robots.span),
        None => Place::whole(target.robots.file()),
    };
    let message = format!(
        "git does not hold {} at `{revision}`, so its changes cannot be judged",
        target.robots.file().name
    );
    let help = match &config.snapshot {
        Some(snapshot) => format!("git ignores the snapshot {}; commit it", snapshot.value),
        None => format!(
            "add `snapshot: robots.snapshot.txt` to {}, run `robotslint snapshot` on a production build, and commit both",
            config.name()
        ),
    };
    Diagnostic::new(Check::NoBaseline, place, message).help(help)
}

fn since(cx: &Context, targets: &mut Targets, revision: &str) -> Result<Vec<Then>> {
    let mut history = History::at(cx, revision, &targets.sites)?;
    let (searched, excluded) = (targets.searched.clone(), targets.excluded.clone());
    let absolute = |path: &Path| tidy(&cx.workspace.current.join(path));
    let is_searched = |path: &Path| {
        !excluded.covers(path) && searched.iter().any(|folder| absolute(path).starts_with(absolute(folder)))
    };
    let (no_config, before) = (ConfigFile::none(cx.workspace.clone()), targets.sites.len());

    for lost in history.lost_configs.iter().filter(|lost| is_searched(&lost.path)) {
        targets.findings.extend(weakening::file_removed(&lost.config));
        let is_target = |path: &Path| {
            targets.sites.iter().any(|target| target.path.as_deref().map(absolute) == Some(absolute(path)))
        };
        if let Some(path) = lost.orphan.as_ref().filter(|path| !is_target(path)) {
            let robots = match cx.staged.get() {
                Some(tree) => Robots::new(cx.read_staged(tree, path)?.unwrap_or_default()).into(),
                None => cx.load(&Source::Path(path.clone()))?,
            };
            targets.sites.push(Target::new(no_config.clone(), robots, Some(path.clone())));
        }
    }
    // The source of a site with a snapshot is judged there, with that site's declarations.
    let snapshots =
        targets.sites.iter().zip(&history.sites).filter(|(target, _)| target.config().snapshot.is_some());
    let copies: Vec<_> = snapshots
        .flat_map(|(target, then)| [Some(target.robots.clone()), then.version.robots.clone()])
        .flatten()
        .collect();
    let is_source = |robots: &Robots| copies.iter().any(|copy| copy.bytes() == robots.bytes());
    for gone in history.gone.iter().filter(|gone| is_searched(&gone.path) && !is_source(&gone.robots)) {
        targets.sites.push(Target::deleted(cx, no_config.clone(), gone.path.clone()));
    }
    if targets.sites.len() > before {
        history.sites.extend(History::at(cx, revision, &targets.sites[before..])?.sites);
    }
    targets.remarks.append(&mut history.remarks);

    let mut past = Vec::new();
    for (target, then) in targets.sites.iter_mut().zip(history.sites) {
        let is_unchanged =
            then.version.robots.as_ref().is_some_and(|old| old.bytes() == target.robots.bytes());
        let is_judged_elsewhere = target.config().file.is_none() && is_source(&target.robots);
        if target.standing == Standing::IfChanged && (is_unchanged || is_judged_elsewhere) {
            continue;
        }
        match target.standing {
            Standing::IfChanged => target.standing = Standing::Own,
            Standing::Deleted => targets
                .remarks
                .push(format!("{} is deleted, so it counts as empty", target.robots.file().name)),
            Standing::Own | Standing::StandIn => {}
        }
        past.push(then);
    }
    if cx.staged.get().is_some() {
        // The hook says nothing of a file that the commit leaves alone.
        targets.sites.retain(|target| target.standing != Standing::IfChanged);
    }
    targets.drop_unchanged();
    Ok(past)
}

/// Each site at another revision, as for `--against git:REV` or a merge's other parent.
pub fn versions_at(cx: &Context, revision: &str, targets: &mut Targets) -> Result<Vec<Version>> {
    let mut history = History::at(cx, revision, &targets.sites)?;
    targets.remarks.append(&mut history.remarks);
    Ok(history.sites.into_iter().map(|then| then.version).collect())
}

/// `--against`, or else `live`. Hosts are fetched side by side.
fn deployed(cx: &Context, targets: &mut Targets, args: &BaselineArgs) -> Result<Vec<Gathering>> {
    let mut all: Vec<Gathering> = targets.sites.iter().map(|_| Gathering::default()).collect();
    let mut named_urls = Vec::new();
    for argument in &args.against {
        let files = match Source::parse(argument)? {
            Source::Url(url) => {
                named_urls.push(url);
                continue;
            }
            Source::Git { revision, path: None } => {
                versions_at(cx, &revision, targets)?.into_iter().map(|version| version.robots).collect()
            }
            source => vec![Some(cx.load(&source)?); all.len()],
        };
        for ((target, gathering), file) in targets.sites.iter().zip(&mut all).zip(files) {
            match file {
                Some(file) => gathering.baselines.deployed.push(file),
                None => targets.remarks.push(format!(
                    "{} is new or generated: `{}` does not hold it, so there is no diff",
                    target.robots.file().name,
                    argument.display()
                )),
            }
        }
    }
    let urls_of = |target: &Target| {
        if args.against.is_empty() { target.config().live.clone() } else { named_urls.clone() }
    };
    let urls: Vec<Url> = targets.sites.iter().flat_map(urls_of).filter(|_| !args.offline).collect();
    let progress = (!urls.is_empty())
        .then(|| cx.console.progress(&format!("Fetching {}", count(urls.len(), "live file"))));
    let answers = fetch_all(&cx.http, &urls);
    drop(progress);
    for (target, gathering) in targets.sites.iter().zip(&mut all) {
        for url in urls_of(target) {
            match answers.get(&url) {
                Some(live) => gathering.take(live, &mut targets.remarks),
                None => gathering.skipped.push(shown(&url)),
            }
        }
    }
    Ok(all)
}
