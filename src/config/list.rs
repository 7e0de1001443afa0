//! A file of crawlers' names, as in `crawlers: list:ai.json`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use foldhash::HashSet;
use serde_json::Value;

use crate::common::grouping;
use crate::common::words::{code, number};
use crate::robots::agent_tokens;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;

const MOST_NAMES: usize = 10_000;

/// Gives the text of a list by its path from the expectations file, or says why it cannot.
pub type ListReader<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

#[derive(Debug)]
pub struct NameList {
    pub text: Vec<u8>,
    /// The names that it stands for.
    pub members: Vec<String>,
    /// The names that would reach a crawler that is known, and not for AI training; and those that
    /// the list files under search.
    pub left_out: Vec<String>,
}

impl NameList {
    /// `text` is a JSON object keyed by name, or has one name a line.
    pub fn parse(text: Vec<u8>) -> Result<Self, String> {
        let content = str::from_utf8(&text).map_err(|_| "it is not UTF-8")?.trim_prefix('\u{FEFF}');
        let mut for_search = HashSet::default();
        let names: Vec<String> = if content.trim_start().starts_with(['{', '[']) {
            let object: BTreeMap<String, Value> =
                serde_json::from_str(content).map_err(|error| error.to_string())?;
            for_search.extend(
                object
                    .iter()
                    .filter(|(_, facts)| is_for_search(facts))
                    .flat_map(|(name, _)| token(name))
                    .map(str::to_ascii_lowercase),
            );
            object.into_keys().collect()
        } else {
            let lines = content.split(['\r', '\n']).filter_map(|line| line.split('#').next());
            lines.filter(|line| !line.trim().is_empty()).map(String::from).collect()
        };
        if !(1..=MOST_NAMES).contains(&names.len()) {
            return Err(format!(
                "it has {} names, and must have from 1 to {}",
                number(names.len()),
                number(MOST_NAMES)
            ));
        }
        let tokens: Vec<&str> = names.iter().map(|name| token(name)).collect::<Result<_, _>>()?;
        let spellings = grouping::by_key(tokens, |token| token.to_ascii_lowercase());
        // What the catalogue knows goes before what the list says.
        let is_said_to_search = |name: &str| {
            for_search.contains(&name.to_ascii_lowercase()) && Crawler::named(name).purpose().is_none()
        };
        let (left_out, members) = spellings
            .iter()
            .map(|alike| alike[0].to_owned())
            .partition(|name| is_spared(name) || is_said_to_search(name));
        Ok(Self { text, members, left_out })
    }
}

/// ai.robots.txt gives each name a `function`, which is free text but for a few classes.
fn is_for_search(facts: &Value) -> bool {
    facts["function"].as_str().is_some_and(|function| function.eq_ignore_ascii_case("AI Search Crawlers"))
}

/// `name` without its version. It will be written into robots.txt, so it must stay one value there.
fn token(name: &str) -> Result<&str, String> {
    let token = name.split('/').next().unwrap_or_default().trim();
    let is_plain = token.starts_with(|first: char| first.is_ascii_alphanumeric())
        && token.chars().all(|c| c.is_alphanumeric() || " ._-+!()'&@".contains(c));
    if is_plain { Ok(token) } else { Err(format!("{} is no crawler's name", code(name.trim()))) }
}

fn is_spared(name: &str) -> bool {
    static TOKENS: LazyLock<HashSet<(Dialect, Vec<u8>)>> = LazyLock::new(|| {
        let mut tokens = HashSet::default();
        for crawler in Crawler::catalogue().filter(|crawler| crawler.purpose() != Some("ai-training")) {
            tokens
                .extend(crawler.chain().map(|token| (crawler.dialect(), token.to_ascii_lowercase().into())));
        }
        tokens
    });
    Dialect::ALL.into_iter().any(|dialect| {
        agent_tokens(name.as_bytes(), dialect)
            .any(|token| TOKENS.contains(&(dialect, token.to_ascii_lowercase())))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_in_a_list_reaches_a_search_crawler() {
        let text = "\u{FEFF}# AI\r\nGPTBot\r\ngptbot\r\nNewBot/2.0 # new\r\n\r\nApplebot/1\r\nYandex\r\nGooglebot2\r\nbingbot AI\r\n";
        let list = NameList::parse(text.into()).unwrap();
        assert_eq!(list.members, ["GPTBot", "NewBot"]);
        assert_eq!(list.left_out, ["Applebot", "Yandex", "Googlebot2", "bingbot AI"]);
    }

    #[test]
    fn a_name_that_the_list_files_under_search_is_left_out_unless_it_is_known_for_training() {
        let text = r#"{"A": {"function": "AI Search Crawlers"}, "B": {"function": "AI research crawler"}, "C": null,
            "GPTBot": {"function": "AI Search Crawlers"}}"#;
        let list = NameList::parse(text.into()).unwrap();
        assert_eq!(list.members, ["B", "C", "GPTBot"]);
        assert_eq!(list.left_out, ["A"]);
    }

    #[test]
    fn what_is_no_list_of_names_is_refused() {
        for text in
            ["", "{}", "[\"A\"]", "{\"A\": 1", "*", "Disallow: /", "A, B", "{\"A\\nDisallow\": 1}", "<html>"]
        {
            assert!(NameList::parse(text.into()).is_err(), "{text}");
        }
    }
}
