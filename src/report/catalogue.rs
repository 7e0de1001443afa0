//! The output of `crawlers`.

use serde_json::{Value, json};

use super::options::{BOLD, TextOptions};
use super::safe;
use super::table::table;
use crate::common::grouping;
use crate::common::words::{list, number};
use crate::preferences::SiteWide;
use crate::prover::access::Access;
use crate::robots::crawlers::{CATALOGUE, Crawler, PURPOSES, STAR};
use crate::site::traffic::Activity;

/// What a file lets one crawler fetch.
pub struct AccessRow<'a> {
    pub crawler: &'a Crawler,
    pub access: Access,
    pub group: Option<&'a str>,
    pub signals: Vec<SiteWide>,
}

pub fn text(options: TextOptions) -> String {
    let rows = CATALOGUE.iter().map(|facts| {
        let fallbacks = Some(facts.chain.join(", ")).filter(|chain| !chain.is_empty());
        [Some(facts.token), facts.operator, facts.purpose, facts.obeys, fallbacks.as_deref()]
            .map(|cell| cell.map(String::from))
    });
    table(&["Crawler", "Operator", "Purpose", "Obeys", "Falls back to"], rows, options)
}

pub fn json() -> String {
    super::json::document(&json!({ "version": super::json::VERSION, "crawlers": &*CATALOGUE }))
}

pub fn access_text(rows: &[AccessRow<'_>], options: TextOptions) -> String {
    if options.is_verbose { by_crawler(rows, options) } else { by_purpose(rows, options) }
}

/// What most crawlers of each purpose get, and then the others by name.
fn by_purpose(rows: &[AccessRow<'_>], options: TextOptions) -> String {
    const MOST_NAMED: usize = 12;
    let names =
        |alike: &[&AccessRow<'_>]| list(&Vec::from_iter(alike.iter().map(|row| row.crawler)), MOST_NAMED);
    let mut purposes = grouping::by_key(rows, |row| row.purpose());
    purposes.sort_by_key(|alike| {
        PURPOSES.iter().position(|known| *known == alike[0].purpose()).unwrap_or(usize::MAX)
    });
    let (mut cells, mut notes) = (Vec::new(), Vec::new());
    for all in purposes {
        let (purpose, count) = (all[0].purpose(), all.len());
        let mut kinds = grouping::by_key(all, |row| (row.access.name(), row.preferences()));
        kinds.sort_by_key(|alike| std::cmp::Reverse(alike.len()));
        let (usual, share) = (kinds[0][0], kinds[0].len());
        let crawlers =
            if share < count { format!("{} of {}", number(share), number(count)) } else { number(count) };
        let crawlers = (usual.crawler.token() != STAR).then_some(crawlers);
        cells.push([Some(purpose.into()), crawlers, Some(usual.access.name().into()), usual.preferences()]);
        for alike in &kinds[1..] {
            let told = match alike[0].preferences() {
                Some(preferences) => format!(", with {preferences}"),
                None if alike[0].access != Access::Nothing && usual.preferences().is_some() => {
                    ", with no preference".into()
                }
                None => String::new(),
            };
            notes.push(format!("{purpose}: {} may fetch {}{told}", names(alike), alike[0].access.name()));
        }
    }
    let mut heading = vec!["Purpose", "Crawlers", "May fetch"];
    heading.extend(cells.iter().any(|[.., preferences]| preferences.is_some()).then_some("Preferences"));
    let mut text = table(&heading, cells.into_iter(), options);
    if !notes.is_empty() {
        text += &format!("\n{}\n", options.paint(BOLD, "Exceptions"));
        text.extend(
            notes.iter().map(|note| format!("  {}\n", options.wrap(note, 4).replace('\n', "\n    "))),
        );
    }
    safe::log(text + "\n`--verbose` gives a row for each crawler, and says which may not obey.\n")
}

impl AccessRow<'_> {
    fn purpose(&self) -> &'static str {
        self.crawler.purpose().unwrap_or(if self.crawler.token() == STAR { "not named" } else { "other" })
    }

    fn preferences(&self) -> Option<String> {
        let values: Vec<String> = self.signals.iter().map(preference).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }
}

fn by_crawler(rows: &[AccessRow<'_>], options: TextOptions) -> String {
    let mut heading = vec!["Crawler", "Purpose", "May fetch", "Obeys", "Group"];
    if rows.iter().any(|row| !row.signals.is_empty()) {
        heading.push("Preferences");
    }
    let rows = rows.iter().map(|row @ AccessRow { crawler, access, group, .. }| {
        let obeys = crawler.facts().and_then(|facts| facts.obeys);
        [
            Some(crawler.token()),
            crawler.purpose(),
            Some(access.name()),
            obeys,
            *group,
            row.preferences().as_deref(),
        ]
        .map(|cell| cell.map(String::from))
    });
    table(&heading, rows, options)
}

fn preference(SiteWide { statement, has_exceptions }: &SiteWide) -> String {
    format!("{statement}{}", if *has_exceptions { " (with exceptions)" } else { "" })
}

pub fn access_json(rows: &[AccessRow<'_>], log: Option<&Activity>) -> String {
    let signal = |SiteWide { statement, has_exceptions }: &SiteWide| {
        let (label, value) = (statement.label.name(), statement.value.name());
        json!({ "label": label, "value": value, "has_exceptions": has_exceptions })
    };
    let row = |AccessRow { crawler, access, group, signals }: &AccessRow<'_>| {
        json!({
            "token": crawler.token(),
            "purpose": crawler.purpose(),
            "access": access.name(),
            "group": group,
            "signals": signals.iter().map(signal).collect::<Value>(),
        })
    };
    let mut document =
        json!({ "version": super::json::VERSION, "crawlers": rows.iter().map(row).collect::<Value>() });
    if let Some(log) = log {
        super::activity::add_json(log, &mut document);
    }
    super::json::document(&document)
}
