//! The Allow rules that open what pages need, and little else.

use std::collections::{BTreeMap, BTreeSet};

use crate::robots::crawlers::{Crawler, STAR};
use crate::robots::pattern;
use crate::robots::{Policy, Robots, Rule};

/// Up to this many URLs get a line each. More share patterns.
const MOST_EXACT: usize = 3;

/// With more lines than this, the rule itself is what is wrong.
const MOST_LINES: usize = 8;

/// The patterns to allow so that `rule`, which wins each of `urls` in `policy`, blocks none of them.
///
/// `None` if that takes too many, or leaves nothing of the rule. The cure is then to remove it.
pub fn narrowest_allows(policy: &Policy, rule: &Rule, urls: &[&str]) -> Option<Vec<String>> {
    let blocking = policy.pattern(rule);
    let openings: BTreeSet<Opening<'_>> = urls.iter().map(|url| Opening::of(url)).collect();
    let is_few = openings.len() <= MOST_EXACT;
    let (exact, others): (Vec<_>, Vec<_>) =
        openings.iter().partition(|opening| is_few && opening.is_lasting());
    let mut patterns: Vec<String> = exact.into_iter().map(Opening::pattern).collect();
    patterns.extend(shared(others));
    if patterns.len() > MOST_LINES || patterns.iter().any(|allow| covers(allow, blocking)) {
        return None;
    }
    let patterns: Vec<String> = patterns.into_iter().map(|allow| outrank(allow, blocking)).collect();

    // No other Disallow that matches these URLs is stronger than `rule`, so it is the only one to beat.
    let allows: String = patterns.iter().map(|allow| format!("Allow: {allow}\n")).collect();
    let cured = Robots::parse(format!("User-agent: *\nDisallow: {blocking}\n{allows}"))
        .policy(&Crawler::named(STAR).with_dialect(policy.dialect()));
    urls.iter().all(|url| cured.allows(url)).then_some(patterns)
}

/// One path, either bare or with any query. A query holds a version or a size, and changes too often to name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Opening<'a> {
    path: &'a str,
    /// `$` or `?`.
    end: char,
}

impl<'a> Opening<'a> {
    fn of(url: &'a str) -> Self {
        match url.split_once('?') {
            Some((path, _)) => Self { path, end: '?' },
            None => Self { path: url, end: '$' },
        }
    }

    fn pattern(&self) -> String {
        format!("{}{}", self.path, self.end)
    }

    /// Whether the next build will have this path too.
    fn is_lasting(&self) -> bool {
        let stem = self
            .path
            .rsplit_once('.')
            .filter(|_| self.ending().is_some())
            .map_or(self.path, |(stem, _)| stem);
        stem.split('/').all(is_lasting_name)
    }

    /// What ends the pattern for all files of its type, such as `.css$`.
    fn ending(&self) -> Option<String> {
        let (_, extension) = self.path.rsplit_once('.')?;
        let is_file_type = extension.starts_with(|first: char| first.is_ascii_alphabetic())
            && extension.chars().all(|character| character.is_ascii_alphanumeric());
        is_file_type.then(|| format!(".{extension}{}", self.end))
    }
}

/// Whether a name is one plain word. Any other may hold a content hash or a version.
fn is_lasting_name(name: &str) -> bool {
    const SHORTEST_HASH: usize = 7;
    let is_word = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_lowercase())
            && !(word.len() >= SHORTEST_HASH && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    // A hash of letters alone is told by its place, after a separator.
    let mut words = name.trim_start_matches(['_', '.']).split(['-', '_', '.']);
    words.next().is_some_and(is_word) && words.all(|word| is_word(word) && word.len() != 8)
}

/// One pattern for each file type, under the deepest lasting folder that holds all its files.
fn shared(openings: Vec<&Opening<'_>>) -> Vec<String> {
    let mut by_ending: BTreeMap<Option<String>, Vec<&Opening<'_>>> = BTreeMap::new();
    for opening in openings {
        by_ending.entry(opening.ending()).or_default().push(opening);
    }
    let mut patterns = Vec::new();
    for (ending, alike) in by_ending {
        let most_exact = if ending.is_some() { 1 } else { MOST_EXACT };
        if alike.len() <= most_exact && alike.iter().all(|opening| opening.is_lasting()) {
            patterns.extend(alike.iter().map(|opening| opening.pattern()));
        } else {
            patterns.push(
                common_folder(&alike).to_owned() + &ending.map_or_default(|ending| format!("*{ending}")),
            );
        }
    }
    patterns
}

