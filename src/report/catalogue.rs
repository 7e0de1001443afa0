//! The output of `crawlers`.

use serde_json::{Value, json};

use super::options::{self, BOLD, TextOptions};
use super::safe;
use crate::preferences::SiteWide;
use crate::prover::access::Access;
use crate::robots::crawlers::{CATALOGUE, Crawler};
use crate::site::traffic::Activity;

/// What a file lets one crawler fetch.
pub struct AccessRow<'a> {
    pub crawler: &'a Crawler,
    pub access: Access,
    pub group: Option<&'a str>,
    pub signals: Vec<SiteWide>,
}

/// A cell with no value shows a dash. Cells past the last heading are left out.
pub(super) fn table<const N: usize>(
    heading: &[&str],
    rows: impl Iterator<Item = [Option<String>; N]>,
    options: TextOptions,
) -> String {
    let cells =
        rows.map(|row| row.map(|cell| safe::line(cell.as_deref().unwrap_or("-")).into_owned()).to_vec());
    let heading = heading.iter().map(ToString::to_string).collect();
    let rows: Vec<Vec<String>> = [heading].into_iter().chain(cells).collect();
    let lines = options::columns(&rows, 30).into_iter().enumerate();
    safe::log(lines.map(|(at, line)| if at == 0 { options.paint(BOLD, line) } else { line } + "\n").collect())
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
    let mut heading = vec!["Crawler", "Purpose", "May fetch", "Obeys", "Group"];
    if rows.iter().any(|row| !row.signals.is_empty()) {
        heading.push("Preferences");
    }
    let rows = rows.iter().map(|AccessRow { crawler, access, group, signals }| {
        let obeys = crawler.facts().and_then(|facts| facts.obeys);
        let preferences = signals.iter().map(preference).collect::<Vec<_>>().join(", ");
        let preferences = Some(preferences.as_str()).filter(|text| !text.is_empty());
        [Some(crawler.token()), crawler.purpose(), Some(access.name()), obeys, *group, preferences]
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
