//! Where a site is published, as its own pages and sitemaps tell.

#[cfg(feature = "cli")]
use std::cmp::Reverse;
use std::hash::BuildHasher;

#[cfg(feature = "cli")]
use foldhash::HashSet;
use url::Url;

#[cfg(feature = "cli")]
use crate::common::address::{origin_of, path_of};
use crate::robots::pattern::Dialect;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SiteAddress {
    pub origin: Option<Url>,
    /// Such as `/manual`. It is empty for a site at the root of its host.
    pub base_path: String,
}

impl SiteAddress {
    /// The address under which most of the `claimed` URLs are pages of a build, whose paths are `built`.
    ///
    /// The claims come from canonical links or a sitemap. `None` if no address explains most of them.
    #[cfg(feature = "cli")]
    pub fn infer<'a>(claimed: &[String], built: impl Iterator<Item = &'a str>) -> Option<Self> {
        const DEEPEST: usize = 8;
        let built: HashSet<u64> = built.map(page_key).collect();
        let explained = |prefix: &str| {
            let below = claimed.iter().filter_map(|url| url.strip_prefix(prefix));
            below
                .filter(|rest| rest.is_empty() || rest.starts_with('/') && built.contains(&page_key(rest)))
                .count()
        };
        let prefixes = claimed.iter().flat_map(|url| {
            let origin = origin_of(url).len();
            let slashes = url[origin..].match_indices('/').map(move |(at, _)| origin + at);
            slashes.take(DEEPEST).map(|end| &url[..end])
        });
        // `/en/` is no base path if the build has that folder too.
        let best = prefixes.max_by_key(|prefix| (explained(prefix), Reverse(prefix.len()), *prefix))?;
        let base_path = path_of(best).trim_end_matches('/');
        // One inner page may well name another version of itself.
        let is_home = |url: &String| page_key(url) == page_key(best);
        let is_borne_out = base_path.is_empty() || explained(best) > 1 || claimed.iter().any(is_home);
        (is_borne_out && explained(best) * 2 > claimed.len())
            .then(|| Self { origin: Url::parse(origin_of(best)).ok(), base_path: base_path.to_owned() })
    }
}

/// Equal for the URLs under which hosts serve one file: `/a`, `/a/`, `/a.html` and `/a/index.html`.
pub(super) fn page_key(url: &str) -> u64 {
    let path = Dialect::Rfc9309.path(url);
    let name = path.strip_suffix("/index.html").or(path.strip_suffix(".html")).unwrap_or(&path);
    foldhash::quality::FixedState::default().hash_one(name.trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_explains_most_of_what_the_site_claims() {
        let cases = [
            ("https://a.test/ https://a.test/b/", "/ /b.html", Some("https://a.test/ ")),
            ("https://a.test/x/y https://a.test/x/y/b/", "/ /b/", Some("https://a.test/ /x/y")),
            ("https://a.test/x/", "/", Some("https://a.test/ /x")),
            ("/x/ /x/b/", "/ /b/", Some("none /x")),
            ("https://a.test/en/ https://a.test/en/b/", "/ /b/ /en/ /en/b/", Some("https://a.test/ ")),
            ("https://a.test/ https://a.test/b https://z.test/post/1", "/ /b/ /c/", Some("https://a.test/ ")),
            ("https://a.test/home/ https://z.test/post/1", "/ /b/", None),
            ("https://a.test/v2/b", "/ /b.html", None),
            ("", "/", None),
        ];
        for (claimed, built, expected) in cases {
            let urls: Vec<String> = claimed.split_whitespace().map(String::from).collect();
            let shown = SiteAddress::infer(&urls, built.split(' ')).map(|address| {
                format!("{} {}", address.origin.as_ref().map_or("none", Url::as_str), address.base_path)
            });
            assert_eq!(shown.as_deref(), expected, "{claimed}");
        }
    }
}
