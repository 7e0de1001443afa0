use crate::support::Sandbox;
use crate::{BLOCK_CART, CART, CART_AND_GUIDES};

fn site(rules: &str, expect: &str) -> Sandbox {
    Sandbox::with(&[
        ("robots.txt", &format!("User-agent: *\n{rules}\n")),
        ("robotslint.yaml", &format!("expect:\n{expect}")),
    ])
}

#[test]
fn a_failure_names_the_near_miss() {
    for (rule, entry, hint) in [
        ("Disallow: /Cart/", "/cart/", "differs in letter case"),
        ("Disallow: /cart/", "/cart", "differs by a final slash"),
        ("Disallow: /a%2Fb/", "/a/b/", "differs in percent-encoding"),
        ("Disallow: /cart/", "/de/cart/", "differs by a language prefix"),
        ("Disallow: /cart/\nUser-agent: Googlebot\nDisallow:", "/cart/", "not in a group that it reads"),
        ("Disallow: /other/", "/cart/", "add a group for Googlebot with"),
    ] {
        site(rule, &format!("  - {{crawlers: Googlebot, must-block: [{entry}]}}\n"))
            .run("")
            .exits(1)
            .says(hint);
    }
}

#[test]
fn the_exception_in_the_help_clears_the_failure() {
    let site = site(
        "Disallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php",
        "  - crawlers: all\n    must-block: [/wp-admin/]\n",
    );
    let help = site.json("check")["findings"][0]["yaml"].as_str().unwrap().replace("expect:\n", "");
    site.write("robotslint.yaml", site.read("robotslint.yaml") + &help);
    site.run("check").exits(0).says("no findings");
}

#[test]
fn an_exception_must_name_its_crawlers_at_least_as_specifically() {
    let both = |block, allow| {
        format!(
            "  - {{crawlers: {block}, must-block: [/a/]}}\n  - {{crawlers: {allow}, must-allow: [/a/b/*]}}\n"
        )
    };
    assert_eq!(site("Disallow: /a/\nAllow: /a/b/", &both("all", "all")).findings("check"), [""; 0]);
    assert_eq!(
        site("Disallow: /a/\nAllow: /a/b/", &both("Googlebot", "all")).findings("check"),
        ["expectation-failed:error@3"]
    );
    assert_eq!(
        site("Disallow: /a/", &both("Googlebot", "all:search")).findings("check"),
        ["expectation-failed:error@2"]
    );
}

#[test]
fn crawlers_that_share_a_cause_share_a_finding() {
    let site = site(
        "Disallow: /docs/",
        "  - crawlers: all:search\n    must-allow: [/docs/*]\n    reason: Docs bring visitors.\n",
    );
    assert_eq!(site.findings("check"), ["expectation-failed:error@2"]);
    assert!(site.json("check")["findings"][0]["crawlers"].as_array().unwrap().len() > 5);
    site.run("check").says("reason: Docs bring visitors.");
}

#[test]
fn levels_follow_rules_and_fail_on() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /admin\n")]);
    site.run("check").exits(0);
    site.run("check --fail-on warning").exits(1);
    for (level, code) in [("error", 1), ("off", 0)] {
        site.write("robotslint.yaml", format!("rules:\n  overbroad-prefix: {level}\n"));
        site.run("check --fail-on warning").exits(code);
    }
}

#[test]
fn shutting_out_an_ai_crawler_only_warns_and_a_rollback_can_pass() {
    let site = Sandbox::with(&[("old.txt", CART), ("robotslint.yaml", BLOCK_CART)]);
    site.write("robots.txt", format!("{CART}\nUser-agent: GPTBot\nDisallow: /\n"));
    assert_eq!(site.findings("check --against old.txt"), ["undeclared-change:warning@5"]);
    site.write("robots.txt", CART_AND_GUIDES);
    site.run("check --against old.txt").exits(1);
    site.run("check --against old.txt --allow-changes").exits(0).says("warning[undeclared-change]");
}

#[test]
fn the_help_for_a_change_never_cancels_a_must_allow_entry() {
    let site = site("Disallow: /*filter", "  - {crawlers: Googlebot, must-allow: [/products/*]}\n");
    site.write("old.txt", crate::OPEN);
    let document = site.json("check --against old.txt");
    let change = document["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["rule"] == "undeclared-change");
    assert!(change.unwrap()["yaml"].is_null());
    site.run("check --against old.txt").exits(1).says("expectation-failed");
}

#[test]
fn shutting_out_some_crawlers_takes_a_group_of_their_own() {
    let site = site("Disallow: /cart/", "  - {crawlers: all:ai-training, must-block: [/]}\n");
    let group = site.json("check")["findings"][0]["replacement"].as_str().unwrap().to_owned();
    site.run("check").says("add a group for GPTBot").never_says("User-agent: *");
    site.write("robots.txt", format!("{CART}\n{group}\n"));
    site.run("check").exits(0);
}

#[test]
fn a_rule_that_loses_a_tie_is_not_called_misread() {
    let site = site("Allow: /\nUser-agent: *\nDisallow: /", "  - {crawlers: Googlebot, must-block: [/]}\n");
    site.write("robotslint.yaml", site.read("robotslint.yaml") + "rules: {conflicting-rules: off}\n");
    site.run("check").exits(1).says("the Allow wins").never_says("not read as written");
}