fn common_folder<'a>(openings: &[&Opening<'a>]) -> &'a str {
    let (path, mut end) = (openings[0].path, 1);
    for name in path[1..].split_inclusive('/') {
        let folder = &path[..end + name.len()];
        if !name.strip_suffix('/').is_some_and(is_lasting_name)
            || !openings.iter().all(|opening| opening.path.starts_with(folder))
        {
            break;
        }
        end = folder.len();
    }
    &path[..end]
}

/// Whether `allow` matches every URL that `blocking` does.
fn covers(allow: &str, blocking: &str) -> bool {
    let globs = |pattern| {
        let mut globs = Vec::new();
        pattern::rule_globs(pattern, &mut String::new(), |glob| globs.push(glob.to_owned()));
        globs
    };
    globs(blocking).iter().all(|inner| globs(allow).iter().any(|outer| pattern::matches(outer, inner)))
}

/// The longer pattern wins, and stars add length. They go where they open nothing more, if there is such a place.
fn outrank(mut allow: String, blocking: &str) -> String {
    if allow.len() < blocking.len() {
        let at = allow.find('*').unwrap_or(allow.len() - usize::from(allow.ends_with('$')));
        allow.insert_str(at, &"*".repeat(blocking.len() + 1 - allow.len()));
    }
    allow
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cure(disallow: &str, urls: &str) -> Option<String> {
        let policy = Robots::parse(format!("User-agent: *\nDisallow: {disallow}\n"))
            .policy(&Crawler::named("Googlebot"));
        let urls: Vec<&str> = urls.split(' ').collect();
        assert!(!urls.iter().any(|url| policy.allows(url)));
        narrowest_allows(&policy, &policy.rules()[0], &urls).map(|patterns| patterns.join(" "))
    }

    #[test]
    fn a_cure_opens_little_more_than_is_needed() {
        let cases = [
            ("/theme/", "/theme/site.css /theme/app.js", "/theme/app.js$ /theme/site.css$"),
            ("/api/", "/api/og?t=1 /api/og?t=2 /api/og?t=3 /api/og?t=4", "/api/og?"),
            (
                "/t/",
                "/t/css/a.css /t/css/x/b.css /t/a.js?v=1 /t/b.js?v=2 /t/a.png",
                "/t/css/*.css$ /t/*.js? /t/a.png$",
            ),
            ("/api/", "/api/og/a /api/og/b /api/og/c/ /api/og/1.2", "/api/og/"),
            ("/*?*version=", "/a.js?version=1", "/a.js?*******"),
            (
                "/*/private-files/",
                "/a/private-files/1.js /a/private-files/2.js /b/private-files/3.js /b/private-files/4.js",
                "/*************.js$",
            ),
        ];
        for (disallow, urls, expected) in cases {
            assert_eq!(cure(disallow, urls).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_cure_names_no_hash_and_no_version() {
        for (url, expected) in [
            ("/b/site.8402523d.css", "/b/*.css$"),
            ("/b/index-BxKqWzPa.js", "/b/*.js$"),
            ("/b/index-qwertzui.js", "/b/*.js$"),
            ("/b/static/Xy3kQ/_manifest.js", "/b/static/*.js$"),
            ("/b/v1.2/app.js?v=3", "/b/*.js?"),
            ("/b/main-menu.css", "/b/main-menu.css$"),
        ] {
            assert_eq!(cure("/b/", url).as_deref(), Some(expected));
        }
    }

    #[test]
    fn there_is_none_that_only_undoes_the_rule() {
        assert_eq!(cure("/de/", "/de/ /de/a /de/b /de/c"), None);
        assert_eq!(cure("/*.js$", "/a/1.js /b/2.js /3.js /4.js"), None);
        assert_eq!(cure("/ads.txt$", "/ads.txt"), None);
        assert_eq!(cure("/t/", "/t/1.a /t/1.b /t/1.c /t/1.d /t/1.e /t/1.f /t/1.g /t/1.h /t/1.i"), None);
    }
}
