//! The output of `suggest`.

use serde_json::{Value, json};

use super::json::{VERSION, document};
use super::options::{BOLD, TextOptions};
use super::safe;
use crate::common::words::{count, list, number, percent, shell_word};
use crate::site::load::{KnownCost, LEAST_PERCENT, Suggestion};

const MOST_OTHER_BOTS: usize = 10;

pub struct Advice<'a> {
    pub suggestions: Vec<Suggestion>,
    /// All that crawlers sent or, for a crawl, the URLs that it found.
    pub requests: usize,
    pub is_from_crawl: bool,
    pub known_pages: usize,
    /// Each name with its requests, the busiest first.
    pub other_bots: Vec<(&'a str, usize)>,
    /// What gives `block` the same site, each word after a space.
    pub block_flags: String,
}

impl Advice<'_> {
    fn command(&self, suggestion: &Suggestion) -> String {
        let entries = suggestion.group.entries();
        let words: Vec<_> = entries.iter().map(|entry| shell_word(entry)).collect();
        format!("robotslint block {}{}", words.join(" "), self.block_flags)
    }
}

pub fn text(advice: &Advice<'_>, options: TextOptions) -> String {
    let whole = if advice.is_from_crawl {
        format!("the {} that the crawl found", count(advice.requests, "URL"))
    } else {
        format!("crawlers' {}", count(advice.requests, "request"))
    };
    let mut blocks = Vec::new();
    for suggestion in &advice.suggestions {
        let (requests, share) = (number(suggestion.requests), percent(suggestion.requests, advice.requests));
        blocks.push(format!(
            "{}\n  saves {requests} of {whole} ({share})\n  {}\n  {}",
            options.paint(BOLD, &suggestion.group),
            cost(suggestion.cost),
            advice.command(suggestion)
        ));
    }
    let closing = if advice.suggestions.is_empty() {
        format!(
            "Nothing to suggest: no folder or parameter that can be blocked takes {LEAST_PERCENT}% of {whole}."
        )
    } else {
        format!(
            "Suggestions overlap, so their savings do not add up. Costs rest on {}, and a rule may hit others; \
             a sitemap or an export of clicks in --urls shows more.",
            count(advice.known_pages, "known page")
        )
    };
    blocks.push(options.wrap(&closing, 0));
    if !advice.other_bots.is_empty() {
        let bot = |&(name, requests): &(&str, usize)| format!("{} ({})", safe::line(name), number(requests));
        let bots = list(&Vec::from_iter(advice.other_bots.iter().map(bot)), options.most(MOST_OTHER_BOTS));
        blocks.push(
            options.wrap(&format!("Bots that robotslint does not know, with their requests: {bots}."), 0),
        );
    }
    safe::log(blocks.join("\n\n") + "\n")
}

fn cost(cost: KnownCost) -> String {
    let mut hit = Vec::new();
    match (cost.pages, cost.clicks) {
        (0, _) => {}
        (pages, 0) => hit.push(count(pages, "known page")),
        (pages, clicks) => {
            hit.push(format!("{} with {}", count(pages, "known page"), count(clicks, "click")))
        }
    }
    if cost.noindex_pages > 0 {
        hit.push(format!("the noindex of {}", count(cost.noindex_pages, "page")));
    }
    if cost.has_files {
        hit.push("files that pages or crawlers may need".to_owned());
    }
    if hit.is_empty() {
        "has no cost that we know of".to_owned()
    } else {
        format!("blocks {}", list(&hit, hit.len()))
    }
}

pub fn json(advice: &Advice<'_>) -> String {
    let suggestion = |suggestion: &Suggestion| {
        json!({
            "entries": suggestion.group.entries(),
            "command": advice.command(suggestion),
            "requests": suggestion.requests,
            "known_pages": suggestion.cost.pages,
            "clicks": suggestion.cost.clicks,
            "noindex_pages": suggestion.cost.noindex_pages,
            "has_files": suggestion.cost.has_files,
        })
    };
    let bot = |(name, requests): &(&str, usize)| json!({ "name": name, "requests": requests });
    document(&json!({
        "version": VERSION,
        "source": if advice.is_from_crawl { "crawl" } else { "log" },
        "requests": advice.requests,
        "known_pages": advice.known_pages,
        "suggestions": advice.suggestions.iter().map(suggestion).collect::<Value>(),
        "other_bots": advice.other_bots.iter().map(bot).collect::<Value>(),
    }))
}
