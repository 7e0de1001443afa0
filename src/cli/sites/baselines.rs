//! Gives each site the files that it is compared with.

use std::path::Path;

use anyhow::Result;
use url::Url;

use super::commit::CommitName;
use super::config_file::ConfigFile;
use super::find::find;
use super::history::{FormerFile, History};
use super::selection::Selection;
use super::target::{Presence, Role, Target};
use crate::checks::expectations;
use crate::checks::repository;
use crate::cli::context::Context;
use crate::cli::io::{Live, Source, shown};
use crate::cli::settings::Settings;
use crate::robots::Robots;
use crate::site::Version;

/// The base decides which sites there are: it adds the deleted, and drops the unchanged.
/// `prepare` sees each site before it is compared with anything.
pub fn find_with_baselines(
    cx: &Context,
    settings: &Settings,
    prepare: fn(&mut Target) -> Result<()>,
) -> Result<Selection> {
    let mut selection = find(cx, settings)?;
    // The hook runs on every commit, and most touch no site.
    if selection.sites.is_empty() && selection.tree.index().is_some_and(|index| !index.names_a_site) {
        return Ok(selection);
    }
    selection.sites.iter_mut().try_for_each(prepare)?;
    if let Some(revision) = &settings.base {
        add_base(cx, settings, &mut selection, revision)?;
    }
    selection.drop_unchanged();
    if settings.base.as_deref() == Some("HEAD") && cx.workspace.is_repository() {
        for head in cx.with_git(&cx.workspace.root, |git| git.merge_heads())? {
            let parents = versions_at(cx, &mut selection, &head)?;
            selection
                .sites
                .iter_mut()
                .zip(parents)
                .for_each(|(site, parent)| site.baselines.other_parents.push(parent));
        }
    }
    add_deployed(cx, settings, &mut selection)?;

    for site in selection
        .sites
        .iter_mut()
        .filter(|site| !site.baselines.has_file() && site.presence != Presence::Unread)
    {
        match &settings.base {
            // A draft is compared with its site's snapshot, if with nothing else.
            None if site.stand_in().is_some() => site.baselines.deployed.extend(site.read_snapshot()?),
            // So is a file that has moved away from its snapshot, as when a hosted site is watched.
            None if site.snapshot.is_some() && site.generated.is_none() => {
                site.baselines.base =
                    Version { robots: site.snapshot.clone(), config: Some(site.config_file.config.clone()) };
            }
            None => {}
            Some(_) if site.unreachable().is_some() => {}
            Some(revision) if !site.is_new => {
                site.findings.push(repository::no_baseline(site.config(), site.robots.file(), revision));
            }
            Some(revision) => match repository::first_snapshot(site.config(), revision) {
                Some(finding) => site.findings.push(finding),
                None => selection.remarks.push(format!(
                    "{} is new, so there is nothing in `{revision}` to compare it with",
                    site.name()
                )),
            },
        }
    }
    Ok(selection)
}

