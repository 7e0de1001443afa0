//! Finds the sites that the arguments stand for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::lookup::Lookup;
use super::target::{ConfigFile, Mistakes, Standing, Target};
use super::{Context, history};
use crate::checks::{self, BUILD_HELP};
use crate::cli::args::SiteArgs;
use crate::cli::io::discover::{self, Excluded, Found};
use crate::cli::io::{Source, shown, tidy};
use crate::common::words::list;
use crate::finding::{Diagnostic, Level};

#[derive(Default)]
pub struct Targets {
    pub sites: Vec<Target>,
    /// The folders that were searched. A site that one of them has lost is a change.
    pub searched: Vec<PathBuf>,
    pub excluded: Excluded,
    /// About files that are no site's, such as a template that is skipped.
    pub findings: Vec<Diagnostic>,
    pub remarks: Vec<String>,
    /// Code and templates that produce a robots.txt.
    generators: Vec<String>,
}

/// What changes how the arguments are read.
#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    /// A `robots` that this revision has and the working tree lacks is deleted, not unbuilt.
    pub base: Option<&'a str>,
    pub is_offline: bool,
}

impl Targets {
    pub fn find(cx: &Context, sources: &[PathBuf], args: &SiteArgs, search: Search<'_>) -> Result<Self> {
        let excluded = Excluded::new(&args.exclude)?;
        let found = Self { excluded: excluded.clone(), ..Self::default() };
        let mut finder =
            Finder { cx, search, lookup: Lookup::new(cx, &excluded), uses_configs: !args.no_config, found };
        match (&args.config, sources) {
            (Some(config), []) => finder.configs(std::slice::from_ref(config))?,
            (Some(config), _) => {
                let config_file = ConfigFile::read(cx, config)?;
                for source in sources {
                    finder.add(&Source::parse(source)?, vec![config_file.clone()])?;
                }
            }
            (None, []) => finder.folder(Path::new(""))?,
            (None, _) => sources.iter().try_for_each(|source| finder.named(&Source::parse(source)?))?,
        }
        Ok(finder.found)
    }

    /// Adds a file that no expectations file points at. A template is no site.
    pub fn add_unclaimed(&mut self, target: Target) {
        match checks::template(target.robots.file()) {
            // Its output is checked, or the remark on unchecked files would be all there is to say.
            Some(_) if target.standing == Standing::IfChanged => {
                self.generators.push(target.robots.file().name.clone())
            }
            Some(template) => {
                self.generators.push(target.robots.file().name.clone());
                self.findings.push(template.level(Level::Warning).note("the file is skipped"));
            }
            None => self.sites.push(target),
        }
    }

    /// Drops the files that are checked only if they changed.
    pub fn drop_unchanged(&mut self) {
        let is_dropped = |target: &mut Target| target.standing == Standing::IfChanged;
        let dropped: Vec<Target> = self.sites.extract_if(.., is_dropped).collect();
        let unclaimed: Vec<&str> = dropped
            .iter()
            .filter(|target| target.config().file.is_none())
            .map(|target| target.robots.file().name.as_str())
            .collect();
        if !unclaimed.is_empty() {
            self.remarks.push(format!(
                "not checked, since no expectations file points there: {}",
                list(&unclaimed, 4)
            ));
        }
    }

    /// Nothing to check is not a pass.
    pub fn ensure_any(&self) -> Result<()> {
        if self.sites.is_empty() { Err(nothing_found(&self.generators)) } else { Ok(()) }
    }
}

/// `generators` are the templates and code that were found in its place.
pub fn nothing_found(generators: &[String]) -> anyhow::Error {
    if generators.is_empty() {
        return anyhow::anyhow!(
            "found no robots.txt and no robotslint.yaml\nhelp: name a file that git ignores, as in `dist/robots.txt`, or a URL"
        );
    }
    anyhow::anyhow!(
        "found no robots.txt, only a template or code that generates one: {}\nhelp: {BUILD_HELP}",
        list(generators, 4)
    )
}

struct Finder<'a> {
    cx: &'a Context,
    search: Search<'a>,
    lookup: Lookup<'a>,
    uses_configs: bool,
    found: Targets,
}

