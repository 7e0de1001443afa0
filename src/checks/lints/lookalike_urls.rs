//! Plausible URLs that a pattern catches inside a word.

use std::sync::LazyLock;

use crate::robots::cuts_segment;

/// Split once, since every rule is looked up.
type Words = LazyLock<Vec<&'static str>>;

/// Words that sites name pages after, and that start or end with a word that rules name. The first that fits is shown.
static PAGE_WORDS: Words = LazyLock::new(|| {
    "\
    about accounting accountability administration advice apply articles author backups basketball \
    blueprint booking business cartoons catalogue checklist classics commentary contest corporate credit \
    development documentary editorial energy estate feedback formula framework goals history homeware \
    infographics inclusion install international latest library listings location logos mailing \
    membership monitor multimedia newsletter ordering outdoor painting payroll photography preview \
    printers products profiles publications ratings reporting research restaurant services shareholders \
    shopping signature staging stationery storefront temperature testimonials tracking wholesale \
    workshop"
        .split(' ')
        .collect()
});

/// Good enough for an example, but too rare as a page's name to warn of.
static OTHER_WORDS: Words = LazyLock::new(|| {
    "\
    archived binoculars blogging configurator cronut database demographics downloadable filtered helpful \
    imagery joined mediation modular pageant privateers systematic tagline toolshed tornado username \
    variety viewpoints"
        .split(' ')
        .collect()
});

/// Common names of query parameters.
static PARAMETERS: Words = LazyLock::new(|| {
    "\
    category design color lang product_id page per_page type size model format brand filter tags group \
    faq view item stock month menu nav tab topic ref max api geo area zip quiz sort_dir sort_order \
    barcode end_date keyword subcategory username"
        .split(' ')
        .collect()
});

/// The languages and countries that sites most often have a folder for.
const LOCALES: &str = "\
    ar at au be bg br ca ch cn cs da de el en es et fa fi fr gb he hi hr hu id in it ja jp ko kr lt lv \
    ms mx nb nl no nz pl pt ro ru sk sl sr sv th tr tw uk us vi zh";

/// URLs that `pattern` may catch inside a word or a parameter's name. The likeliest is first.
pub fn of(pattern: &str) -> Vec<String> {
    match LooseParameter::of(pattern) {
        Some(parameter) => Vec::from_iter(parameter.lookalike()),
        None => of_word(pattern),
    }
}

/// For one name at the root or after a language, such as `/admin` or `/de/cart`, the path of a common word
/// that starts with it.
pub fn common_word(pattern: &str) -> Option<String> {
    let (folder, name) = pattern.rsplit_once('/')?;
    let is_language = |folder: &str| {
        let (language, region) = folder.split_once(['-', '_']).unwrap_or((folder, ""));
        LOCALES.split(' ').any(|locale| locale.eq_ignore_ascii_case(language))
            && region.len() <= 4
            && !region.contains('/')
    };
    // Whoever blocks `/product` is likely to mean `/products` too.
    let ending = word_ending(&[&PAGE_WORDS], name).filter(|ending| ending.len() > 1)?;
    (folder.is_empty() || is_language(folder.trim_prefix('/'))).then(|| format!("{pattern}{ending}"))
}

/// The rest of a word that starts with `name`. `Cart` starts one, and `BA` does not.
fn word_ending(tables: &[&Words], name: &str) -> Option<&'static str> {
    let (initial, rest) = name.split_at(name.ceil_char_boundary(1));
    let name = initial.to_ascii_lowercase() + rest;
    rest_of(tables, |word| word.strip_prefix(&name))
}

fn of_word(pattern: &str) -> Vec<String> {
    let body = pattern.trim_end_matches(['*', '$']);
    let (before, literal) = body.split_at(body.rfind('*').map_or(0, |star| star + 1));
    let url = |start: &str, ending: &str| filled(&format!("{before}{start}{literal}{ending}"));
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let has_open_end = literal.ends_with(is_word) && !pattern.ends_with('$');
    let has_open_start = literal.starts_with(is_word);

    let mut urls = Vec::new();
    if has_open_end {
        let last = literal.rsplit('/').next().unwrap_or_default();
        urls.extend(word_ending(&[&PAGE_WORDS, &OTHER_WORDS], last).map(|ending| url("", ending)));
    }
    if has_open_start {
        let first = literal.split('/').next().unwrap_or_default();
        urls.extend(
            rest_of(&[&PAGE_WORDS, &OTHER_WORDS], |word| word.strip_suffix(first))
                .map(|start| url(start, "")),
        );
    }
    if has_open_end {
        urls.extend([url("", "-guide"), url("", "s")]);
    }
    if has_open_start {
        urls.push(url("my-", ""));
    }
    urls
}

