//! The `block` command: an edit of robots.txt, and the expectation that declares it.

use std::sync::Arc;

use foldhash::HashSet;

use super::rewrite::{Goal, rewrite, selected};
use crate::checks::expectations;
use crate::common::file::File;
use crate::common::yaml::{Field, Item, List};
use crate::config::{self, Amendment, Config, ListReader, Selector};
use crate::edit::rewriting::urls::Demand;
use crate::finding::{Diagnostic, Level};
use crate::prover::Prover;
use crate::robots::crawlers::Crawler;
use crate::robots::{Robots, Verdict};
use crate::site::{Evidence, Site};

#[derive(Default)]
pub struct BlockRequest<'a> {
    /// As under `must-block`.
    pub paths: &'a [String],
    /// As under `crawlers`. Empty for `all`.
    pub crawlers: &'a [String],
    pub reason: Option<&'a str>,
    /// What a new expectations file starts with.
    pub heading: &'a str,
    pub lists: Option<ListReader<'a>>,
}

pub struct Blocked {
    pub robots: Arc<File>,
    /// The expectations with `item`, unless they said as much already.
    pub config: Option<Config>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub item: Item,
}

/// The error says why nothing can be written.
pub fn block(config: &Config, file: &Arc<File>, request: &BlockRequest<'_>) -> Result<Blocked, String> {
    let mut names =
        if request.crawlers.is_empty() { vec![Selector::All.to_string()] } else { request.crawlers.to_vec() };
    let read_list = |path: &str| request.lists.map_or_else(|| config.list_text(path), |read| read(path));
    // Read as a file of its own, the request gets the checks that any entry does.
    let yaml = format!("expect:\n{}", config::expect_item(&names, &[], request.paths).line("  "));
    let wanted = Config::read(&File::new("", None, yaml.into()), &read_list)
        .map_err(|mistakes| explained(&mistakes[0]))?;
    if let Some(fault) = expectations::faulty_entries(&wanted).iter().find(|fault| fault.level > Level::Note)
    {
        return Err(explained(fault));
    }

    let old = Arc::new(Robots::new(file.clone()));
    let site = Site::alone(&wanted, old.clone()).map_err(|error| error.to_string())?;
    let selectors = &wanted.sets[0].selectors;
    let paths: Vec<String> = wanted.entries.iter().flat_map(|entry| entry.alternatives.clone()).collect();
    let done = Demand::new(Verdict::Blocked, &paths, &[])
        .and_then(|demand| {
            rewrite(
                file,
                &selected(selectors, &site.scope, &old),
                &Goal::Verdict(demand.into()),
                &Prover::default(),
            )
        })
        .map_err(|refusal| refusal.to_string())?;
    refuse_new_failure(config, old, Arc::new(Robots::new(done.file.clone())))?;

    let is_unnamed = |follower: &&Crawler| {
        config::can_expect_of(follower)
            && !Selector::naming(follower, &site.robots).iter().any(|own| selectors.contains(own))
    };
    let followers: Vec<String> = done.followers.iter().filter(is_unnamed).map(Selector::spell).collect();
    names.extend_from_slice(&followers);
    let mut item = config::expect_item(&names, &[], request.paths);
    if let Some(reason) = request.reason {
        item = item.with("reason", Field::Text(reason.into()));
    }
    let is_expected = |path: &String| {
        config.entries.iter().any(|entry| {
            let own = &config.sets[entry.set].selectors;
            (&entry.text, entry.verdict, entry.except) == (path, Verdict::Blocked, None)
                && selectors.iter().all(|selector| own.binary_search(selector).is_ok())
        })
    };
    let is_new = !followers.is_empty() || !request.paths.iter().all(is_expected);
    let amendment = Amendment::adding(List::Expect, std::slice::from_ref(&item));
    let config = is_new.then(|| amendment.apply_with(config, request.heading, &read_list)).transpose()?;
    Ok(Blocked { robots: done.file, config, item })
}

fn explained(finding: &Diagnostic) -> String {
    let help = finding.cure.help.as_ref().map_or_default(|help| format!("\nhelp: {help}"));
    format!("{}{help}", finding.message)
}

/// The entries are taken as they stand, since a new must-block entry would override those that it overlaps.
fn refuse_new_failure(config: &Config, old: Arc<Robots>, new: Arc<Robots>) -> Result<(), String> {
    let failures = |robots: Arc<Robots>| {
        let site = Site::alone(config, robots).map_err(|error| error.to_string())?;
        Ok::<_, String>(expectations::failures(&site, &site.robots, &Evidence::default()))
    };
    // What stands in the way of a must-block entry can change as the file comes closer to it.
    let blocks: HashSet<_> =
        config.entries.iter().filter(|entry| entry.verdict.blocks()).map(|entry| &entry.span).collect();
    let cases = |failure: &Diagnostic| {
        let is_block = failure.entry.as_ref().is_some_and(|span| blocks.contains(span));
        let (entry, cause) = (failure.entry.clone(), failure.identity().cause.filter(|_| !is_block));
        failure.crawlers.tokens().into_iter().map(move |token| (entry.clone(), cause.clone(), token))
    };
    let known: HashSet<_> = failures(old)?.iter().flat_map(cases).collect();
    for failure in failures(new)?.iter().filter(|failure| failure.level == Level::Error) {
        let Some(span) = &failure.entry else { return Err(explained(failure)) };
        if cases(failure).any(|case| !known.contains(&case)) {
            return Err(format!(
                "{}:{} forbids it: with this edit, {}\nhelp: change that entry, or list these URLs under its `except`",
                config.name(),
                config.place(span).line().unwrap_or(1),
                failure.message
            ));
        }
    }
    Ok(())
}
