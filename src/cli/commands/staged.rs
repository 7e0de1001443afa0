//! Finds the sites that the next commit changes, as the index holds them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use tempfile::NamedTempFile;

use super::target::{ConfigFile, Standing, Target};
use super::targets::Targets;
use super::{Context, history};
use crate::cli::args::SiteArgs;
use crate::cli::io::discover::{Excluded, Found, configs_above};
use crate::cli::io::{Revision, Staged, tidy};
use crate::common::file::File;
use crate::robots::Robots;
use crate::robots::pattern::is_absolute_url;

/// `None` if the commit touches no site. That is the usual case, so it is told with the least work.
pub fn targets(cx: &Context, sources: &[PathBuf], args: &SiteArgs) -> Result<Option<Targets>> {
    ensure!(cx.workspace.is_repository(), "--staged needs a git repository");
    let staged = cx.with_git(&cx.workspace.root, |git| git.staged())?;
    // `pre-commit run --all-files` stages nothing, and must not pass unchecked.
    let is_audit = staged.changed.is_empty()
        && std::env::var_os("PRE_COMMIT").is_some()
        && std::env::var_os("GIT_INDEX_FILE").is_none();
    let mut index = Index { cx, staged, sources, is_audit, found: Targets::default() };
    index.found.excluded = Excluded::new(&args.exclude)?;
    let excluded = index.found.excluded.clone();
    let changed = Found::among(index.staged.changed.iter().map(|path| cx.local_path(path)), &excluded);
    let listed = Found::among(index.staged.files.iter().map(|file| cx.local_path(&file.path)), &excluded);
    let names_a_site = is_audit || !changed.configs.is_empty() || !changed.robots.is_empty();

    let configs = match &args.config {
        Some(config) => vec![config.clone()],
        None if args.no_config => Vec::new(),
        None => listed.configs,
    };
    let mut claimed = Vec::new();
    for path in &configs {
        match index.config_file(path) {
            Ok(config_file) => {
                claimed.extend(
                    [config_file.robots_path(), config_file.snapshot_path()]
                        .into_iter()
                        .flatten()
                        .flat_map(|path| index.names_of(&path)),
                );
                index.add_site(config_file)?;
            }
            // A mistake that was committed earlier must not stop every other commit.
            Err(error) if names_a_site || index.is_changed(path) => return Err(error),
            Err(_) => {}
        }
    }
    if args.config.is_none() {
        for path in listed
            .robots
            .iter()
            .filter(|path| !cx.repository_path(path).is_some_and(|path| claimed.contains(&path)))
        {
            index.add_unclaimed(path, &configs)?;
        }
        index.found.searched =
            if sources.is_empty() { vec![cx.workspace.root.clone()] } else { sources.to_vec() };
    }
    if index.found.sites.is_empty() && index.found.remarks.is_empty() && !names_a_site {
        return Ok(None);
    }
    tree(cx)?;
    Ok(Some(index.found))
}

fn tree(cx: &Context) -> Result<&Revision> {
    if let Some(tree) = cx.staged.get() {
        return Ok(tree);
    }
    let tree = cx.with_git(&cx.workspace.root, |git| git.staged_tree())?;
    Ok(cx.staged.get_or_init(|| tree))
}

struct Index<'a> {
    cx: &'a Context,
    staged: Staged,
    /// If there are any, only the sites at or below them count.
    sources: &'a [PathBuf],
    is_audit: bool,
    found: Targets,
}

