//! What every command reads through.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use foldhash::HashMap;
use url::Url;

use super::console::Console;
use crate::checks;
use crate::cli::args::Global;
use crate::cli::io::{Git, Http, Live, SIZE_LIMIT, Source, Workspace, fetch_all, read_limited, shown};
use crate::common::file::File;
use crate::robots::{Provenance, Robots};

pub struct Context {
    pub console: Console,
    pub workspace: Workspace,
    pub http: Http,
    gits: RefCell<HashMap<PathBuf, Git>>,
    has_read_stdin: Cell<bool>,
    /// The lists of URLs read so far, which no report may replace.
    pub url_lists: RefCell<Vec<PathBuf>>,
}

impl Context {
    /// `named` are the arguments that may be URLs.
    pub fn new(global: &Global, console: Console, named: &[PathBuf]) -> Result<Self> {
        let urls: Vec<_> = named
            .iter()
            .filter_map(
                |argument| if let Ok(Source::Url(url)) = Source::parse(argument) { Some(url) } else { None },
            )
            .collect();
        let http = Http::new(global.timeout, &global.headers, &urls)?;
        if http.has_unused_headers() {
            console.warn("--header is sent only to a URL on the command line, and there is none");
        }
        Ok(Self {
            console,
            workspace: Workspace::here()?,
            http,
            gits: RefCell::default(),
            has_read_stdin: Cell::default(),
            url_lists: RefCell::default(),
        })
    }

    /// A second reader would take the end of the input for an empty file.
    pub fn claim_stdin(&self) -> Result<()> {
        ensure!(
            !self.has_read_stdin.replace(true),
            "`-` is given twice, but standard input can be read only once"
        );
        Ok(())
    }

    pub fn with_git<T>(&self, folder: &Path, ask: impl FnOnce(&mut Git) -> Result<T>) -> Result<T> {
        match self.gits.borrow_mut().entry(folder.to_owned()) {
            Entry::Occupied(git) => ask(git.into_mut()),
            Entry::Vacant(slot) => ask(slot.insert(Git::open(folder)?)),
        }
    }

    /// With no repository or no git the answer is no.
    pub fn ask_git(&self, path: &Path, question: fn(&Git, &str) -> Result<bool>) -> bool {
        let workspace = self.workspace.of(path);
        let Some(inside) = workspace.repository_path(path) else { return false };
        workspace.is_repository()
            && self.with_git(&workspace.root, |git| question(git, &inside)).unwrap_or(false)
    }

    /// The file at `source`. A 404 is an empty file, and any other answer but the file is an error.
    pub fn load(&self, source: &Source) -> Result<Arc<Robots>> {
        let file = match source {
            Source::Path(_) => {
                self.workspace.read_named(&source.local_file().unwrap_or_default(), SIZE_LIMIT)?
            }
            Source::Stdin => {
                self.claim_stdin()?;
                File::new(
                    "stdin",
                    None,
                    read_limited(std::io::stdin().lock(), SIZE_LIMIT, 0)
                        .context("cannot read standard input")?,
                )
            }
            Source::Url(url) => {
                let live = &self.fetch_all([url])[url];
                if let Live::Missing { .. } = live {
                    self.console.warn(&format!("{} does not exist, which allows everything", shown(url)));
                }
                return live.baseline().cloned().map_err(|finding| anyhow!(finding.message));
            }
            Source::Git { revision, path: None } => {
                bail!("`git:{revision}` names no file\nhelp: write `git:{revision}:robots.txt`")
            }
            Source::Git { revision, path: Some(path) } => {
                let read =
                    |git: &mut Git| git.resolve(revision)?.map_or(Ok(None), |commit| git.read(&commit, path));
                let bytes = self.with_git(&self.workspace.current, read)?;
                file_at(revision, path, bytes.with_context(|| format!("`{revision}` has no file {path}\nhelp: the path counts from the repository's root, unless it starts with `./`"))?)
            }
        };
        let provenance =
            if matches!(source, Source::Git { .. }) { Provenance::Committed } else { Provenance::Local };
        Ok(Arc::new(Robots::new(file).with_provenance(provenance)))
    }

    /// For the commands that do not lint, whose answer on such a file would mislead.
    pub fn load_and_warn(&self, source: &Source) -> Result<Arc<Robots>> {
        let robots = self.load(source)?;
        if let Some(fault) = checks::lints::unfinished(robots.file()) {
            self.console.warn(&format!("{}: {}", robots.file().name, fault.message));
        }
        Ok(robots)
    }

    /// Fetches the hosts' files side by side.
    pub fn fetch_all<'a>(&self, urls: impl IntoIterator<Item = &'a Url>) -> HashMap<Url, Live> {
        let urls = Vec::from_iter(urls);
        let what = match urls[..] {
            [] => return HashMap::default(),
            [url] => shown(url),
            _ => format!("{} live files", urls.len()),
        };
        let _progress = self.console.progress(&format!("Fetching {what}"));
        fetch_all(&self.http, urls)
    }
}

/// Named as a user would type it.
pub fn file_at(revision: &str, path: &str, bytes: Vec<u8>) -> Arc<File> {
    let is_full_id = revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    File::new(format!("git:{}:{path}", if is_full_id { &revision[..12] } else { revision }), None, bytes)
}
