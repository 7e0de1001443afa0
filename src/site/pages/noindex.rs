//! Robots meta tags and `X-Robots-Tag` headers that keep a page out of search.

use crate::robots::crawlers::{Crawler, MAIN_SEARCH};

/// The name that addresses every crawler.
const EVERYONE: &str = "robots";

/// Other names that engines answer to, besides the tokens of their crawlers.
const ENGINES: [&str; 2] = ["msnbot", "yandex"];

/// Directives that take a value after a colon, and so look like the name of a crawler.
#[cfg(feature = "cli")]
const WITH_VALUE: [&str; 4] = ["max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"];

/// Who is told not to index a page.
#[derive(Clone, Debug, Default)]
pub struct Noindex {
    /// In lower case.
    addressees: Vec<String>,
}

impl Noindex {
    pub fn is_empty(&self) -> bool {
        self.addressees.is_empty()
    }

    pub fn applies_to(&self, crawler: &Crawler) -> bool {
        // Unlike a group in robots.txt, a tag for Googlebot is not borrowed by other operators.
        let answers_to = |name: &str| {
            crawler.token().eq_ignore_ascii_case(name)
                || ENGINES.contains(&name) && crawler.chain().any(|token| token.eq_ignore_ascii_case(name))
        };
        self.addressees.iter().any(|name| name == EVERYONE || answers_to(name))
    }

    pub fn applies_to_main_search(&self) -> bool {
        !self.is_empty() && MAIN_SEARCH.iter().any(|token| self.applies_to(&Crawler::named(token)))
    }

    /// `name` and `content` are in lower case. Most meta tags address no crawler, and are not read further.
    pub fn read_tag(&mut self, name: &str, content: impl FnOnce() -> String) {
        if is_addressee(name) && content().split([',', ';']).any(is_noindex) {
            self.add(name);
        }
    }

    /// Reads `noindex`, or `googlebot: nofollow, noindex`, where a name holds until the next one.
    #[cfg(feature = "cli")]
    pub fn read_header(&mut self, value: &str) {
        let value = value.to_ascii_lowercase();
        let mut addressee = EVERYONE;
        for mut directive in value.split([',', ';']) {
            if let Some((name, rest)) = directive.trim().split_once(':')
                && !WITH_VALUE.contains(&name.trim())
                // The time of day in `unavailable_after` has colons too.
                && !name.ends_with(|last: char| last.is_ascii_digit())
            {
                (addressee, directive) = (name.trim(), rest);
            }
            if is_addressee(addressee) && is_noindex(directive) {
                self.add(addressee);
            }
        }
    }

    fn add(&mut self, name: &str) {
        if !self.addressees.iter().any(|known| known == name) {
            self.addressees.push(name.to_owned());
        }
    }
}

fn is_addressee(name: &str) -> bool {
    name == EVERYONE || ENGINES.contains(&name) || Crawler::named(name).purpose() == Some("search")
}

/// `max-image-preview: none` is not `none`.
fn is_noindex(directive: &str) -> bool {
    directive.trim() == "none" || directive.split_whitespace().any(|word| word == "noindex")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::site::pages::Document;

    fn told(noindex: &Noindex) -> Vec<&'static str> {
        let crawlers = ["Googlebot", "bingbot", "Applebot", "YandexBot"].into_iter();
        crawlers.filter(|token| noindex.applies_to(&Crawler::named(token))).collect()
    }

    const ALL: &[&str] = &["Googlebot", "bingbot", "Applebot", "YandexBot"];

    #[test]
    fn a_tag_speaks_to_the_crawlers_that_it_names() {
        let cases = [
            ("NAME=Robots content='NOINDEX,follow'", ALL),
            ("name=robots content=none", ALL),
            ("name=googlebot content=noindex", &["Googlebot"]),
            ("name=yandex content=noindex", &["YandexBot"]),
            ("name=googlebot-news content=noindex", &[]),
            ("name=robots content='max-image-preview: none'", &[]),
            ("name=description content=noindex", &[]),
        ];
        for (attributes, expected) in cases {
            let page = Document::from_html("/", format!("<meta {attributes}>").as_bytes());
            assert_eq!(told(&page.noindex), expected, "{attributes}");
        }
    }

    #[test]
    fn a_name_in_a_header_holds_until_the_next() {
        let cases = [
            ("NoIndex", ALL),
            ("max-snippet: 5, noindex", ALL),
            ("unavailable_after: Fri, 25 Jun 2027 15:00:00 GMT, noindex", ALL),
            ("googlebot: nofollow, bingbot: nofollow, noindex", &["bingbot"]),
            ("otherbot: noindex", &[]),
            ("max-image-preview: none", &[]),
        ];
        for (value, expected) in cases {
            let mut noindex = Noindex::default();
            noindex.read_header(value);
            assert_eq!(told(&noindex), expected, "{value}");
        }
    }
}
