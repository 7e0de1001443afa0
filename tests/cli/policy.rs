//! A policy for AI crawlers, from its entries to a file that meets them.

use crate::support::Sandbox;

const POLICY: &str = "expect:
  - {crawlers: 'all:ai-training', must-block: [/]}
  - {crawlers: ['all:ai-search', 'all:social'], same-as: Googlebot}
  - {crawlers: all, signals: {ai-train: no}}
";

#[test]
fn one_run_of_the_fixes_meets_it_and_declares_all_that_it_changes() {
    for robots in [
        "User-agent: *\nDisallow: /admin/\n",
        "User-agent: Googlebot\nDisallow: /admin/\n\nUser-agent: *\nDisallow: /\n\nUser-agent: bingbot\nDisallow: /admin/\n",
    ] {
        let site = Sandbox::repository(&[("robots.txt", robots)]);
        site.write("robotslint.yaml", POLICY);
        site.run("check --unsafe-fixes --only expectation-failed").exits(0);
        site.run("check --base HEAD").exits(0).never_says("undeclared-change");
    }
}

#[test]
fn entries_that_contradict_each_other_are_named() {
    let ban = "  - {crawlers: OAI-SearchBot, must-block: [/]}\n";
    let config = format!("expect:\n  - {{crawlers: OAI-SearchBot, same-as: Googlebot}}\n{ban}");
    for (robots, other) in [
        ("User-agent: OAI-SearchBot\nDisallow: /\n", "robotslint.yaml:3"),
        ("User-agent: *\nDisallow: /a/\n", "robotslint.yaml:2"),
    ] {
        let site = Sandbox::with(&[("robots.txt", robots), ("robotslint.yaml", &config)]);
        site.run("check").exits(1).says(&format!("would break the one at {other}"));
    }
}
