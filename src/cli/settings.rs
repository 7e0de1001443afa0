//! The flags that choose sites and baselines, resolved once.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::args::{BaselineArgs, DEFAULT_TIMEOUT, Global, SiteArgs};
use super::io::{Excluded, Source};
use crate::common::words::shell_word;
use crate::report::safe;

/// Stands in a printed command for text that must not be shown.
const PLACEHOLDER: &str = "VALUE";

/// The default takes every site below the current folder.
#[derive(Clone, Default)]
pub struct Settings {
    pub sources: Vec<PathBuf>,
    pub config: ConfigChoice,
    pub excluded: Excluded,
    pub against: Vec<PathBuf>,
    pub base: Option<String>,
    pub is_offline: bool,
    /// Whether the index is read in place of the working copy.
    pub is_staged: bool,
    /// Whether a hosted site that is one of several is left unread.
    pub skips_hosted: bool,
    /// The quoted flags, as typed, that are the same for every site.
    shared_flags: String,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum ConfigChoice {
    #[default]
    Found,
    Named(PathBuf),
    None,
}

impl Settings {
    pub fn new(sources: &[PathBuf], sites: &SiteArgs) -> Result<Self> {
        let config = match &sites.config {
            Some(path) => ConfigChoice::Named(path.clone()),
            None if sites.no_config => ConfigChoice::None,
            None => ConfigChoice::Found,
        };
        Ok(Self {
            sources: sources.to_vec(),
            config,
            excluded: Excluded::new(&sites.exclude)?,
            shared_flags: sites.exclude.iter().map(|glob| flag("exclude", glob)).collect(),
            ..Self::default()
        })
    }

    pub fn with_baselines(self, args: &BaselineArgs, global: &Global) -> Result<Self> {
        let names_url = self.sources.iter().any(|source| matches!(Source::parse(source), Ok(Source::Url(_))));
        ensure!(!(args.offline && names_url), "a URL cannot be checked with --offline");

        let mut flags = self.shared_flags.clone();
        flags.extend(args.against.iter().map(|source| flag("against", source)));
        flags.extend(args.base.iter().map(|revision| flag("base", revision)));
        flags.extend(args.offline.then_some(" --offline"));
        if global.timeout != DEFAULT_TIMEOUT {
            flags += &flag("timeout", humantime::format_duration(global.timeout).to_string());
        }
        for (name, _secret) in global.headers.iter().filter_map(|header| header.split_once(':')) {
            flags += &flag("header", format!("{name}: {PLACEHOLDER}"));
        }
        Ok(Self {
            against: args.against.clone(),
            base: args.base.clone(),
            is_offline: args.offline,
            shared_flags: flags,
            ..self
        })
    }

    /// The index, offline and against HEAD.
    pub fn staged(self) -> Self {
        Self { is_staged: true, is_offline: true, base: Some("HEAD".into()), ..self }
    }

    pub fn named_config(&self) -> Option<&Path> {
        if let ConfigChoice::Named(path) = &self.config { Some(path) } else { None }
    }

    /// The words, each after a space, that give `accept` the sites and baselines of this run.
    pub fn flags(&self) -> String {
        self.flags_with(&self.sources, &self.config)
    }

    /// As [`Self::flags`], for one site. `stand_in` is what was checked in place of its `robots`.
    pub fn flags_for_site(&self, config: &Path, stand_in: Option<&PathBuf>) -> String {
        self.flags_with(stand_in, &ConfigChoice::Named(config.to_owned()))
    }

    fn flags_with<'a>(
        &self,
        sources: impl IntoIterator<Item = &'a PathBuf>,
        config: &ConfigChoice,
    ) -> String {
        let mut words = String::new();
        for source in sources {
            words += &format!(" {}{}", if looks_like_flag(source) { "./" } else { "" }, quoted(source));
        }
        match config {
            ConfigChoice::Found => {}
            ConfigChoice::Named(path) => words += &flag("config", path),
            ConfigChoice::None => words += " --no-config",
        }
        words + &self.shared_flags
    }
}

fn flag(name: &str, value: impl AsRef<Path>) -> String {
    format!(" --{name}{}{}", if looks_like_flag(value.as_ref()) { '=' } else { ' ' }, quoted(value.as_ref()))
}

fn looks_like_flag(word: &Path) -> bool {
    word.to_str().is_some_and(|text| text.starts_with('-') && text != "-")
}

/// `word` as a shell reads it back.
pub fn quoted(word: &Path) -> String {
    // A backtick would end the code span that the command is printed in.
    let can_show = |text: &&str| {
        let has_login =
            url::Url::parse(text).is_ok_and(|url| !url.username().is_empty() || url.password().is_some());
        !has_login && !text.contains(|c: char| c == '`' || c.is_control()) && safe::line(text) == **text
    };
    word.to_str().filter(can_show).map_or(PLACEHOLDER.into(), shell_word).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_quoted_unless_it_cannot_be_shown() {
        for (value, expected) in [
            ("origin/main~2", " --base origin/main~2"),
            ("HEAD^", " --base 'HEAD^'"),
            ("it's $(a)", r" --base 'it'\''s $(a)'"),
            ("~a", " --base '~a'"),
            ("-p", " --base=-p"),
            ("", " --base ''"),
            ("a\u{1B}[2J", " --base VALUE"),
            ("a`b", " --base VALUE"),
            ("https://me:secret@example.com", " --base VALUE"),
        ] {
            assert_eq!(flag("base", value), expected);
        }
    }
}
