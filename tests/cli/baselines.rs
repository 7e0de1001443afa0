use crate::support::Sandbox;
use crate::support::server::{Server, response};
use crate::{BLOCK_CART, CART, CART_AND_GUIDES, OPEN};

#[test]
fn a_revision_is_a_baseline_from_any_folder() {
    let site = Sandbox::repository(&[("public/robots.txt", CART)]);
    site.run("check --base HEAD").exits(0).says("Proved").says("against git:HEAD:public/robots.txt");
    site.write("public/robots.txt", CART_AND_GUIDES);
    for flags in ["--base main", "--against git:HEAD", "--against git:HEAD:public/robots.txt"] {
        assert_eq!(site.findings(&format!("check {flags}")), ["undeclared-change:error@3"], "{flags}");
    }
    let mut below = site.command(crate::support::BINARY);
    crate::support::Run::of(below.current_dir(site.path("public")).args(["--base", "HEAD"]), b"").exits(1);
}

#[test]
fn a_move_is_followed() {
    let filler = "# Enough text for git to see that this is the same file.\n".repeat(5);
    let site = Sandbox::repository(&[("robots.txt", &format!("{CART}{filler}"))]);
    site.git(&["rm", "robots.txt"]);
    site.write("public/robots.txt", format!("{CART_AND_GUIDES}{filler}"));
    site.git(&["add", "--all"]);
    site.run("check --base HEAD").exits(1).says("against git:HEAD:robots.txt");
}

#[test]
fn pointing_at_another_file_is_a_change() {
    let site = Sandbox::repository(&[
        ("a.txt", CART),
        ("b.txt", CART_AND_GUIDES),
        ("robotslint.yaml", "robots: a.txt\n"),
    ]);
    site.write("robotslint.yaml", "robots: b.txt\n");
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3"]);
}

#[test]
fn a_new_file_has_no_diff_and_an_unknown_revision_is_an_error() {
    let site = Sandbox::with(&[("robots.txt", CART)]);
    site.run("check --base HEAD").exits(2).says("git failed");
    site.git(&["init"]);
    site.run("check --base HEAD").exits(0).says("is new").says("against no baseline");
    site.run("check --base origin/main").exits(2).says("shallow clone");
}

#[test]
fn a_template_is_no_baseline_for_its_output() {
    let site = Sandbox::repository(&[
        ("robots.txt", "User-agent: *\n{% if x %}\n"),
        ("robotslint.yaml", BLOCK_CART),
    ]);
    site.write("dist/robots.txt", CART_AND_GUIDES);
    site.run("check dist/robots.txt --config robotslint.yaml --base HEAD")
        .exits(1)
        .says("is a template")
        .says("no-baseline");
}

#[test]
fn what_live_and_the_base_already_disagree_on_is_drift() {
    let live = Server::serving(CART_AND_GUIDES);
    let site = Sandbox::repository(&[
        ("robots.txt", CART),
        ("robotslint.yaml", &format!("live: {}\n{BLOCK_CART}", live.origin)),
    ]);
    assert_eq!(site.findings("check --base HEAD"), ["live-drift:warning@null"]);
    assert_eq!(site.findings("check"), ["undeclared-change:error@null"]);
    site.write("robots.txt", format!("{CART}Disallow: /new/\n"));
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3", "live-drift:warning@null"]);
}

#[test]
fn every_live_host_is_compared_and_offline_says_what_it_skips() {
    let (same, missing) = (Server::serving(CART_AND_GUIDES), Server::answering(response(404, &[], "")));
    let config = format!("live: [{}, {}]\n{BLOCK_CART}", same.origin, missing.origin);
    let site = Sandbox::with(&[("robots.txt", CART_AND_GUIDES), ("robotslint.yaml", &config)]);
    site.run("check --offline").exits(0).says(&format!("offline, so {}/robots.txt and", same.origin));
    assert!(same.requests().is_empty());
    site.run("check")
        .exits(1)
        .says("blocks everything under `/guides/`")
        .says("does not exist, so everything was allowed");
}

#[test]
fn the_base_still_gates_when_live_cannot_be_read() {
    let live = Server::answering(response(403, &[], ""));
    let site = Sandbox::repository(&[
        ("robots.txt", OPEN),
        ("robotslint.yaml", &format!("live: {}\n", live.origin)),
    ]);
    site.write("robots.txt", CART);
    assert_eq!(
        site.findings("check --base HEAD"),
        ["live-unreachable:error@null", "undeclared-change:error@2"]
    );
}

#[test]
fn a_cloudflare_section_is_no_change_against_live_or_the_base() {
    let section = "# BEGIN Cloudflare Managed content\nUser-agent: GPTBot\nDisallow: /\n# END Cloudflare Managed Content\n";
    let live = Server::serving(&format!("{section}{CART}"));
    let site = Sandbox::repository(&[
        ("robots.txt", CART),
        ("robotslint.yaml", &format!("live: {}\n{BLOCK_CART}", live.origin)),
    ]);
    for command in ["check", "check --base HEAD", "verify", &format!("diff {} robots.txt", live.origin)] {
        site.run(command).exits(0).says("Proved").says("Cloudflare section in front");
    }
    let blank = Sandbox::with(&[]);
    blank.run(&format!("init {}", live.origin)).exits(0);
    assert!(!blank.read("robotslint.yaml").contains("GPTBot"));
}

