//! What the library is given.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::results::Error;
use crate::common::file::File;
use crate::common::words::code;
use crate::config::Config;
use crate::edit::{self, accept::AcceptRequest};
use crate::robots::{Provenance, Robots};
use crate::site::pages::{Document, Pages};
use crate::site::{Baselines, Evidence, Observer, Site, UrlFacts, Version};

/// A robots.txt, and what to hold it to.
#[derive(Clone, Debug)]
pub struct Input {
    pub(super) robots: Arc<File>,
    expectations: Option<Arc<File>>,
    deployed: Vec<Arc<File>>,
    base: Option<Arc<File>>,
    base_expectations: Option<Arc<File>>,
    known_urls: Vec<String>,
    pages: Vec<GivenPage>,
    lists: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, Debug)]
struct GivenPage {
    url: String,
    html: Vec<u8>,
}

pub(super) fn named(name: &str, text: impl Into<Vec<u8>>) -> Arc<File> {
    File::new(name, Some(name.to_owned()), text.into())
}

impl Input {
    /// The file to check.
    pub fn new(robots: impl Into<Vec<u8>>) -> Self {
        Self {
            robots: named("robots.txt", robots),
            expectations: None,
            deployed: Vec::new(),
            base: None,
            base_expectations: None,
            known_urls: Vec::new(),
            pages: Vec::new(),
            lists: BTreeMap::new(),
        }
    }

    /// The text of an expectations file. Nothing that it names is read or fetched.
    #[must_use]
    pub fn expectations(self, yaml: impl Into<Vec<u8>>) -> Self {
        Self { expectations: Some(named(crate::config::DEFAULT_NAME, yaml)), ..self }
    }

    /// Adds a deployed file. Changes against it must be declared.
    #[must_use]
    pub fn against(mut self, robots: impl Into<Vec<u8>>) -> Self {
        self.deployed.push(File::new("the live file", None, robots.into()));
        self
    }

    /// The file where the change starts, as with `--base`.
    #[must_use]
    pub fn base(self, robots: impl Into<Vec<u8>>) -> Self {
        Self { base: Some(File::new("the base", None, robots.into())), ..self }
    }

    /// The expectations where the change starts. Their `accept` entries declare nothing since then.
    #[must_use]
    pub fn base_expectations(self, yaml: impl Into<Vec<u8>>) -> Self {
        Self { base_expectations: Some(File::new("the base's expectations", None, yaml.into())), ..self }
    }

    /// Adds paths or URLs that the site is known to have.
    #[must_use]
    pub fn known_urls(mut self, urls: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.known_urls.extend(urls.into_iter().map(Into::into));
        self
    }

    /// Adds a page of the site, at a path or a URL, so that what it needs is checked. Nothing is fetched.
    ///
    /// ```
    /// let input = robotslint::Input::new("User-agent: *\nDisallow: /theme/\n")
    ///     .page("/", "<link rel=stylesheet href=theme/site.css>");
    /// assert_eq!(robotslint::check(&input)?.findings()[0].check, "assets-blocked");
    /// # Ok::<(), robotslint::Error>(())
    /// ```
    #[must_use]
    pub fn page(mut self, url: impl Into<String>, html: impl Into<Vec<u8>>) -> Self {
        self.pages.push(GivenPage { url: url.into(), html: html.into() });
        self
    }

    /// The text of a file that the expectations name as `list:PATH`.
    #[must_use]
    pub fn list(mut self, path: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        self.lists.insert(path.into(), text.into());
        self
    }

    pub(super) fn list_text(&self, path: &str) -> Result<Vec<u8>, String> {
        self.lists.get(path).cloned().ok_or_else(|| "its text was not given to `Input::list`".into())
    }

    pub(super) fn config(&self) -> Result<Config, Error> {
        Ok(self.read(self.expectations.as_ref())?.unwrap_or_default())
    }

    fn read(&self, file: Option<&Arc<File>>) -> Result<Option<Config>, Error> {
        file.map(|file| Config::read(file, &|path| self.list_text(path)))
            .transpose()
            .map_err(Error::invalid_expectations)
    }

    pub(super) fn evidence(&self, site: &Site<'_>) -> Result<Evidence, Error> {
        let (mut observer, mut pages) = (Observer::new(&site.config.live, &site.pairs), Pages::default());
        self.known_urls.iter().for_each(|url| observer.see(url, UrlFacts::default()));
        for GivenPage { url, html } in &self.pages {
            let unread = |why: &dyn std::fmt::Display| {
                Error::refused(format!("cannot read the page {}: {why}", code(url)))
            };
            let mut page = Document::from_html(url, html);
            if !page.has_location() {
                return Err(unread(&"that is no path or full URL"));
            }
            page.adopt();
            observer.see(url, UrlFacts { kind: page.kind(), is_listed: false, ..UrlFacts::default() });
            pages.add_page(page).map_err(|problem| unread(&problem))?;
        }
        observer.finish(pages).map_err(Error::refused)
    }

    pub(super) fn site<'a>(&self, config: &'a Config) -> Result<Site<'a>, Error> {
        let parse = |file: &Arc<File>| Arc::new(Robots::new(file.clone()));
        let base = Version {
            robots: self
                .base
                .clone()
                .map(|file| Arc::new(Robots::new(file).with_provenance(Provenance::Committed))),
            config: self.read(self.base_expectations.as_ref())?.map(Arc::new),
        };
        let baselines = Baselines {
            deployed: self.deployed.iter().map(parse).collect(),
            base,
            other_parents: Vec::new(),
        };
        Ok(Site::new(config, parse(&self.robots), baselines)?)
    }

    /// The expectations with `accept` entries for every undeclared change, as `robotslint accept` writes them.
    ///
    /// # Errors
    /// As [`check`](crate::check); and if a proof runs out of budget, or the YAML cannot be edited in its layout.
    pub fn accept(&self, reason: &str) -> Result<Vec<u8>, Error> {
        let config = self.config()?;
        let Site { robots, baselines, .. } = self.site(&config)?;
        let request = AcceptRequest { reason: Some(reason), ..Default::default() };
        let amended = edit::accept::accept(&config, &robots, &[baselines], &request)
            .map_err(Error::refused)?
            .config
            .and_then(|config| config.file);
        Ok(amended.or_else(|| self.expectations.clone()).map(|file| file.bytes.clone()).unwrap_or_default())
    }
}