impl Finder<'_> {
    /// Reports the mistakes of every file at once.
    fn configs(&mut self, paths: &[PathBuf]) -> Result<()> {
        let mut mistakes = Vec::new();
        for path in paths {
            match ConfigFile::read(self.cx, path).and_then(|config_file| self.site_of(config_file)) {
                Ok(Some(target)) => self.found.sites.push(target),
                Ok(None) => self
                    .found
                    .remarks
                    .push(format!("the site of {} is gone, so delete that file", path.display())),
                Err(error) => mistakes.extend(error.downcast::<Mistakes>()?.0),
            }
        }
        if mistakes.is_empty() { Ok(()) } else { Err(Mistakes(mistakes).into()) }
    }

    /// `None` for the file that `accept` wrote for a deletion, once that is merged.
    fn site_of(&self, config_file: Arc<ConfigFile>) -> Result<Option<Target>> {
        if let Some(url) = config_file.config.robots_url.as_ref().filter(|_| self.search.is_offline) {
            return Err(config_file
                .unreadable_robots(&format!("{} cannot be checked with --offline", shown(url)))
                .into());
        }
        let missing = config_file.robots_path().filter(|path| path.symlink_metadata().is_err());
        if let (Some(path), Some(base), None) = (&missing, self.search.base, &config_file.config.snapshot)
            && history::held(self.cx, base, path)?
        {
            return Ok(Some(Target::deleted(self.cx, config_file, path.clone())));
        }
        if missing.is_some() && config_file.only_accepts_removals() {
            return Ok(None);
        }
        config_file.target(self.cx).map(Some)
    }

    fn folder(&mut self, folder: &Path) -> Result<()> {
        let workspace = &self.cx.workspace;
        let Found { mut configs, mut robots, generators } =
            discover::find(workspace, folder, &self.found.excluded)?;
        self.found.generators.extend(generators.iter().map(|path| path.display().to_string()));
        self.found.searched.push(folder.to_owned());
        let is_named = folder != Path::new("");
        if !is_named && workspace.root == workspace.current {
            self.lookup.remember(configs.clone());
        }
        if !self.uses_configs {
            configs.clear();
        }
        self.configs(&configs)?;
        let top = folder.join("robots.txt");
        if is_named && configs.is_empty() && top.is_file() && !robots.iter().any(|path| *path == tidy(&top)) {
            robots.push(top.clone());
        }
        let own_files =
            self.found.sites.iter().flat_map(|site| [site.path.clone(), site.config_file.snapshot_path()]);
        let checked: foldhash::HashSet<PathBuf> =
            own_files.filter_map(|path| path?.canonicalize().ok()).collect();
        for path in
            robots.into_iter().filter(|path| !path.canonicalize().is_ok_and(|real| checked.contains(&real)))
        {
            // The file at the top of a named folder is as good as named: that is how build output is given.
            let is_output = is_named && configs.is_empty() && tidy(&path) == tidy(&top);
            let config_files =
                if is_output { self.configs_for_named(&path)? } else { self.pointing_at(&path)? };
            let source = Source::Path(path.clone());
            if config_files.is_empty() {
                let standing = if configs.is_empty() { Standing::Own } else { Standing::IfChanged };
                let target =
                    Target::new(ConfigFile::none(workspace.of(&path)), self.cx.load(&source)?, Some(path));
                self.found.add_unclaimed(Target { standing, ..target });
            } else {
                self.add(&source, config_files)?;
            }
        }
        Ok(())
    }

    fn pointing_at(&mut self, path: &Path) -> Result<Vec<Arc<ConfigFile>>> {
        if self.uses_configs { self.lookup.pointing_at(path) } else { Ok(Vec::new()) }
    }

    /// A tracked file that none points at is another site. An untracked one is this site's build output.
    fn configs_for_named(&mut self, path: &Path) -> Result<Vec<Arc<ConfigFile>>> {
        let pointing = self.pointing_at(path)?;
        if !pointing.is_empty() || !self.uses_configs || !path.exists() || self.lookup.is_tracked(path)? {
            return Ok(pointing);
        }
        let own = self.cx.workspace.of(path);
        let workspace = if own.is_repository() { own } else { self.cx.workspace.clone() };
        Ok(Vec::from_iter(self.lookup.only(&workspace, &path.display().to_string())?))
    }

    fn named(&mut self, source: &Source) -> Result<()> {
        let mut config_files = match source {
            Source::Path(path) if path.is_dir() => {
                let count = |found: &Targets| found.sites.len() + found.generators.len();
                let before = count(&self.found);
                self.folder(path)?;
                ensure!(
                    count(&self.found) > before || self.search.base.is_some(),
                    "{} holds no robots.txt",
                    path.display()
                );
                return Ok(());
            }
            Source::Path(path)
                if path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml") =>
            {
                return self.configs(std::slice::from_ref(path));
            }
            Source::Path(path) => self.configs_for_named(path)?,
            Source::Git { path: Some(path), .. } => self.pointing_at(&self.cx.local_path(path))?,
            Source::Url(_) | Source::Stdin if self.uses_configs => {
                Vec::from_iter(self.lookup.only(&self.cx.workspace, "this source")?)
            }
            _ => Vec::new(),
        };
        if config_files.is_empty() {
            let workspace = source
                .local_file()
                .map_or_else(|| self.cx.workspace.clone(), |path| self.cx.workspace.of(&path));
            config_files.push(ConfigFile::none(workspace));
        }
        self.add(source, config_files)
    }

    fn add(&mut self, source: &Source, config_files: Vec<Arc<ConfigFile>>) -> Result<()> {
        let path = source.local_file();
        let real = path.as_ref().and_then(|path| path.canonicalize().ok());
        for config_file in config_files {
            let is_own =
                real.as_ref().is_some_and(|real| config_file.path.is_none() || config_file.points_at(real));
            let target = match source {
                Source::Url(url) => Target::fetched(self.cx, config_file, url)?,
                _ => Target::new(config_file, self.cx.load(source)?, path.clone()),
            };
            self.found
                .sites
                .push(Target { standing: if is_own { Standing::Own } else { Standing::StandIn }, ..target });
        }
        Ok(())
    }
}
