//! Preferences as behaviour.

use crate::support::Sandbox;

fn stating(pairs: &str) -> String {
    let line = if pairs.is_empty() { String::new() } else { format!("Content-Signal: {pairs}\n") };
    format!("User-agent: *\n{line}Allow: /\n")
}

fn change(old: &str, new: &str) -> Sandbox {
    Sandbox::with(&[("old.txt", &stating(old)), ("robots.txt", &stating(new))])
}

#[test]
fn each_kind_of_change_has_its_level_and_accept_ends_it() {
    for (old, new, findings) in [
        ("ai-train=no", "ai-train=yes", &["undeclared-change:error@2"][..]),
        ("ai-train=no", "", &["undeclared-change:error@null"]),
        ("", "search=no", &["undeclared-change:error@2"]),
        ("", "ai-train=no", &["undeclared-change:warning@2"]),
        ("", "search=yes", &[]),
    ] {
        let site = change(old, new);
        assert_eq!(site.findings("check --against old.txt"), findings, "{old} to {new}");
        site.run("diff old.txt robots.txt").exits(1).says("Preferences");
        site.run("accept --against old.txt --reason Meant").exits(0);
        assert_eq!(site.findings("check --against old.txt"), [""; 0]);
    }
}

#[test]
fn a_declaration_covers_only_its_own_change() {
    let site = change("ai-train=no", "ai-train=yes, search=no");
    for config in [
        "expect: [{crawlers: all, signals: {ai-train: yes}}]\n",
        "accept: [{removed: 'Content-Signal: ai-train=no'}]\n",
    ] {
        site.write("robotslint.yaml", config);
        site.run("check --against old.txt --format concise")
            .exits(1)
            .says("`search` goes")
            .never_says("`ai-train` goes");
    }
}

#[test]
fn an_expectation_holds_everywhere_but_in_except_and_the_narrowest_counts() {
    let robots = format!(
        "{}Content-Signal: /blog/ ai-train=yes\nUser-agent: CCBot\nContent-Usage: train-ai=y\nAllow: /\n",
        stating("ai-train=no")
    );
    let site = Sandbox::with(&[
        ("robots.txt", &robots),
        ("robotslint.yaml", "expect:\n- crawlers: all\n  signals: {train-ai: no}\n"),
    ]);
    site.run("check").exits(1).says("/blog/").says("CCBot");
    site.write(
        "robotslint.yaml",
        site.read("robotslint.yaml") + "  except: [/blog/]\n- {crawlers: CCBot, signals: {ai-train: yes}}\n",
    );
    site.run("check").exits(0);
    site.write("robotslint.yaml", "expect: [{crawlers: all, signals: {ai-trian: no}}]\n");
    site.run("check").exits(2).says("did you mean `ai-train`?");
}

#[test]
fn test_and_diff_give_preferences_in_json() {
    let site = change("ai-train=no", "ai-train=yes");
    site.run("test old.txt /a").exits(0).says("states `ai-train=no` on line 2");
    assert_eq!(site.json("test old.txt /a")["results"][0]["signals"].to_string(), r#"{"ai-train":"no"}"#);
    let signal = site.json("diff old.txt robots.txt")["signals"][0].clone();
    assert_eq!([&signal["label"], &signal["old"], &signal["new"]], ["ai-train", "no", "yes"]);
}

#[test]
fn a_lost_licence_is_a_warning() {
    let site = change("", "");
    site.write("old.txt", format!("License: https://example.com/rsl.xml\n{}", stating("")));
    assert_eq!(site.findings("check --against old.txt"), ["undeclared-change:warning@null"]);
}

#[test]
fn unsafe_fixes_add_the_crawlers_that_a_set_has_gained() {
    let config = "expect: [{crawlers: 'all:ai-training', must-block: [/]}]\n";
    let site =
        Sandbox::with(&[("robots.txt", "User-agent: GPTBot\nDisallow: /"), ("robotslint.yaml", config)]);
    site.run("check").exits(1);
    site.run("check --unsafe-fixes").exits(0);
    assert!(site.read("robots.txt").starts_with("User-agent: GPTBot\nUser-agent: ClaudeBot\n"));
}
