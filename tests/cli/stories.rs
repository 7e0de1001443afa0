//! One cause, one story, and a cure that ends it.

use crate::support::Sandbox;
use crate::{CART, CART_AND_GUIDES, OPEN};

fn annotations(site: &Sandbox, flags: &str) -> usize {
    let output = site.run(&format!("check --against old.txt --format github {flags}")).stdout;
    output.lines().filter(|line| line.starts_with("::error") || line.starts_with("::warning")).count()
}

/// The block that the text output offers for pasting.
fn offered(site: &Sandbox) -> String {
    let output = site.run("check --against old.txt").exits(1).stdout;
    output.split("\n\n").nth(1).unwrap().to_owned() + "\n"
}

#[test]
fn one_line_is_one_annotation_and_json_keeps_each_check() {
    let config = "expect: [{crawlers: all, must-allow: [/administration, /admin-guide]}]\n";
    let site = Sandbox::with(&[
        ("old.txt", OPEN),
        ("robots.txt", "User-agent: *\nDisallow: /admin\n"),
        ("robotslint.yaml", config),
    ]);
    assert_eq!((annotations(&site, ""), site.findings("check --against old.txt").len()), (1, 4));
    site.run("check --against old.txt").says("robotslint accept");
    site.run("check --unsafe-fixes").exits(0);
    site.run("accept --against old.txt --reason Meant").exits(0);
    site.run("check --against old.txt --fail-on warning").exits(0);
}

#[test]
fn a_crawler_that_changes_group_is_one_story() {
    let old = format!("{CART_AND_GUIDES}User-agent: Twitterbot\nDisallow:\n");
    assert_eq!(annotations(&Sandbox::with(&[("old.txt", &old), ("robots.txt", CART_AND_GUIDES)]), ""), 1);
}

#[test]
fn old_warnings_fold_unless_they_fail_the_run() {
    let old = "User-agent: *\nNoindex: /a/\n";
    let site = Sandbox::with(&[("old.txt", old), ("robots.txt", &format!("{old}Nofollow: /a/\n"))]);
    assert_eq!([annotations(&site, ""), annotations(&site, "--fail-on warning")], [1, 2]);
    site.run("check --against old.txt").says("Not shown: 1 warning").never_says("`Noindex`");
}

#[test]
fn the_yaml_fits_the_file_and_clears_the_pages_too() {
    for config in ["urls: pages.txt\n", "urls: pages.txt\nexpect:\n- crawlers: all\n  must-allow: [/]\n"] {
        let site = Sandbox::with(&[
            ("old.txt", CART),
            ("robots.txt", CART_AND_GUIDES),
            ("pages.txt", "/guides/a\n"),
            ("robotslint.yaml", config),
        ]);
        site.write("robotslint.yaml", format!("{config}{}", offered(&site)));
        site.run("check --against old.txt").exits(0);
    }
}

#[test]
fn a_star_that_meets_floating_rules_gets_one_cure() {
    let robots = "User-agent: *\nDisallow: /*cron.php\nDisallow: /*.sql$\n";
    let entry = "expect:\n  - crawlers: all\n    must-allow: [/shop/*]\n";
    let site = Sandbox::with(&[("old.txt", robots), ("robots.txt", robots), ("robotslint.yaml", entry)]);
    assert_eq!(annotations(&site, ""), 1);
    site.run("check").says("write `/shop/<path>`");
    site.write("robotslint.yaml", entry.replace('*', "<path>"));
    site.run("check").exits(0);

    site.write("robots.txt", format!("{robots}Disallow: /*print\n"));
    site.write("old.txt", site.read("robots.txt"));
    site.write("robotslint.yaml", entry);
    site.write("robotslint.yaml", format!("{entry}{}", offered(&site)));
    site.run("check").exits(0);
}

#[test]
fn a_failure_that_grows_is_not_put_down_to_the_base() {
    let config = "expect: [{crawlers: all, must-allow: [/docs/*]}]\n";
    let old = "User-agent: *\nDisallow: /docs/a\n";
    let site = Sandbox::with(&[
        ("old.txt", old),
        ("robots.txt", "User-agent: *\nDisallow: /docs/\n"),
        ("robotslint.yaml", config),
    ]);
    site.run("check --against old.txt")
        .says("the change makes this worse")
        .never_says("fails this entry too");
}

#[test]
fn the_summary_leads_with_the_consequence_and_the_sections() {
    let site = Sandbox::with(&[
        ("old.txt", CART),
        ("robots.txt", CART_AND_GUIDES),
        ("pages.txt", "/\n/guides/a\n/guides/b\n/shop/a\n"),
    ]);
    let page = site.run("check --against old.txt --urls pages.txt --format markdown").stdout;
    assert!(
        page.starts_with(
            "### ❌ For Googlebot, this blocks 2 of 4 known pages, such as `/guides/a`.\n\n| Section |"
        ),
        "{page}"
    );
    assert!(page.contains("| `/guides/` | 2 of 2 | - | ██████████ 100% |"), "{page}");
    let outputs = site.run("check --against old.txt --urls pages.txt --format github-output").stdout;
    assert_eq!(
        outputs,
        "errors=2\nwarnings=0\nnotes=0\nchanged=true\nblocked-pages=2\nblocked-clicks=\nsaved-requests=\n"
    );
}

#[test]
fn no_count_hides_a_search_engine_and_a_log_gets_80_columns() {
    let group: String = ["GPTBot", "ClaudeBot", "CCBot", "Bytespider", "AhrefsBot", "SeznamBot"]
        .map(|token| format!("User-agent: {token}\n"))
        .concat();
    let site = Sandbox::with(&[("old.txt", OPEN), ("robots.txt", &format!("{OPEN}{group}Disallow: /\n"))]);
    let run = site
        .run("check --against old.txt")
        .says("SeznamBot, GPTBot, 3 other AI training crawlers and AhrefsBot");
    assert!(run.stdout.lines().all(|line| line.chars().count() <= 80), "{}", run.stdout);
}

#[test]
fn a_page_that_two_rules_block_is_cured_by_removing_both() {
    let robots = "User-agent: *\nDisallow: /s/\nDisallow: /s/*\n";
    let site = Sandbox::with(&[("robots.txt", robots), ("urls.txt", "/s/a\n")]);
    site.run("check --urls urls.txt").says("remove `Disallow: /s/*` and `Disallow: /s/`");
}

#[test]
fn a_cure_mends_what_it_brings_to_light_on_another_line() {
    let robots = "User-agent: *\nDisallow: /a/\n\nUser-agent: msnbot\nCrawl-delay: 1\n\nUser-agent: bingbot\nCrawl-delay: 1\n";
    let report = Sandbox::with(&[("robots.txt", robots)]).json("check");
    let (finding, mut cured) = (&report["findings"][0], robots.to_owned());
    assert_eq!(finding["rule"], "group-drops-rules");
    for edit in finding["fix"]["edits"].as_array().unwrap().iter().rev() {
        let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
        cured.replace_range(start..end, edit["text"].as_str().unwrap());
    }
    let site = Sandbox::with(&[("robots.txt", &cured)]);
    site.run("check --fail-on warning").exits(0);
    site.run("test robots.txt --crawler bingbot /a/b").says("blocked");
}