impl Index<'_> {
    /// What git calls `path`, and the file that it leads to.
    fn names_of(&self, path: &Path) -> Vec<String> {
        [Some(path.to_owned()), path.canonicalize().ok()]
            .into_iter()
            .flatten()
            .filter_map(|path| self.cx.repository_path(&path))
            .collect()
    }

    /// Whether the commit changes the file, or anything in the folder.
    fn is_changed(&self, path: &Path) -> bool {
        let names = self.names_of(path);
        self.is_audit
            || self
                .staged
                .changed
                .iter()
                .any(|changed| names.iter().any(|name| Path::new(changed).starts_with(name)))
    }

    /// Whether a change under another name could reach `path`. Only the staged tree can tell: the working
    /// tree's links may be stale, or lead to a file that is gone.
    fn may_be_reached(&self, path: &Path) -> bool {
        let inside = self.cx.repository_path(path);
        let is_plain_file =
            self.staged.files.iter().any(|file| Some(&file.path) == inside.as_ref() && file.blob.is_some());
        self.staged.has_indirect_change || !is_plain_file && !self.staged.changed.is_empty()
    }

    fn is_asked_for(&self, path: &Path) -> bool {
        let absolute = |path: &Path| tidy(&self.cx.workspace.current.join(path));
        self.sources.is_empty()
            || self.sources.iter().any(|source| absolute(path).starts_with(absolute(source)))
    }

    fn config_file(&self, path: &Path) -> Result<Arc<ConfigFile>> {
        let (cx, inside) = (self.cx, self.cx.repository_path(path));
        let listed = self.staged.files.iter().find(|file| Some(&file.path) == inside.as_ref());
        let file = match listed.and_then(|file| file.blob.as_ref()) {
            Some(blob) => cx
                .with_git(&cx.workspace.root, |git| git.blob(blob))?
                .map(|bytes| File::new(path.to_string_lossy(), inside, bytes)),
            None => cx.read_staged(tree(cx)?, path)?,
        };
        ConfigFile::parse(
            cx,
            path,
            &file.with_context(|| format!("{} is not staged\nhelp: `git add` it", path.display()))?,
        )
    }

    fn add_site(&mut self, config_file: Arc<ConfigFile>) -> Result<()> {
        let (cx, config) = (self.cx, &config_file.config);
        let path = config.committed_path().map(|path| config_file.folder().join(path));
        let own: Vec<&PathBuf> = config_file.path.iter().chain(&path).collect();
        let lists = config.urls.iter().filter(|listed| !is_absolute_url(&listed.value));
        let mut lists = lists.map(|listed| config_file.folder().join(fixed_part(&listed.value)));
        let is_changed =
            own.iter().any(|path| self.is_changed(path)) || lists.any(|path| self.is_changed(&path));
        let may_be_changed = is_changed || own.iter().any(|path| self.may_be_reached(path));
        if !may_be_changed || !own.iter().any(|path| self.is_asked_for(path)) {
            return Ok(());
        }
        let file = path.as_ref().map(|path| cx.read_staged(tree(cx)?, path)).transpose()?.flatten();
        let target = match (file, path) {
            (Some(file), path) => Target::new(config_file.clone(), Arc::new(Robots::new(file)), path),
            (None, Some(path)) if history::held(cx, "HEAD", &path)? => {
                Target::deleted(cx, config_file.clone(), path)
            }
            (None, _) => {
                let remark = format!(
                    "git does not hold {}, so it is left to CI",
                    config.committed_path().unwrap_or(config.robots_path())
                );
                self.found.remarks.extend(is_changed.then_some(remark));
                return Ok(());
            }
        };
        if let (Some(path), Some(staged)) = (config_file.path.as_ref().filter(|_| is_changed), &config.file) {
            let as_lines = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
            if config_file
                .read_inside(path)
                .is_ok_and(|saved| as_lines(&saved.bytes) != as_lines(&staged.bytes))
            {
                self.found
                    .remarks
                    .push(format!("{} has edits that are not staged, so they do not count", path.display()));
            }
        }
        if config.snapshot.is_some() && is_changed {
            self.found
                .remarks
                .push(format!("the snapshot is checked alone; {} is left to CI", config.robots_path()));
        }
        let standing = if is_changed || target.standing == Standing::Deleted {
            target.standing
        } else {
            Standing::IfChanged
        };
        self.found.sites.push(Target { standing, ..target });
        Ok(())
    }

    fn add_unclaimed(&mut self, path: &Path, configs: &[PathBuf]) -> Result<()> {
        let (cx, is_changed) = (self.cx, self.is_changed(path));
        if !self.is_asked_for(path) || !is_changed && !self.may_be_reached(path) {
            return Ok(());
        }
        let no_config = ConfigFile::none(cx.workspace.clone());
        let Some(file) = cx.read_staged(tree(cx)?, path)? else {
            // A link whose target is gone.
            if history::held(cx, "HEAD", path)? {
                self.found.sites.push(Target::deleted(cx, no_config, path.to_owned()));
            }
            return Ok(());
        };
        let standing = if is_changed && configs.is_empty() { Standing::Own } else { Standing::IfChanged };
        let target = Target::new(no_config, Arc::new(Robots::new(file)), Some(path.to_owned()));
        self.found.add_unclaimed(Target { standing, ..target });
        let unstaged =
            configs_above(path, &cx.workspace).into_iter().find(|config| !configs.contains(config));
        self.found.remarks.extend(
            unstaged
                .filter(|_| is_changed)
                .map(|config| format!("{} is not staged, so it does not count", config.display())),
        );
        Ok(())
    }
}

/// The folder that a glob starts in, or the file without its `#Column`.
fn fixed_part(listed: &str) -> &str {
    match listed.find(['*', '?', '[', '{']) {
        Some(wildcard) => &listed[..listed[..wildcard].rfind('/').unwrap_or(0)],
        None => listed.split('#').next().unwrap_or(listed),
    }
}

/// A source of known pages, as the index holds it.
pub enum StagedSource {
    /// The working tree has just what is staged.
    InPlace,
    Copy(NamedTempFile),
    /// Build output, or a folder with unstaged edits.
    Unseen,
}

pub fn source_of_pages(cx: &Context, tree: &Revision, path: &Path) -> Result<StagedSource> {
    let Some(inside) = cx.repository_path(path) else { return Ok(StagedSource::Unseen) };
    if cx.with_git(&cx.workspace.root, |git| git.is_as_staged(&inside))? {
        return Ok(StagedSource::InPlace);
    }
    let Some(file) = cx.read_staged(tree, path)? else { return Ok(StagedSource::Unseen) };
    let mut copy = NamedTempFile::new().context("cannot write a temporary file")?;
    copy.write_all(&file.bytes).context("cannot write a temporary file")?;
    Ok(StagedSource::Copy(copy))
}
