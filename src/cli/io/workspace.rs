//! The folder that a run stays inside, and all reading and writing of local files.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use crate::common::file::File;

/// The largest robots.txt that is opened.
pub const SIZE_LIMIT: u64 = 64 << 20;

/// A repository or, with none, the current folder. Paths given to it count from the current folder.
#[derive(Clone, Debug)]
pub struct Workspace {
    pub current: PathBuf,
    pub root: PathBuf,
}

impl Workspace {
    pub fn here() -> Result<Self> {
        let current =
            std::env::current_dir().and_then(fs::canonicalize).context("cannot read the current folder")?;
        Ok(Self { root: root_above(&current), current })
    }

    /// The workspace of a file that the user named, which may lie in another repository.
    pub fn of(&self, path: &Path) -> Self {
        let folder = || self.current.join(path).parent()?.canonicalize().ok();
        self.around(path).or_else(|| Some(self.at(root_above(&folder()?)))).unwrap_or_else(|| self.clone())
    }

    fn at(&self, root: PathBuf) -> Self {
        Self { current: self.current.clone(), root }
    }

    pub fn is_repository(&self) -> bool {
        self.root.join(".git").exists()
    }

    /// The workspace that `path` seems to lie in. A link on the way from there is not followed, as a stranger may plant one.
    fn around(&self, path: &Path) -> Option<Self> {
        let absolute = self.absolute(path);
        let own = absolute.starts_with(&self.root).then(|| self.root.clone());
        if own.is_some() && self.is_repository() {
            return Some(self.clone());
        }
        let mut root: Option<PathBuf> = None;
        let folders: Vec<&Path> = absolute.ancestors().skip(1).collect();
        for folder in folders.into_iter().rev().filter(|folder| folder.join(".git").exists()) {
            // The innermost repository counts, unless a link leads out to it.
            let real = folder.canonicalize().ok()?;
            if root.as_ref().or(own.as_ref()).is_none_or(|outer| real.starts_with(outer)) {
                root = Some(real);
            }
        }
        root.or(own).map(|root| self.at(root))
    }

    /// The real place of `path`, which need not exist yet, if neither `..` nor a link takes it outside.
    pub fn confine(&self, path: &Path) -> Result<PathBuf> {
        let absolute = self.current.join(path);
        let existing =
            absolute.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()).unwrap_or(&absolute);
        let real =
            existing.canonicalize().with_context(|| format!("cannot follow the link {}", path.display()))?;
        let rest = absolute.strip_prefix(existing)?;
        // Tidied, `missing/../link` would name a link that has not been followed.
        ensure!(
            !rest.components().any(|part| part == Component::ParentDir),
            "{} leads through a folder that does not exist",
            path.display()
        );
        let real = tidy(&real.join(rest));
        // `.git` can hold the credentials of a CI job.
        let is_git = |part: Component<'_>| part.as_os_str().eq_ignore_ascii_case(".git");
        if !real.strip_prefix(&self.root).is_ok_and(|inner| !inner.components().any(is_git)) {
            bail!("{} leads outside the repository's files", path.display());
        }
        Ok(real)
    }

    /// Confines a path from the command line only if it seems to lie inside, where a stranger could plant a link.
    pub fn resolve_named(&self, path: &Path) -> Result<PathBuf> {
        match self.around(path).filter(|_| !path.components().any(|part| part.as_os_str() == ".git")) {
            Some(workspace) => workspace.confine(path),
            None => Ok(self.current.join(path)),
        }
    }

    /// The path from the root, as git and CI write it. A relative `path` counts from the current folder.
    pub fn repository_path(&self, path: &Path) -> Option<String> {
        self.absolute(path).strip_prefix(&self.root).ok().map(slashed)
    }

    /// The way from the current folder to what git calls `path`.
    pub fn local_path(&self, path: &str) -> PathBuf {
        self.shortest(&self.root.join(path))
    }

    /// No link is followed.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        tidy(&self.current.join(path))
    }

    /// Whether `path` is at or below one of `places`.
    pub fn is_within(&self, path: &Path, places: &[PathBuf]) -> bool {
        places.iter().any(|place| self.absolute(path).starts_with(self.absolute(place)))
    }

    /// How the expectations file at `config` names `path`.
    pub fn path_from(&self, config: &Path, path: &Path) -> String {
        let config = self.absolute(config);
        slashed(&relative(config.parent().unwrap_or(&config), &self.absolute(path)))
    }

    /// An absolute path as it is reached from the current folder.
    pub fn shortest(&self, absolute: &Path) -> PathBuf {
        relative(&self.current, absolute)
    }

    /// Reads the file that is called `path` and lies at `real`.
    pub fn read(&self, path: &Path, real: &Path, limit: u64) -> Result<Arc<File>> {
        let bytes = fs::File::open(real).and_then(|file| match file.metadata()?.len() {
            size if size > limit => Err(too_large(limit)),
            size => read_limited(file, limit, size),
        });
        let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(File::new(
            tidy(path).to_string_lossy(),
            self.around(path).as_ref().unwrap_or(self).repository_path(real),
            bytes,
        ))
    }

    pub fn read_named(&self, path: &Path, limit: u64) -> Result<Arc<File>> {
        if looks_like_host(&path.to_string_lossy()) && !path.exists() {
            anyhow::bail!(
                "there is no file {}\nhelp: a URL starts with `https://` or `http://`",
                path.display()
            );
        }
        self.read(path, &self.resolve_named(path)?, limit)
    }

    /// Replaces a file in one step, keeping its permissions, owner and any link to it.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            let real = self.resolve_named(path)?.canonicalize()?;
            let (draft, old) = (draft_beside(&real, bytes)?, fs::metadata(&real)?);
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                // Only root may give a file away, and only then could the owner change.
                _ = std::os::unix::fs::fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            }
            draft.as_file().set_permissions(old.permissions())?;
            anyhow::Ok(draft.persist(&real).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Writes a new file in one step. Fails if there is one already.
    pub fn create(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            let real = self.resolve_named(path)?;
            anyhow::Ok(draft_beside(&real, bytes)?.persist_noclobber(&real).map(drop)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

fn looks_like_host(text: &str) -> bool {
    let host = text.split('/').next().unwrap_or_default();
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    has_port || host.starts_with("www.") || [".com", ".org", ".net"].iter().any(|end| host.ends_with(end))
}

fn draft_beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let create = |draft: &Path| fs::File::create_new(draft);
    let mut draft =
        tempfile::Builder::new().prefix(".robotslint").make_in(path.parent().unwrap_or(path), create)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// The root of the innermost repository that holds `folder`.
pub fn repository_above(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// As [`repository_above`], or with no repository, `folder` itself.
pub fn root_above(folder: &Path) -> PathBuf {
    repository_above(folder).unwrap_or(folder).to_owned()
}

/// `path` as git and YAML write it, on any system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from `start` to `end`, which are both absolute.
pub fn relative(start: &Path, end: &Path) -> PathBuf {
    let shared =
        start.ancestors().enumerate().find_map(|(ups, folder)| Some((ups, end.strip_prefix(folder).ok()?)));
    shared.map_or_else(|| end.to_owned(), |(ups, rest)| Path::new(&"../".repeat(ups)).join(rest))
}

/// `path` without `.`, and without each `..` that has a name to cancel.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}

fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than the limit of {} MiB", limit >> 20))
}

pub fn read_limited(reader: impl Read, limit: u64, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        Err(too_large(limit))
    } else {
        Ok(bytes)
    }
}