#[test]
fn a_cloudflare_section_that_closes_the_site_fails() {
    let section = "# BEGIN Cloudflare Managed content\nUser-agent: Googlebot\nDisallow: /\n# END Cloudflare Managed Content\n";
    let live = Server::serving(&format!("{section}{CART}"));
    let site =
        Sandbox::with(&[("robots.txt", CART), ("robotslint.yaml", &format!("live: {}\n", live.origin))]);
    for command in ["check", "verify"] {
        assert_eq!(site.findings(command), ["site-blocked:error@3"]);
    }
}

#[test]
fn standard_input_is_read_once() {
    let site = Sandbox::with(&[("robots.txt", CART)]);
    site.run_with(&["check", "--against", "-"], OPEN.as_bytes()).exits(1).says("against stdin");
    site.run_with(&["diff", "-", "-"], CART.as_bytes()).exits(2).says("only once");
}

#[test]
fn a_moved_site_is_a_warning_and_a_deleted_one_fails() {
    let site = Sandbox::repository(&[("a/robots.txt", CART), ("b/robots.txt", CART_AND_GUIDES)]);
    site.git(&["mv", "b", "c"]);
    assert_eq!(site.findings("check --base HEAD"), ["misplaced-file:warning@null"]);
    site.git(&["rm", "a/robots.txt"]);
    site.run("check --base HEAD").exits(1).says("a/robots.txt is deleted");
}

#[test]
fn reopening_a_site_does_not_excuse_lifting_another_crawlers_ban() {
    let site = Sandbox::with(&[
        ("old.txt", "User-agent: *\nDisallow: /\nUser-agent: GPTBot\nDisallow: /\n"),
        ("robots.txt", OPEN),
        ("robotslint.yaml", "expect: [{crawlers: Googlebot, must-allow: [/]}]\n"),
    ]);
    let findings = site.json("check --against old.txt")["findings"].clone();
    assert_eq!(
        (findings.as_array().unwrap().len(), findings[0]["crawlers"].to_string()),
        (1, r#"["GPTBot"]"#.into())
    );
}

#[test]
fn a_section_that_is_committed_is_the_sites_own() {
    let with_section = format!(
        "# BEGIN Cloudflare Managed content\nUser-agent: GPTBot\nDisallow: /\n# END Cloudflare Managed Content\n{CART}"
    );
    let site = Sandbox::repository(&[("robots.txt", &with_section), ("plain.txt", CART)]);
    site.run(&format!("diff plain.txt {}", Server::serving(&with_section).origin)).exits(0);
    site.run("diff plain.txt robots.txt").exits(1);
    site.write("robots.txt", CART);
    site.run("check --base HEAD").exits(1);
}

#[test]
fn text_that_only_starts_like_a_directive_is_no_baseline() {
    let live = Server::serving("Allowed hosts: example.com\n");
    assert_eq!(
        Sandbox::with(&[("robots.txt", OPEN)]).findings(&format!("--against {}", live.origin)),
        ["live-unreachable:error@null"]
    );
}

#[test]
fn a_file_in_a_submodule_is_compared_with_the_pinned_commit() {
    let theme = Sandbox::repository(&[("static/robots.txt", CART)]);
    let site = Sandbox::repository(&[("robotslint.yaml", "robots: theme/static/robots.txt\n")]);
    site.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        theme.path("").to_str().unwrap(),
        "theme",
    ]);
    site.run("check --base HEAD").exits(1).says("blocks everything under `/cart/`");
    site.commit();
    site.write("theme/static/robots.txt", CART_AND_GUIDES);
    site.git(&["-C", "theme", "commit", "--all", "--message=step"]);
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3"]);
}

#[test]
fn a_hooks_variables_do_not_mislead_git() {
    let site = Sandbox::repository(&[("public/robots.txt", CART)]);
    site.write("public/robots.txt", CART_AND_GUIDES);
    let mut hook = site.command(crate::support::BINARY);
    hook.args(["check", "public", "--base", "HEAD"])
        .env("GIT_INDEX_FILE", ".git/index")
        .env("GIT_DIR", ".git");
    crate::support::Run::of(&mut hook, b"").exits(1).says("undeclared-change");
}

/// On the branch `mine`, which lacks the rule that `main` has since gained.
fn behind_main() -> Sandbox {
    let site = Sandbox::repository(&[("robots.txt", CART)]);
    site.git(&["branch", "mine"]);
    site.write("robots.txt", CART_AND_GUIDES);
    site.commit();
    site.git(&["checkout", "mine"]);
    site
}

#[test]
fn a_branch_is_judged_from_where_it_parted() {
    let site = behind_main();
    site.run("check --base main").exits(0);
    site.run("check --against git:main").exits(1);
    site.write("robots.txt", format!("{CART}Disallow: /tmp/\n"));
    site.run("accept --base main --reason Scratch").exits(0);
    let yaml = site.read("robotslint.yaml");
    assert!(yaml.contains("/tmp/") && !yaml.contains("/guides/"), "{yaml}");
}

#[test]
fn what_a_merge_brings_is_not_the_authors_change() {
    let site = behind_main();
    site.git(&["merge", "--no-commit", "--no-ff", "main"]);
    for flags in ["--base main", ""] {
        site.run(&format!("accept {flags} --reason Mine")).exits(0).says("Nothing to accept");
    }
}

#[test]
fn with_no_merge_base_the_revision_itself_is_the_base() {
    let site = behind_main();
    site.git(&["checkout", "--orphan", "apart"]);
    site.git(&["commit", "--message=apart"]);
    site.run("check --base main").exits(1).says("against git:main:robots.txt");
}
