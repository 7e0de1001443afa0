//! Names that were probably meant for a crawler in the catalogue.

use super::{CATALOGUE, Crawler};
use crate::common::words;

/// Tokens that an operator once documented or that lists pass around, and what to write today.
const RETIRED: [(&str, Option<&str>); 10] = [
    ("anthropic-ai", Some("ClaudeBot")),
    ("Claude-Web", Some("Claude-User")),
    ("FacebookBot", Some("meta-externalagent")),
    ("Google-NotebookLM", Some("Google-GeminiNotebook")),
    ("AdsBot-Google-Mobile-Apps", Some("AdsBot-Google")),
    ("Google Favicon", Some("Googlebot-Image")),
    ("google-speakr", Some("Google-Read-Aloud")),
    ("msnbot", Some("bingbot")),
    ("cohere-ai", None),
    ("cohere-training-data-crawler", None),
];

/// A company or product written in place of its crawler.
const BRANDS: [(&str, &str); 8] = [
    ("Google", "Googlebot"),
    ("Bing", "bingbot"),
    ("Baidu", "Baiduspider"),
    ("ChatGPT", "GPTBot"),
    ("OpenAI", "GPTBot"),
    ("Claude", "ClaudeBot"),
    ("Anthropic", "ClaudeBot"),
    ("Perplexity", "PerplexityBot"),
];

/// Short names are a letter apart by chance: BingBot and PingBot, DotBot and HotBot.
const SHORTEST_WITH_TYPOS: usize = 9;

#[derive(Debug, PartialEq, Eq)]
pub enum NearMiss {
    Misspelt(&'static str),
    Retired(Option<&'static str>),
}

pub fn near_miss(name: &str) -> Option<NearMiss> {
    if Crawler::named(name).facts().is_some() {
        return None;
    }
    if let Some((_, successor)) = RETIRED.iter().find(|(token, _)| token.eq_ignore_ascii_case(name)) {
        return Some(NearMiss::Retired(*successor));
    }
    fn letters(token: &str) -> impl Iterator<Item = u8> {
        token.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
    }
    let initial = letters(name).next();
    let tokens =
        || CATALOGUE.iter().map(|facts| facts.token).filter(|token| letters(token).next() == initial);
    let brand = BRANDS.iter().find(|(brand, _)| brand.eq_ignore_ascii_case(name)).map(|(_, token)| *token);
    brand
        .or_else(|| tokens().find(|token| letters(token).eq(letters(name))))
        .or_else(|| {
            CATALOGUE
                .iter()
                .map(|facts| facts.token)
                .find(|token| token.len() == name.len() && has_letters_swapped(name, token))
        })
        .or_else(|| words::closest(name, tokens().filter(|token| token.len() >= SHORTEST_WITH_TYPOS), 1))
        .map(NearMiss::Misspelt)
}

/// Whether the two differ only in the order of two neighbouring letters, which is a slip at any length.
fn has_letters_swapped(name: &str, token: &str) -> bool {
    let (name, token) = (name.to_ascii_lowercase(), token.to_ascii_lowercase());
    strsim::hamming(&name, &token) == Ok(2) && strsim::osa_distance(&name, &token) == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_told_from_other_crawlers() {
        assert_eq!(near_miss("Google-Bot"), Some(NearMiss::Misspelt("Googlebot")));
        assert_eq!(near_miss("Googlebot-Images"), Some(NearMiss::Misspelt("Googlebot-Image")));
        assert_eq!(near_miss("GTPBot"), Some(NearMiss::Misspelt("GPTBot")));
        assert_eq!(near_miss("ibngbot"), Some(NearMiss::Misspelt("bingbot")));
        assert_eq!(near_miss("chatgpt"), Some(NearMiss::Misspelt("GPTBot")));
        assert_eq!(near_miss("anthropic-ai"), Some(NearMiss::Retired(Some("ClaudeBot"))));
        for other in ["googlebot", "Yandex", "coccocbot", "PingBot", "HotBot", "SomeNewBot"] {
            assert_eq!(near_miss(other), None, "{other}");
        }
    }
}
