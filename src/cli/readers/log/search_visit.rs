//! Tells a click on a search result from other visits.

/// Each has a site in many countries, such as `google.co.uk`.
const WORLDWIDE: [&str; 3] = ["google", "yandex", "search.yahoo"];

const ENGINES: [&str; 14] = [
    "bing.com",
    "duckduckgo.com",
    "baidu.com",
    "ya.ru",
    "ecosia.org",
    "search.brave.com",
    "search.naver.com",
    "search.seznam.cz",
    "qwant.com",
    "startpage.com",
    "kagi.com",
    "sogou.com",
    "so.com",
    // Google's app on Android.
    "com.google.android.googlequicksearchbox",
];

/// Other hosts of an engine, such as `mail.google.com`, send visits that no crawler earned.
const SEARCH_SUBDOMAINS: [&str; 10] =
    ["www", "m", "r", "cn", "images", "image", "news", "encrypted", "html", "lite"];

/// An advert's click carries one of these, and does not depend on what search crawlers may fetch.
const PAID: [&str; 7] = ["gclid", "gbraid", "wbraid", "gad_source", "dclid", "msclkid", "yclid"];

/// Engines add these to a result's URL at the click, so the URL that they crawl lacks them.
const ADDED_AT_CLICK: [&str; 2] = ["srsltid", "ysclid"];

pub fn is_search_engine(referrer: &[u8]) -> bool {
    let host = referrer.split(|byte| matches!(byte, b'/' | b'?')).nth(2);
    host.is_some_and(|host| str::from_utf8(host).is_ok_and(is_search_host))
}

fn is_search_host(host: &str) -> bool {
    is_engine(host)
        || host.split_once('.').is_some_and(|(subdomain, parent)| {
            // Yahoo puts the country in front: `uk.search.yahoo.com`.
            (SEARCH_SUBDOMAINS.contains(&subdomain) || parent.starts_with("search.")) && is_engine(parent)
        })
}

fn is_engine(host: &str) -> bool {
    let is_country_or_com = |suffix: &str| {
        let country = suffix.strip_prefix("co.").or_else(|| suffix.strip_prefix("com.")).unwrap_or(suffix);
        suffix == "com" || country.len() == 2
    };
    ENGINES.contains(&host)
        || WORLDWIDE
            .iter()
            .filter_map(|name| host.strip_prefix(name)?.strip_prefix('.'))
            .any(is_country_or_com)
}

/// The URL that the search result stood for, or `None` if the click was paid for.
pub fn result_url(url: &str) -> Option<String> {
    let Some((path, query)) = url.split_once('?') else { return Some(url.to_owned()) };
    let is_among =
        |names: &[&str], parameter: &str| names.contains(&parameter.split('=').next().unwrap_or_default());
    if query.split('&').any(|parameter| is_among(&PAID, parameter)) {
        return None;
    }
    let kept: Vec<&str> =
        query.split('&').filter(|parameter| !is_among(&ADDED_AT_CLICK, parameter)).collect();
    Some(if kept.is_empty() { path.to_owned() } else { format!("{path}?{}", kept.join("&")) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_search_pages_count() {
        let engines = "https://www.google.com/ http://google.co.uk/url?q=a https://www.google.com.br \
            https://cn.bing.com/ https://uk.search.yahoo.com/ https://search.yahoo.co.jp/ https://yandex.ru/ \
            android-app://com.google.android.googlequicksearchbox/ https://m.search.naver.com/";
        let others = "- https://mail.google.com/ https://google.example.com/ https://notgoogle.com/ \
            https://example.com/www.google.com https://example.com?https://bing.com https://www.yahoo.com/ \
            android-app://com.google.android.gm/";
        for (referrers, expected) in [(engines, true), (others, false)] {
            for referrer in referrers.split(' ') {
                assert_eq!(is_search_engine(referrer.as_bytes()), expected, "{referrer}");
            }
        }
    }

    #[test]
    fn a_result_is_the_url_that_was_crawled() {
        assert_eq!(result_url("/a?srsltid=x").unwrap(), "/a");
        assert_eq!(result_url("/a?size=9&srsltid=x").unwrap(), "/a?size=9");
        assert_eq!(result_url("/a?size=9&gclid=x"), None);
    }
}
