//! The output of `crawlers`.

use serde_json::{Value, json};

use super::look::{self, BOLD, Look};
use super::safe;
use crate::analysis::access::Access;
use crate::crawlers::{CATALOGUE, Crawler};

/// What a file lets one crawler fetch.
pub struct Standing<'a> {
    pub crawler: &'a Crawler,
    pub access: Access,
    pub group: Option<&'a str>,
}

fn table(heading: [&str; 5], rows: impl Iterator<Item = [Option<String>; 5]>, look: Look) -> String {
    let cells =
        rows.map(|row| row.map(|cell| safe::line(cell.as_deref().unwrap_or("-")).into_owned()).to_vec());
    let rows: Vec<Vec<String>> = [heading.map(String::from).to_vec()].into_iter().chain(cells).collect();
    let lines = look::columns(&rows, 30).into_iter().enumerate();
    safe::log(lines.map(|(at, line)| if at == 0 { look.paint(BOLD, line) } else { line } + "\n").collect())
}

pub fn text(look: Look) -> String {
    let rows = CATALOGUE.iter().map(|facts| {
        let fallbacks = Some(facts.chain.join(", ")).filter(|chain| !chain.is_empty());
        [Some(facts.token), facts.operator, facts.purpose, facts.obeys, fallbacks.as_deref()]
            .map(|cell| cell.map(String::from))
    });
    table(["Crawler", "Operator", "Purpose", "Obeys", "Falls back to"], rows, look)
}

pub fn json() -> String {
    super::json::document(&json!({ "version": super::json::VERSION, "crawlers": &*CATALOGUE }))
}

pub fn standings_text(standings: &[Standing<'_>], look: Look) -> String {
    let rows = standings.iter().map(|&Standing { crawler, access, group }| {
        let obeys = crawler.facts().and_then(|facts| facts.obeys);
        [Some(crawler.token()), crawler.purpose(), Some(access.name()), obeys, group]
            .map(|cell| cell.map(String::from))
    });
    table(["Crawler", "Purpose", "May fetch", "Obeys", "Group"], rows, look)
}

pub fn standings_json(standings: &[Standing<'_>]) -> String {
    let row = |Standing { crawler, access, group }: &Standing<'_>| json!({ "token": crawler.token(), "purpose": crawler.purpose(), "access": access.name(), "group": group });
    super::json::document(
        &json!({ "version": super::json::VERSION, "crawlers": standings.iter().map(row).collect::<Value>() }),
    )
}