fn add_base(cx: &Context, settings: &Settings, selection: &mut Selection, revision: &str) -> Result<()> {
    let History { predecessors, former_files, lost_configs, remarks } =
        History::at(cx, selection, CommitName::MergeBase(revision))?;
    selection.remarks.extend(remarks);
    for (site, predecessor) in selection.sites.iter_mut().zip(&predecessors) {
        (site.baselines.base, site.is_new) = (predecessor.version.clone(), predecessor.is_new);
    }

    // The source of a site with a snapshot is judged there, with that site's declarations.
    let generated = selection.sites.iter().filter(|site| site.config().snapshot.is_some());
    let read = |site: &Target| (site.presence != Presence::Unread).then(|| site.robots.clone());
    let copies: Vec<_> =
        generated.flat_map(|site| [read(site), site.baselines.base.robots.clone()]).flatten().collect();
    let is_source = |robots: &Robots| copies.iter().any(|copy| copy.bytes() == robots.bytes());
    let is_searched =
        |path: &Path| !settings.excluded.covers(path) && cx.workspace.is_within(path, &selection.searched);

    for (site, predecessor) in selection.sites.iter_mut().zip(predecessors) {
        // Neither a snapshot nor a stand-in is served from where it lies.
        let is_served =
            site.path().is_some() && site.config().snapshot.is_none() && site.stand_in().is_none();
        let moved_from = predecessor.moved_from.filter(|_| is_served);
        site.findings.extend(moved_from.iter().map(|former| repository::moved(site.robots.file(), former)));
        let is_edited = predecessor.version.robots.is_none_or(|old| old.bytes() != site.robots.bytes());
        let is_judged_elsewhere = site.config().file.is_none() && is_source(&site.robots);
        if site.role == Role::IfChanged && (is_edited || moved_from.is_some()) && !is_judged_elsewhere {
            site.role = Role::Own;
        }
    }
    for lost in lost_configs.iter().filter(|lost| lost.path.as_deref().is_some_and(is_searched)) {
        selection.findings.extend(expectations::file_removed(&lost.config));
    }
    for FormerFile { path, robots, orphaned_by } in former_files {
        let is_here = |site: &Target| {
            site.path().is_some_and(|own| cx.workspace.absolute(own) == cx.workspace.absolute(&path))
        };
        let no_config = ConfigFile::none(cx.workspace.clone());
        let mut site = match orphaned_by {
            None if is_searched(&path) && !is_source(&robots) => Target::deleted(no_config, &path),
            Some(config) if is_searched(&config) && !selection.sites.iter().any(is_here) => {
                let file = selection.tree.read(cx, &path)?.unwrap_or_default();
                Target::new(no_config, Source::Path(path), Robots::new(file).into())
            }
            _ => continue,
        };
        site.baselines.base.robots = Some(robots);
        selection.sites.push(site);
    }

    let deleted = selection.sites.iter().filter(|site| site.presence == Presence::Deleted);
    selection
        .remarks
        .extend(deleted.map(|site| format!("{} is deleted, so it counts as empty", site.name())));
    Ok(())
}

/// Each site at another revision, as for `--against git:REV` or a merge's other parent.
fn versions_at(cx: &Context, selection: &mut Selection, revision: &str) -> Result<Vec<Version>> {
    let history = History::at(cx, selection, CommitName::Exactly(revision))?;
    selection.remarks.extend(history.remarks);
    Ok(history.predecessors.into_iter().map(|predecessor| predecessor.version).collect())
}

/// `--against`, or else `live`.
fn add_deployed(cx: &Context, settings: &Settings, selection: &mut Selection) -> Result<()> {
    let mut named_urls = Vec::new();
    for argument in &settings.against {
        let files = match Source::parse(argument)? {
            Source::Url(url) => {
                named_urls.push(url);
                continue;
            }
            Source::Git { revision, path: None } => {
                versions_at(cx, selection, &revision)?.into_iter().map(|version| version.robots).collect()
            }
            source => vec![Some(cx.load(&source)?); selection.sites.len()],
        };
        for (site, file) in selection.sites.iter_mut().zip(files) {
            match file {
                Some(file) => site.baselines.deployed.push(file),
                None => selection.remarks.push(format!(
                    "{} is new or generated: `{}` does not hold it, so there is no diff",
                    site.name(),
                    argument.display()
                )),
            }
        }
    }
    let urls_of = |site: &Target| match site.presence {
        Presence::Unread => Vec::new(),
        _ if settings.against.is_empty() => site.config().live.clone(),
        _ => named_urls.clone(),
    };
    let urls: Vec<Url> = selection.sites.iter().flat_map(urls_of).filter(|_| !settings.is_offline).collect();
    let answers = cx.fetch_all(&urls);
    for site in &mut selection.sites {
        for url in urls_of(site) {
            let Some(answer) = answers.get(&url) else {
                site.skipped.push(shown(&url));
                continue;
            };
            match answer {
                Live::File(_, findings) => site.findings.extend_from_slice(findings),
                Live::Missing { .. } => selection
                    .remarks
                    .push(format!("{} does not exist, so everything was allowed", shown(&url))),
                Live::Page { .. } | Live::Unreachable(_) => {}
            }
            match answer.baseline() {
                Ok(robots) => site.baselines.deployed.push(robots.clone()),
                Err(finding) => site.findings.push(*finding),
            }
        }
    }
    Ok(())
}
