//! Messages, names and labels as markup.

use maud::{Html, html};

use crate::common::words::{list, shortened};
use crate::report::safe;
use crate::robots::crawlers::{Crawler, CrawlerList};

const LONGEST_LINE: usize = 300;

/// Chooses a colour. Words always say the same.
#[derive(Clone, Copy)]
pub enum Tone {
    Bad,
    Doubt,
    Good,
    Plain,
}

impl Tone {
    pub fn class(self) -> &'static str {
        match self {
            Self::Bad => "bad",
            Self::Doubt => "doubt",
            Self::Good => "good",
            Self::Plain => "plain",
        }
    }
}

pub fn badge(tone: Tone, label: &str) -> Html {
    html! { span.badge.(tone.class()) { (label) } }
}

/// A message, whose backticks mark code. An odd one is a user's, and marks nothing.
pub fn prose(message: &str) -> Html {
    let message = safe::line(message);
    html! {
        @if message.matches('`').count().is_multiple_of(2) {
            @for (at, piece) in message.split('`').enumerate() {
                @if at % 2 == 0 { (piece) } @else { code { (piece) } }
            }
        } @else { (message) }
    }
}

/// A line of a user's file. It is cut last, since a cut could part a password from the `@` that gives it away.
pub fn source_line(text: &str) -> String {
    shortened(&safe::line(&text.replace('\t', " ")), LONGEST_LINE).into_owned()
}

/// Names crawlers for a reader who does not know what `*` is.
pub fn crawlers(crawlers: &CrawlerList) -> String {
    if !crawlers.has_star() {
        return crawlers.to_string();
    }
    let engines = crawlers.iter().filter(|crawler| crawler.purpose() == Some("search"));
    let mut names: Vec<&str> = engines.take(2).map(Crawler::token).collect();
    if names.is_empty() {
        return "crawlers that have no rules of their own".into();
    }
    names.push("other crawlers");
    list(&names, names.len())
}