/// What is left of the first longer word in `tables` from which `strip` can take a part.
fn rest_of(tables: &[&Words], strip: impl Fn(&'static str) -> Option<&'static str>) -> Option<&'static str> {
    tables.iter().flat_map(|table| table.iter().copied()).filter_map(strip).find(|rest| !rest.is_empty())
}

/// A URL for the text of a pattern.
fn filled(text: &str) -> String {
    let text = format!("/{}", text.trim_start_matches('*').trim_start_matches('/'));
    text.replace("/*.", "/example.").replace("*/", "example/").replace('*', "")
}

/// A pattern in which a star runs into a parameter's name, as in `/*n=`.
pub struct LooseParameter<'a> {
    /// The pattern up to that star.
    before: &'a str,
    name: &'a str,
    /// The pattern after the `=`.
    value: &'a str,
}

impl<'a> LooseParameter<'a> {
    pub fn of(pattern: &'a str) -> Option<Self> {
        let (head, value) = pattern.split_once('=')?;
        let (before, name) = head.rsplit_once('*')?;
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        is_name.then_some(Self { before, name, value })
    }

    /// A URL with a longer parameter that ends in this name, if one is likely.
    fn lookalike(&self) -> Option<String> {
        const SHORT: usize = 2;
        let Self { before, name, value } = self;
        let start = rest_of(&[&PARAMETERS], |longer| longer.strip_suffix(name));
        let start = start.or((name.len() <= SHORT).then_some("item_"))?;
        let query = if before.contains('?') { "" } else { "?" };
        let value = match value.trim_end_matches(['*', '$']) {
            "" if !value.starts_with('$') => "1",
            value => value,
        };
        Some(filled(&format!("{before}{query}{start}{name}={value}")))
    }

    /// Whether `url` has this name only as the end of a longer one.
    pub fn cuts_name_in(&self, url: &str) -> bool {
        cuts_segment(&format!("*{}=", self.name), url)
    }

    /// The patterns that match this name alone.
    pub fn narrower(&self) -> Vec<String> {
        let Self { before, name, value } = self;
        let later = format!("{before}*&{name}={value}");
        if before.ends_with(['?', '&']) {
            vec![format!("{before}{name}={value}"), later]
        } else if before.contains('?') {
            vec![later]
        } else {
            vec![format!("{before}*?{name}={value}"), later]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_lookalike_shows_a_word_that_is_cut() {
        for (pattern, url) in [
            ("/admin", "/administration"),
            ("/de/Cart", "/de/Cartoons"),
            ("/wp-json", "/wp-json-guide"),
            ("*/tor*", "/tornado"),
            ("/shop/*/tor", "/shop/example/tornado"),
            ("/*print/", "/blueprint/"),
            ("/*sale$", "/wholesale"),
            ("/*xyz/", "/my-xyz/"),
        ] {
            assert_eq!(of_word(pattern)[0], url);
        }
    }

    #[test]
    fn a_common_word_counts_only_at_the_root_or_after_a_language() {
        assert_eq!(common_word("/admin").as_deref(), Some("/administration"));
        assert_eq!(common_word("/en-GB/cart").as_deref(), Some("/en-GB/cartoons"));
        for pattern in ["/shop/cart", "/de/shop/cart", "/go/cart", "/cgi-bin", "/product", "/var"] {
            assert_eq!(common_word(pattern), None, "{pattern}");
        }
    }

    #[test]
    fn a_loose_parameter_has_a_lookalike_and_a_cure() {
        let loose = |pattern| LooseParameter::of(pattern).expect(pattern);
        assert_eq!(loose("/*n=").lookalike().as_deref(), Some("/?design=1"));
        assert_eq!(loose("/*n=").narrower(), ["/*?n=", "/*&n="]);
        assert_eq!(loose("/books?*q=*").lookalike().as_deref(), Some("/books?faq=1"));
        assert_eq!(loose("/books?*q=*").narrower(), ["/books?q=*", "/books?*&q=*"]);
        assert_eq!(loose("/*utm_source=").lookalike(), None);
        assert!(LooseParameter::of("/*?n=").is_none());
    }
}
