//! From a whole User-Agent header to the crawler that it claims to be.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::logged_url::holds_address;
use crate::robots::crawlers::Crawler;

/// No real header is longer, and no real token.
const LONGEST_HEADER: usize = 1024;
const LONGEST_TOKEN: usize = 64;

/// Most browsers send these, so a robots.txt that names one does not make their users crawlers.
#[rustfmt::skip]
const BROWSER_WORDS: &[&str] = &[
    "mozilla", "compatible", "msie", "applewebkit", "khtml", "gecko", "chrome", "safari", "firefox", "edge", "edg",
    "opera", "version", "mobile", "windows", "macintosh", "linux", "android", "iphone", "ipad", "konqueror",
];

const BOT_WORDS: [&str; 7] = ["bot", "spider", "crawl", "scraper", "fetcher", "archiver", "indexer"];

/// A make of phone.
const NOT_A_BOT: &str = "cubot";

/// Who a header says that it is. Anyone can send any header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// A position in the list that [`UserAgents`] was made from.
    Crawler(usize),
    /// The name of a bot that is not in that list.
    OtherBot(Arc<str>),
    /// A browser, an app or a script.
    NoBot,
}

/// Finds crawlers' tokens in headers.
pub struct UserAgents<'a> {
    crawlers: &'a [Crawler],
    /// From a token in lower case to its position in `crawlers`.
    tokens: HashMap<String, usize>,
}

impl<'a> UserAgents<'a> {
    pub fn new(crawlers: &'a [Crawler]) -> Self {
        let mut tokens = HashMap::default();
        for (position, crawler) in crawlers.iter().enumerate() {
            let token = crawler.token().to_ascii_lowercase();
            if token.starts_with(|c: char| c.is_ascii_alphanumeric())
                && !BROWSER_WORDS.contains(&token.as_str())
            {
                tokens.entry(token).or_insert(position);
            }
        }
        Self { crawlers, tokens }
    }

    pub fn crawlers(&self) -> &'a [Crawler] {
        self.crawlers
    }

    /// The crawler with the longest token that stands in `header` as whole words, or else a bot's name.
    pub fn claim(&self, header: &str) -> Claim {
        let header = AgentString::new(header);
        match self.longest_token(&header) {
            Some(position) => Claim::Crawler(position),
            None => header.bot_name().map_or(Claim::NoBot, |name| Claim::OtherBot(name.into())),
        }
    }

    /// Whether a person may be behind `header`. A file can name any word, so its tokens are no proof of a bot.
    pub fn may_be_person(&self, header: &str, claim: &Claim) -> bool {
        match claim {
            Claim::Crawler(position) => {
                self.crawlers[*position].facts().is_none() && AgentString::new(header).bot_name().is_none()
            }
            Claim::OtherBot(_) => false,
            Claim::NoBot => true,
        }
    }

    fn longest_token(&self, header: &AgentString<'_>) -> Option<usize> {
        let (mut longest, mut found) = (0, None);
        for name in header.names() {
            let rest = &header.lower[name.start..];
            for length in longest + 1..=rest.len().min(LONGEST_TOKEN) {
                let ends_word = !rest.as_bytes().get(length).is_some_and(u8::is_ascii_alphanumeric);
                if ends_word
                    && let Some(&position) = rest.get(..length).and_then(|token| self.tokens.get(token))
                {
                    (longest, found) = (length, Some(position));
                }
            }
        }
        found
    }
}

/// Whether a word of a header is a URL or a mail address.
fn is_contact(word: &str) -> bool {
    word.contains("://") || word.contains('@') || word.trim_start_matches('+').starts_with("www.")
}

struct AgentString<'a> {
    text: &'a str,
    lower: String,
}

impl<'a> AgentString<'a> {
    fn new(text: &'a str) -> Self {
        let text = &text[..text.floor_char_boundary(LONGEST_HEADER)];
        Self { text, lower: text.to_ascii_lowercase() }
    }

    /// Where the names are that the sender gives itself: not those in a contact, nor the X of "like X".
    fn names(&self) -> Vec<Range<usize>> {
        let (mut names, mut start, mut is_comparison) = (Vec::new(), 0, false);
        for word in self.lower.split([' ', ';', ',', '(', ')']) {
            // A contact may be glued to a name, as in `Baiduspider+http://`.
            let contact = ["+http", "/http", ":http"].iter().filter_map(|glue| word.find(glue)).min();
            let own = &word[..contact.unwrap_or(word.len())];
            if !is_comparison && !is_contact(own) {
                let mut name_start = start;
                for name in own.as_bytes().split(|&byte| !is_in_name(byte)) {
                    if !name.is_empty() {
                        names.push(name_start..name_start + name.len());
                    }
                    name_start += name.len() + 1;
                }
            }
            is_comparison = matches!(word, "like" | "with");
            start += word.len() + 1;
        }
        names
    }

