//! Finds the sites in a tree.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;

use super::commit::CommitName;
use super::config_file::ConfigFile;
use super::index::{CommitEffect, Index};
use super::listing::Listing;
use super::lookup::Lookup;
use super::selection::Selection;
use super::target::{Presence, Role, Target};
use super::tree::Tree;
use crate::checks::repository;
use crate::cli::console::Mistakes;
use crate::cli::context::Context;
use crate::cli::io::{Source, tidy};
use crate::cli::settings::{ConfigChoice, Settings};
use crate::robots::Robots;

/// The sites that the settings stand for, each with its file.
pub fn find(cx: &Context, settings: &Settings) -> Result<Selection> {
    let tree = if settings.is_staged { Tree::Index(Index::open(cx, settings)?) } else { Tree::WorkingCopy };
    let mut selection = find_in(cx, settings, tree)?;
    fetch_hosted(cx, settings, &mut selection)?;
    Ok(selection)
}

/// Fetches nothing.
pub fn find_in(cx: &Context, settings: &Settings, tree: Tree) -> Result<Selection> {
    // In the index, sources only narrow the search.
    let sources = if tree.is_working_copy() { &settings.sources[..] } else { &[] };
    let lookup = Lookup::new(cx, settings);
    let found = Selection { tree, ..Selection::default() };
    let mut finder = Finder { cx, settings, lookup, claimed: HashSet::default(), found };
    match (settings.named_config(), sources) {
        (Some(config), []) => finder.configs(&[config.to_owned()])?,
        (Some(config), _) => {
            let config_file = finder.found.tree.config_file(cx, config)?;
            sources.iter().try_for_each(|source| finder.source(source, vec![config_file.clone()]))?;
        }
        (None, []) => finder.folder(Path::new(""))?,
        (None, _) => sources.iter().try_for_each(|source| finder.argument(source))?,
    }
    Ok(finder.found)
}

fn fetch_hosted(cx: &Context, settings: &Settings, selection: &mut Selection) -> Result<()> {
    let count = selection.sites.iter().filter(|target| target.role != Role::IfChanged).count();
    if settings.skips_hosted && count > 1 {
        return Ok(());
    }
    let hosted = selection.sites.iter().filter(|target| target.url().is_some());
    if settings.is_offline && hosted.clone().next().is_some() {
        let why = |target: &Target| format!("{} cannot be checked with --offline", target.name());
        let mistake = |target: &Target| {
            repository::unreadable_robots(target.config(), &why(target))
                .help("leave out --offline, or check the snapshot by its name")
        };
        bail!(Mistakes(hosted.map(mistake).collect()));
    }
    let answers = cx.fetch_all(selection.sites.iter().filter_map(Target::url));
    for target in &mut selection.sites {
        let Some(answer) = target.url().map(|url| &answers[url]) else { continue };
        target.receive(answer);
        match (target.presence, target.stand_in()) {
            // A URL on the command line may be mistyped, which must not pass.
            (Presence::NotFound(status), Some(_)) => {
                target.presence = Presence::Unread;
                target.findings.push(repository::not_found(target.robots.file(), status));
            }
            (Presence::NotFound(status), None) => {
                selection.remarks.push(format!(
                    "{} does not exist (status {status}), so it counts as empty",
                    target.name()
                ));
            }
            _ => {}
        }
        if count == 1 && target.stand_in().is_some() {
            target.ensure_read()?;
        }
    }
    Ok(())
}

struct Finder<'a> {
    cx: &'a Context,
    settings: &'a Settings,
    lookup: Lookup<'a>,
    /// The files that have their site already, as absolute and as real paths.
    claimed: HashSet<PathBuf>,
    found: Selection,
}

