//! Each mistake in the expectations file is exit 2, at its line, with a way to mend it.

use crate::support::Sandbox;
use crate::{GUARDED, each};

#[track_caller]
fn refused(yaml: impl AsRef<[u8]>, line: usize, advice: &str) {
    let sandbox = Sandbox::with(&[("robots.txt", GUARDED)]);
    sandbox.write("robotslint.yaml", yaml);
    let run = sandbox.run("check --offline --format json").exits(2).says("help: ").says(advice);
    let first = &run.json()["findings"][0];
    assert_eq!((&first["rule"], &first["line"]), (&"invalid-config".into(), &line.into()), "{}", run.stderr);
}

#[test]
fn in_a_path() {
    let cases = [
        ("\n      - *.pdf", 4, "quote it"),
        ("\n      - /a?b=c: d", 4, "quote it"),
        ("[/a?b=1,2]", 3, "quote it"),
        ("[/{en,de}/x]", 3, "quote it"),
        ("[/a?b[]=1]", 3, "quote it"),
        ("\n      - /a\n        /b", 4, "dash"),
        ("\n      - /a\n        -/b", 4, "dash"),
        ("\n      - /a\n        \"/b\"", 4, "dash"),
        ("\n      -/a", 4, "a space after the dash"),
        ("/admin/,/cart/", 3, "write a list"),
        ("/a, /b", 3, "several paths"),
        ("[admin]", 3, "write `/admin`"),
        ("[www.example.com/a]", 3, "write `/a`"),
        ("[“/a”]", 3, "straight quotes"),
        ("[/a\u{200B}]", 3, "U+200B"),
        ("[/cafe\u{301}]", 3, "separate character"),
        ("[\"\"]", 3, "empty"),
        ("[[/a]]", 3, "not a list"),
        ("[]", 2, "asserts nothing"),
        ("[/a", 3, "unclosed"),
        ("!include paths.yaml", 3, "unsupported tag"),
        ("/a\n    must-allow: /a", 4, "both ways"),
        ("/a\n    must_block: /b", 4, "under the first"),
        ("/a\n    crawlers: GPTBot", 4, "put a dash before it"),
        ("/a\n    reason: See: the ticket", 4, "a colon and a space"),
        ("https://shop.example.com/a\nlive: https://example.com", 3, "add the host to `live`"),
    ];
    each(cases, |(paths, line, advice)| {
        refused(format!("expect:\n  - crawlers: all\n    must-block: {paths}\n"), line, advice)
    });
}

#[test]
fn in_the_crawlers() {
    let cases = [
        ("*", "quote it"),
        ("[Googlebot, *]", "quote it"),
        ("Googlebot, bingbot", "as a list"),
        ("Googlebot and bingbot", "as a list"),
        ("-Googlebot", "as a list"),
        ("“all”", "straight quotes"),
        ("Googlebot/2.1", "write a name"),
        ("ai-training", "`all:ai-training`"),
        ("all:ai-traning", "did you mean `all:ai-training`"),
        ("all: search", "a colon and a space"),
        ("[]", "names no crawlers"),
    ];
    each(cases, |(crawlers, advice)| {
        refused(format!("expect:\n  - crawlers: {crawlers}\n    must-block: /a\n"), 2, advice)
    });
}

#[test]
fn elsewhere() {
    const EXPECT: &str = "expect:\n  - crawlers: all\n    must-block: /admin/\n";
    const ACCEPT: &str = "accept:\n  - added: 'Disallow: /a'\n";
    let cases = [
        ("# nothing yet\n", 1, "robotslint init"),
        ("- /a\n", 1, "`key: value`"),
        ("expects: []\n", 1, "did you mean `expect`"),
        ("expect:\n  - user-agent: all\n", 2, "did you mean `crawlers`"),
        ("expect:\n  - crawlers: all\n    disallow: /a\n", 3, "did you mean `must-block`"),
        (&format!("{EXPECT}{ACCEPT}{EXPECT}"), 6, "put all its items under the first"),
        (&format!("{ACCEPT}{EXPECT}{ACCEPT}"), 6, "put all its items under the first"),
        (&format!("{EXPECT}---\n{ACCEPT}"), 5, "remove the `---`"),
        (&format!("```yaml\n{EXPECT}```\n"), 1, "backticks"),
        (&format!("<<<<<<< HEAD\n{EXPECT}=======\n>>>>>>> main\n"), 2, "merge conflict"),
        (&EXPECT.replace("    ", "\t"), 2, "not tabs"),
        (&EXPECT.replace(": ", ":\u{A0}"), 2, "no-break"),
        ("robots: a\nrobots: b\n", 2, "keep one"),
        ("robots: dist/robots.txt\n", 1, "build first"),
        ("\nurls: [dist/*.xml]\n", 2, "build first"),
        ("live: example.com\n", 1, "https://"),
        ("accept:\n  - removed: Disallow: /a\n", 2, "quote it"),
        ("accept:\n  - removed: /a\n", 2, "lines of robots.txt"),
        ("accept:\n  - reason: Meant.\n", 2, "needs `added` or `removed`"),
        ("rules:\n  asets-blocked: off\n", 2, "assets-blocked"),
        ("rules:\n  assets-blocked: never\n", 2, "`off`"),
        ("rules:\n  undecided: off\n", 2, "cannot be lowered"),
        ("ignore:\n  - rule: overbroad-prefix\n    line: 2\n", 3, "not its number"),
        ("ignore:\n  - line: 'Disallow: /a'\n", 2, "names no check"),
    ];
    each(cases, |(yaml, line, advice)| refused(yaml, line, advice));
    refused(b"\n# caf\xE9\n", 2, "save it as UTF-8");
}

#[test]
fn a_quoted_path_may_look_like_a_mistake() {
    let yaml =
        "expect:\n  - crawlers: all\n    must-block: ['/admin/a,/b', '{/admin/a, /admin/b}', /admin/a b]\n";
    Sandbox::with(&[("robots.txt", GUARDED), ("robotslint.yaml", yaml)]).run("check").exits(0);
}