    /// The name of a bot: one that says so, or the first product of a sender that gives a contact.
    fn bot_name(&self) -> Option<&'a str> {
        let lower = |name: &Range<usize>| &self.lower[name.clone()];
        let mut names = self.names();
        names.retain(|name| {
            let name = lower(name);
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.len() <= LONGEST_TOKEN
                && !name.starts_with(NOT_A_BOT)
                && !holds_address(name)
        });

        let says_bot = names.iter().position(|name| BOT_WORDS.iter().any(|word| lower(name).contains(word)));
        let at = match says_bot {
            Some(at) if !is_generic(lower(&names[at])) => return Some(&self.text[names[at].clone()]),
            Some(at) => at,
            None => {
                let is_own =
                    |&at: &usize| names.get(at).is_some_and(|name| !BROWSER_WORDS.contains(&lower(name)));
                let declared = names.iter().position(|name| lower(name) == "compatible").map(|at| at + 1);
                let first = is_contact(&self.lower).then_some(0);
                declared.filter(is_own).or(first.filter(is_own))?
            }
        };
        Some(self.phrase(&names, at))
    }

    /// The name at `at` with the names that only a space parts from it, as in `Tiny Tiny RSS`.
    fn phrase(&self, names: &[Range<usize>], at: usize) -> &'a str {
        const MOST_EACH_WAY: usize = 2;
        let is_joined = |pair: &&[Range<usize>]| {
            &self.lower[pair[0].end..pair[1].start] == " "
                && !BROWSER_WORDS.contains(&&self.lower[pair[0].clone()])
        };
        let before = names[..=at].windows(2).rev().take(MOST_EACH_WAY).take_while(is_joined).count();
        let after = names[at..].windows(2).take(MOST_EACH_WAY).take_while(is_joined).count();
        &self.text[names[at - before].start..names[at + after].end]
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.')
}

fn is_generic(name: &str) -> bool {
    BOT_WORDS.contains(&name) || matches!(name, "crawler" | "robot")
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHROME: &str =
        "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0";

    fn claim(header: &str) -> String {
        let named = ["*", "Mozilla", "Google", "Hotjar", "Googlebot-Shiny"].map(Crawler::named);
        let crawlers: Vec<Crawler> = Crawler::catalogue().chain(named).collect();
        match UserAgents::new(&crawlers).claim(header) {
            Claim::Crawler(position) => crawlers[position].to_string(),
            Claim::OtherBot(name) => format!("other {name}"),
            Claim::NoBot => "none".into(),
        }
    }

    #[test]
    fn the_longest_token_wins() {
        assert_eq!(
            claim("Mozilla/5.0 (compatible; googlebot/2.1; +http://www.google.com/bot.html)"),
            "Googlebot"
        );
        assert_eq!(claim("Googlebot-Image/1.0"), "Googlebot-Image");
        assert_eq!(claim("Googlebot-Shiny/1.0"), "Googlebot-Shiny");
        assert_eq!(claim("Googlebot-Other/1.0"), "Googlebot");
        assert_eq!(claim("Sogou web spider/4.0(+http://example.com/)"), "Sogou web spider");
        assert_eq!(claim("Baiduspider+http://example.com/"), "Baiduspider");
        assert_eq!(claim(&format!("{CHROME} Hotjar")), "Hotjar");
    }

    #[test]
    fn a_mention_is_no_claim() {
        assert_eq!(claim("QuickBot (like TwitterBot)"), "other QuickBot");
        assert_eq!(claim("Reader/1.0 (+https://www.google.com/Googlebot)"), "other Reader");
        assert_eq!(claim("Fake-Googlebot"), "other Fake-Googlebot");
        assert_eq!(claim("Googlebots"), "other Googlebots");
    }

    #[test]
    fn other_bots_give_a_name_and_no_address() {
        assert_eq!(claim("Mozilla/5.0 (compatible; Zoomer/1.0; jo@example.com)"), "other Zoomer");
        assert_eq!(claim("Example Crawler 2.0"), "other Example Crawler");
        assert_eq!(claim("bot@example.com"), "none");
        assert_eq!(claim("bot-192.0.2.7"), "none");
    }

    #[test]
    fn browsers_are_no_bots() {
        for header in
            [CHROME, "Mozilla/4.0 (compatible; MSIE 6.0)", "Mozilla/5.0 (Linux; CUBOT_X30)", "-", "", "é"]
        {
            assert_eq!(claim(header), "none", "{header}");
        }
    }
}