impl Finder<'_> {
    fn argument(&mut self, argument: &Path) -> Result<()> {
        if argument.is_dir() {
            let count = |found: &Selection| found.sites.len() + found.generators.len();
            let before = count(&self.found);
            self.folder(argument)?;
            let may_have_lost_one = self.settings.base.is_some();
            ensure!(
                count(&self.found) > before || may_have_lost_one,
                "{} holds no robots.txt",
                argument.display()
            );
            return Ok(());
        }
        let source = Source::parse(argument)?;
        if matches!(source, Source::Path(_))
            && argument.extension().is_some_and(|end| end == "yaml" || end == "yml")
        {
            return self.configs(&[argument.to_owned()]);
        }
        let mut config_files = self.lookup.for_argument(&source)?;
        if config_files.is_empty() {
            let workspace = &self.cx.workspace;
            config_files.push(ConfigFile::none(
                source.local_file().map_or_else(|| workspace.clone(), |path| workspace.of(&path)),
            ));
        }
        self.source(argument, config_files)
    }

    fn folder(&mut self, folder: &Path) -> Result<()> {
        let (workspace, tree) = (&self.cx.workspace, &self.found.tree);
        let Listing { mut configs, mut robots, generators } =
            tree.list(self.cx, folder, &self.settings.excluded)?;
        let (is_named, is_on_disk) = (!folder.is_empty(), tree.is_working_copy());
        self.found
            .searched
            .extend(tree.index().map_or_else(|| vec![folder.to_owned()], |index| index.scope.clone()));
        self.found.generators.extend(generators.iter().map(|path| path.display().to_string()));
        if !is_named && workspace.root == workspace.current {
            self.lookup.remember(configs.clone());
        }
        if self.settings.config == ConfigChoice::None {
            configs.clear();
        }
        self.configs(&configs)?;

        // The file at the top of a named folder is as good as named: that is how build output is given.
        let output = Some(tidy(&folder.join("robots.txt")))
            .filter(|top| is_named && configs.is_empty() && top.is_file());
        robots.extend(output.clone().filter(|top| !robots.contains(top)));
        robots.retain(|path| {
            let real = match self.found.tree {
                Tree::WorkingCopy => path.canonicalize().ok(),
                Tree::Index(_) => Some(workspace.absolute(path)),
                // A site's snapshot may not be in the commit, and then its source is all that shows the loss.
                Tree::Commit(_) => None,
            };
            !real.is_some_and(|real| self.claimed.contains(&real))
        });
        for path in robots {
            let config_files = match &output {
                Some(top) if *top == path => self.lookup.for_argument(&Source::Path(path.clone()))?,
                _ if is_on_disk => self.lookup.pointing_at(&path)?,
                _ => Vec::new(),
            };
            if config_files.is_empty() {
                self.unclaimed(&path, if configs.is_empty() { Role::Own } else { Role::IfChanged })?;
            } else {
                self.source(&path, config_files)?;
            }
        }
        Ok(())
    }

    /// Reports the mistakes of every file at once.
    fn configs(&mut self, paths: &[PathBuf]) -> Result<()> {
        let mut mistakes = Vec::new();
        for path in paths {
            let outcome = self
                .found
                .tree
                .config_file(self.cx, path)
                .and_then(|config_file| self.configured(config_file));
            let Err(error) = outcome else { continue };
            let Mistakes(more) = error.downcast()?;
            match &self.found.tree {
                // A mistake that was committed earlier must not stop every other commit.
                Tree::Index(index) if !index.names_a_site && !index.changes(path) => {}
                Tree::Commit(_) => self.found.remarks.push(Mistakes(more).remark_on_base()),
                _ => mistakes.extend(more),
            }
        }
        if mistakes.is_empty() { Ok(()) } else { Err(Mistakes(mistakes).into()) }
    }

    /// The site of an expectations file.
    fn configured(&mut self, config_file: Arc<ConfigFile>) -> Result<()> {
        config_file.own_files().for_each(|path| self.claim(&path));
        if !self.found.tree.is_working_copy() {
            return self.listed(config_file.committed_path().as_deref(), config_file.clone(), Role::Own);
        }
        let config = config_file.config.clone();
        let unreadable = |why: String| Mistakes(vec![repository::unreadable_robots(&config, &why)]);
        if let Some(url) = &config.robots_url {
            self.found.sites.push(Target::hosted(config_file, url));
            return Ok(());
        }
        let path = config_file.robots_path().unwrap_or_default();
        let is_missing = path.symlink_metadata().is_err();
        if is_missing && config.snapshot.is_none() && self.base_holds(&path)? {
            self.found.sites.push(Target::deleted(config_file, &path));
        } else if is_missing && config_file.only_accepts_removals() {
            self.found.remarks.push(format!("the site of {} is gone, so delete that file", config.name()));
        } else {
            let file = config_file.read_inside(&path).map_err(|error| unreadable(format!("{error:#}")))?;
            self.found.sites.push(Target::new(config_file, Source::Path(path), Robots::new(file).into()));
        }
        Ok(())
    }

    /// A file that no expectations file points at.
    fn unclaimed(&mut self, path: &Path, role: Role) -> Result<()> {
        self.claim(path);
        self.listed(Some(path), ConfigFile::none(self.cx.workspace.of(path)), role)
    }

    /// A site whose file is `path`, if the tree holds that. Of the index, only what the commit changes counts.
    fn listed(&mut self, path: Option<&Path>, config_file: Arc<ConfigFile>, role: Role) -> Result<()> {
        let index = self.found.tree.index();
        let impact = index.map_or(CommitEffect::Certain, |index| index.impact(&config_file, path));
        if impact == CommitEffect::None {
            return Ok(());
        }
        let file = path.map(|path| self.found.tree.read(self.cx, path)).transpose()?.flatten();
        let path = path.unwrap_or(Path::new(""));
        let Some(file) = file else { return self.absent(path, config_file, impact) };
        if let Some(index) = index.filter(|_| impact == CommitEffect::Certain) {
            self.found.remarks.extend(index.caveats(&config_file, path));
        }
        let role = if impact == CommitEffect::Certain { role } else { Role::IfChanged };
        if let Some(template) = repository::skipped_template(&file).filter(|_| config_file.path.is_none()) {
            self.found.generators.push(file.name.clone());
            // Beside an expectations file, it is the template's output that is checked.
            self.found.findings.extend((role == Role::Own).then_some(template));
            return Ok(());
        }
        let target = Target::new(config_file, Source::Path(path.to_owned()), Robots::new(file).into());
        self.found.sites.push(Target { role, ..target });
        Ok(())
    }

    /// A site whose file git does not hold. `path` is empty for a hosted one with no snapshot.
    fn absent(&mut self, path: &Path, config_file: Arc<ConfigFile>, impact: CommitEffect) -> Result<()> {
        let config = config_file.config.clone();
        if let Tree::Commit(_) = self.found.tree {
            self.found
                .sites
                .push(Target { presence: Presence::Unread, ..Target::deleted(config_file, path) });
        } else if !path.is_empty() && self.base_holds(path)? {
            self.found.sites.push(Target::deleted(config_file, path));
        } else if impact == CommitEffect::Certain && config.file.is_some() {
            let name = config.committed_path().unwrap_or(config.robots_path());
            self.found.remarks.push(format!("git does not hold {name}, so it is left to CI"));
        }
        Ok(())
    }

    /// What `argument` names, once for each expectations file.
    fn source(&mut self, argument: &Path, config_files: Vec<Arc<ConfigFile>>) -> Result<()> {
        let source = Source::parse(argument)?;
        let path = source.local_file();
        let real = path.as_ref().and_then(|path| path.canonicalize().ok());
        let source = path.map_or(source, Source::Path);
        for config_file in config_files {
            let is_own =
                real.as_ref().is_some_and(|real| config_file.path.is_none() || config_file.points_at(real));
            config_file.snapshot_path().iter().chain(&real).for_each(|path| self.claim(path));
            let target = match &source {
                Source::Url(url) => Target::hosted(config_file, url),
                _ => Target::new(config_file, source.clone(), self.cx.load(&source)?),
            };
            let role = if is_own { Role::Own } else { Role::StandIn(argument.to_owned()) };
            self.found.sites.push(Target { role, ..target });
        }
        Ok(())
    }

    fn claim(&mut self, path: &Path) {
        self.claimed.insert(self.cx.workspace.absolute(path));
        self.claimed.extend(path.canonicalize().ok());
    }

    /// A missing file that the base has is deleted, not unbuilt.
    fn base_holds(&self, path: &Path) -> Result<bool> {
        let workspace = &self.cx.workspace;
        let Some(base) = self.settings.base.as_deref().filter(|_| workspace.is_repository()) else {
            return Ok(false);
        };
        match self.found.tree.commit(self.cx, workspace, CommitName::MergeBase(base))? {
            Some(commit) => Ok(commit.read(self.cx, path)?.is_some()),
            None => Ok(false),
        }
    }
}
