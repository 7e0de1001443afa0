//! What pages are likely to load, for a site of which no page was read.

use super::LintContext;
use crate::common::grouping;
use crate::common::words::code;
use crate::config::Expectations;
use crate::finding::{Check, Diagnostic};
use crate::robots::Rule;
use crate::robots::crawlers::{Crawler, MAIN_SEARCH};

/// Usual paths of scripts, styles and icons, each with the words by which a rule singles it out.
const ASSETS: [(&str, &[&str]); 20] = [
    ("/_next/static/chunks/main.js", &["_next", ".js"]),
    ("/_nuxt/entry.js", &["_nuxt"]),
    ("/_astro/index.css", &["_astro", ".css"]),
    ("/_app/immutable/start.js", &["_app/"]),
    ("/assets/main.css", &["/assets"]),
    ("/assets/main.js", &["/assets"]),
    ("/assets/css/main.css", &["/assets"]),
    ("/assets/js/main.js", &["/assets"]),
    ("/_next/static/css/main.css", &["_next"]),
    ("/styles/main.css", &["/styles"]),
    ("/static/css/main.css", &["/static", "/css"]),
    ("/static/js/main.js", &["/static", "/js"]),
    ("/css/main.css", &["/css"]),
    ("/js/main.js", &["/js"]),
    ("/wp-content/themes/example/style.css", &["wp-"]),
    ("/wp-content/plugins/example/script.js", &["wp-"]),
    ("/wp-includes/js/jquery/jquery.min.js", &["wp-"]),
    ("/main.js", &[".js"]),
    ("/main.css", &[".css"]),
    ("/favicon.ico", &["favicon", ".ico"]),
];

/// Guesses at `assets-blocked` from the paths that sites tend to use.
pub fn usual_assets_blocked(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    let crawler = Crawler::named(MAIN_SEARCH[0]);
    if cx.is_closed_to(&crawler) {
        return Vec::new();
    }
    let (policy, expectations) =
        (cx.robots.policy(&crawler), Expectations::of(cx.site.config, &crawler, cx.robots));
    let blocked = ASSETS.iter().filter_map(|(path, words)| {
        let rule =
            policy.decide(path).filter(|rule| rule.verdict.blocks() && !expectations.must_block(path))?;
        words.iter().any(|word| policy.pattern(rule).contains(word)).then_some((rule, *path))
    });
    let finding = |alike: Vec<(&Rule, &str)>| {
        let (rule, path) = alike[0];
        let files = if path.ends_with(".ico") {
            "the icon that Google shows beside your pages"
        } else {
            "scripts or styles that Google needs to see your pages"
        };
        let message =
            format!("{} may block {files}; this is a guess from its path", code(cx.robots.spell(rule)));
        cx.effect(Check::AssetsBlocked, rule, &[&crawler], path, message).help(
            "if your pages load such files from there, remove the rule; to find out, pass the build folder or a page's URL to `--urls`",
        )
    };
    grouping::by_key(blocked, |(rule, _)| rule.id).into_iter().map(finding).collect()
}
