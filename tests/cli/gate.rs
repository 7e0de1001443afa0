//! What declares a change, and what must not.

use crate::support::Sandbox;
use crate::support::server::Server;
use crate::{BLOCK_CART, CART, CART_AND_GUIDES, OPEN};

const NONE: [&str; 0] = [];

fn against(old: &str, new: &str, config: &str) -> Sandbox {
    Sandbox::with(&[("old.txt", old), ("robots.txt", new), ("robotslint.yaml", config)])
}

/// The crawlers of each undeclared change that is an error.
fn stopped(site: &Sandbox, line: &str) -> Vec<String> {
    let findings = site.json(line)["findings"].as_array().unwrap().clone();
    let errors =
        findings.iter().filter(|found| found["rule"] == "undeclared-change" && found["level"] == "error");
    errors.map(|found| found["crawlers"][0].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_star_entry_leaves_out_a_search_engine_with_its_own_group() {
    let old = "User-agent: *\nDisallow: /cart/\nUser-agent: Googlebot\nDisallow: /cart/\n";
    let site = against(
        old,
        &old.replace("/cart/\n", "/cart/\nDisallow: /a/\n"),
        "accept: [{crawlers: '*', added: 'Disallow: /a/'}]\n",
    );
    assert_eq!(stopped(&site, "check --against old.txt"), ["Googlebot"]);
}

#[test]
fn an_accepted_rule_does_not_excuse_the_one_on_the_other_side() {
    let site = against("User-agent: *\nAllow: /\n", CART, "accept: [{removed: 'Allow: /'}]\n");
    assert_eq!(site.findings("check --against old.txt"), ["undeclared-change:error@2"]);
    let site = against(CART, "User-agent: *\nAllow: /\n", "accept: [{added: 'Allow: /'}]\n");
    site.run("check --against old.txt").exits(1).says("removing `Disallow: /cart/`");
    site.write("robotslint.yaml", "accept: [{removed: 'Disallow: /cart/'}]\n");
    site.run("check --against old.txt").exits(0);
}

#[test]
fn accept_lists_what_a_new_group_gains_and_loses() {
    let new = format!("{CART}\nUser-agent: Twitterbot\nUser-agent: all\nDisallow: /a/\nDisallow: /b/\n");
    let site = against(CART, &new, "urls: []\n");
    site.run("accept --against old.txt --reason Cards").exits(0).says("for Twitterbot");
    assert_eq!(
        site.read("robotslint.yaml"),
        "urls: []\n\naccept:\n  - {added: [\"Disallow: /a/\", \"Disallow: /b/\"], removed: \"Disallow: /cart/\", crawlers: [Twitterbot, \"User-agent: all\"], reason: Cards}\n"
    );
    assert_eq!(stopped(&site, "check --against old.txt"), NONE);
}

#[test]
fn accept_drops_the_line_that_it_undoes_only_once_that_is_live() {
    let config = "accept:\n  - crawlers: '*'\n    added: ['Disallow: /cart/', 'Disallow: /guides/'] # two\n    reason: One\n";
    let entry = "  - {removed: \"Disallow: /guides/\", crawlers: \"*\", reason: Two}\n";
    let site = against(CART_AND_GUIDES, CART, config);
    site.run("accept --against old.txt --reason Two")
        .exits(0)
        .says("dropped as undone: added `Disallow: /guides/`");
    assert_eq!(site.read("robotslint.yaml"), config.replace("'Disallow: /guides/'", "") + entry);
    site.run("accept --against old.txt --only Disallow:/nope/ --reason x")
        .exits(2)
        .says("is no undeclared change");

    let site = Sandbox::repository(&[("robots.txt", CART_AND_GUIDES), ("robotslint.yaml", config)]);
    site.write("robots.txt", CART);
    site.run("accept --reason Two").exits(0);
    assert_eq!(site.read("robotslint.yaml"), format!("{config}{entry}"));
}

#[test]
fn on_deploy_an_entry_covers_its_urls_until_it_is_live() {
    let file = |rules: &str| format!("User-agent: *\n{rules}\n");
    for (live, new, entries, code) in [
        ("Disallow:", "Disallow: /lookup/", "{added: 'Disallow: /lookup'}", 0),
        ("Disallow:", "Disallow: /look", "{added: 'Disallow: /lookup'}", 1),
        ("Disallow: /a*", "Disallow:", "{removed: 'Disallow: /a'}", 0),
        // These went live long ago.
        ("Disallow: /admin/", "Disallow:", "{removed: 'Disallow: /'}", 1),
        ("Disallow: /a/\nAllow: /a/b", "Disallow: /a/", "{removed: 'Allow: /'}", 1),
        ("Disallow: /a/\nAllow: /a/b", "Disallow: /a/", "{added: 'Disallow: /a/'}", 1),
    ] {
        let site = against(&file(live), &file(new), &format!("accept: [{entries}]\n"));
        assert_eq!(site.run("check --against old.txt").code, code, "{live} to {new}");
    }
}

#[test]
fn a_waiver_that_comes_with_the_change_quotes_the_error_and_cannot_hide_that() {
    let site = Sandbox::repository(&[("robots.txt", CART), ("robotslint.yaml", "urls: []\n")]);
    site.write("robots.txt", CART_AND_GUIDES);
    for waiver in [
        "rules: {undeclared-change: off, expectation-removed: off}",
        "ignore: [{rule: undeclared-change, line: 'Disallow: /guides/'}, {rule: expectation-removed}]",
    ] {
        site.write("robotslint.yaml", waiver);
        site.run("check --base HEAD").exits(0).says("warning[expectation-removed]").says("/guides/");
    }
}

#[test]
fn old_entries_serve_one_deploy_but_no_later_commit() {
    let live = Server::serving(OPEN);
    let site = Sandbox::repository(&[
        ("robots.txt", OPEN),
        ("robotslint.yaml", &format!("live: {}\n", live.origin)),
    ]);
    for text in [CART, CART_AND_GUIDES] {
        site.write("robots.txt", text);
        site.run("accept --reason Same").exits(0);
        site.run("check --base HEAD").exits(0);
        site.commit();
    }
    site.run("check").exits(0);
    site.write("robots.txt", CART);
    site.commit();
    site.write("robots.txt", CART_AND_GUIDES);
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3"]);
    site.run("accept --reason Same --prune").exits(0);
    site.run("check --base HEAD").exits(0);
}

#[test]
fn a_hotfix_can_be_copied_but_a_closed_live_site_excuses_no_removal() {
    let config = |live: &str| format!("live: {}\n", Server::serving(live).origin);
    let site = Sandbox::repository(&[("robots.txt", CART), ("robotslint.yaml", &config(CART_AND_GUIDES))]);
    site.write("robots.txt", CART_AND_GUIDES);
    site.run("check --base HEAD").exits(0);
    site.write("robotslint.yaml", config("User-agent: *\nDisallow: /\n"));
    site.write("robots.txt", OPEN);
    site.run("check --base HEAD").exits(1).says("removing `Disallow: /cart/`");
}

#[test]
fn a_live_file_with_no_group_excuses_no_removal() {
    let site = Sandbox::repository(&[("robots.txt", CART)]);
    site.write("robots.txt", OPEN);
    for live in ["", "\n", "# Nothing yet\n", "<html><body>Not found</body></html>"] {
        site.write("live.txt", live);
        site.run("check --base HEAD --against live.txt").exits(1).says("removing `Disallow: /cart/`");
    }
}

#[test]
fn the_command_in_the_help_accepts_a_change_that_is_committed() {
    let site = Sandbox::repository(&[("robots.txt", CART)]);
    site.write("robots.txt", CART_AND_GUIDES);
    site.commit();
    let report = site.json("check --base HEAD~1");
    let help = report["findings"][0]["help"].as_str().unwrap();
    site.run(help.split('`').find_map(|part| part.strip_prefix("robotslint ")).unwrap()).exits(0);
    site.run("check --base HEAD~1").exits(0);
}

#[test]
fn the_command_in_the_help_holds_nothing_that_a_shell_would_run() {
    let site = Sandbox::with(&[("robots.txt", CART_AND_GUIDES), ("$(old).txt", CART)]);
    let report = site.json("check --against $(old).txt");
    assert!(
        report["findings"][0]["help"].as_str().unwrap().contains("--reason TEXT --against '$(old).txt'`")
    );
}

#[test]
fn a_draft_is_compared_with_the_snapshot() {
    let config = "robots: dist/robots.txt\nsnapshot: robots.snapshot.txt\n";
    let site = Sandbox::repository(&[("robots.snapshot.txt", CART), ("robotslint.yaml", config)]);
    site.write("draft.txt", CART_AND_GUIDES);
    site.run("check draft.txt").exits(1).says("undeclared-change");
}

#[test]
fn a_merged_deletion_does_not_stop_the_other_sites() {
    let site = Sandbox::repository(&[
        ("blog/robots.txt", CART),
        ("shop/robots.txt", CART),
        ("shop/robotslint.yaml", BLOCK_CART),
    ]);
    site.git(&["rm", "-r", "blog"]);
    site.run("accept --reason Closed").exits(0);
    site.commit();
    site.run("check").exits(0).says("is gone");
    site.run("check --base HEAD").exits(0);
    // A site that asks for anything may just not be built.
    site.write("robotslint.yaml", format!("robots: dist/robots.txt\n{BLOCK_CART}"));
    site.run("check").exits(2);
}

#[test]
fn an_entry_for_the_home_page_declares_the_end_of_a_closure_and_nothing_else() {
    let home = "expect: [{crawlers: Googlebot, must-allow: [/]}]\n";
    for (besides, config, code) in [
        ("", home, 0),
        ("Allow: /blog/", home, 0),
        ("", "urls: []\n", 1),
        ("Allow: /$", home, 1),
        ("Disallow: /admin/", home, 1),
        ("Content-Signal: ai-train=no", home, 1),
    ] {
        let site = against(&format!("User-agent: *\nDisallow: /\n{besides}\n"), CART, config);
        assert_eq!(site.run("check --against old.txt").code, code, "{besides} {config}");
    }
}

#[test]
fn an_entry_declares_nothing_in_its_except() {
    let config = "expect: [{crawlers: all, must-block: [/guides/], except: [/guides/open/]}]\n";
    against(CART, CART_AND_GUIDES, config).run("check --against old.txt").exits(1).says("`/guides/open/`");
}

#[test]
fn except_on_a_must_block_gives_the_urls_back_to_must_allow() {
    let config = "expect:\n- {crawlers: all, must-allow: [/docs/*]}\n- {crawlers: all, must-block: [/*.pdf], except: [/docs/open/]}\n";
    against(OPEN, "User-agent: *\nDisallow: /*.pdf$\n", config).run("check").exits(1).says("/docs/open/");
}

#[test]
fn ignoring_one_lost_rule_hides_no_other() {
    let new = format!("{CART_AND_GUIDES}User-agent: Twitterbot\nDisallow:\n");
    let config = "ignore: [{rule: undeclared-change, line: 'Disallow: /cart/'}]\n";
    against(CART_AND_GUIDES, &new, config)
        .run("check --against old.txt")
        .exits(1)
        .says("opens everything under `/guides/`");
}

#[test]
fn a_weaker_expectation_is_shown_and_an_equal_one_is_not() {
    let base = "expect:\n- {crawlers: all, must-allow: [/docs/*], must-block: [/cart/]}\n";
    let site = Sandbox::repository(&[("robots.txt", CART), ("robotslint.yaml", base)]);
    for (now, is_weaker) in [
        (base.replace("all,", "Googlebot,"), true),
        (base.replace("/docs/*", "/docs/<slug>"), true),
        (base.replace("/cart/]", "/cart/], except: [/docs/a]"), true),
        (base.replace("[/cart/]", "[/cart/$]"), true),
        (base.replace("/docs/*", "/*"), false),
        (base.replace("/cart/]", "/cart/*]"), false),
    ] {
        site.write("robotslint.yaml", &now);
        assert_eq!(
            site.findings("check --base HEAD").iter().any(|found| found.starts_with("expectation-removed")),
            is_weaker,
            "{now}"
        );
    }
    site.git(&["rm", "--force", "robotslint.yaml"]);
    assert_eq!(site.findings("check --base HEAD"), ["expectation-removed:warning@null"]);
}

#[test]
fn an_entry_that_cannot_mean_what_it_says_fails_and_the_rest_is_checked() {
    for (entry, meant) in [("/[lang]/a", "`/<segment>/a`"), ("/(en|de)/a", "`/{en,de}/a`"), ("/a,", "`/a`")] {
        let config = format!("expect: [{{crawlers: all, must-allow: ['{entry}'], must-block: [/x/]}}]\n");
        against(OPEN, OPEN, &config)
            .run("check")
            .exits(1)
            .says("stray-syntax")
            .says(meant)
            .says("expectation-failed");
    }
}

#[test]
fn known_pages_convict_and_never_acquit() {
    let lenient = "rules: {undeclared-change: warning}\n";
    for (rule, config, code) in [("/tmp/", "", 1), ("/tmp/", lenient, 0), ("/p/1", lenient, 1)] {
        let site =
            against(CART, &format!("{CART}Disallow: {rule}\n"), &format!("urls: [pages.txt]\n{config}"));
        site.write("pages.txt", (0..12).map(|number| format!("/p/{number}\n")).collect::<String>());
        assert_eq!(site.run("check --against old.txt").code, code, "{rule} {config}");
    }
}

#[test]
fn a_fix_leaves_a_conflict_alone() {
    let conflict = "User-agent: *\n<<<<<<< HEAD\nDisallow: /a/\n=======\nDisallow: /a/\n>>>>>>> b\n";
    let site = against(OPEN, conflict, "rules: {merge-conflict: off}\n");
    site.run("check --unsafe-fixes").says("not plainly a robots.txt");
    assert_eq!(site.read("robots.txt"), conflict);
}

#[test]
fn a_star_in_diff_means_what_it_does_in_the_file() {
    let site = against(CART, &format!("{CART}User-agent: Googlebot\nDisallow: /\n"), "");
    site.run("diff old.txt robots.txt --crawler *").exits(1).says("Googlebot");
}

#[test]
fn a_host_with_no_scheme_is_named_as_the_slip() {
    for host in ["www.example.com", "localhost:3000/robots.txt"] {
        Sandbox::with(&[]).run(&format!("check {host}")).exits(2).says("a URL starts with");
    }
}

#[test]
fn a_live_file_that_is_behind_does_not_excuse_undoing_a_declared_change() {
    let config = "accept: [{added: 'Disallow: /guides/'}]\n";
    let site = Sandbox::repository(&[
        ("robots.txt", CART_AND_GUIDES),
        ("robotslint.yaml", config),
        ("live.txt", CART),
    ]);
    site.write("robots.txt", CART);
    site.write("robotslint.yaml", "urls: []\n");
    site.run("check --base HEAD --against live.txt").exits(1).says("removing `Disallow: /guides/`");
}

#[test]
fn same_as_declares_what_brings_a_crawler_into_line_with_its_model() {
    let config = "expect: [{crawlers: Twitterbot, same-as: Googlebot}]\n";
    let old = format!("{CART}User-agent: Twitterbot\nDisallow: /\n");
    against(&old, CART, config).run("check --against old.txt").exits(0);
    assert_eq!(stopped(&against(&old, OPEN, config), "check --against old.txt").len(), 2);
}

#[test]
fn an_error_that_was_set_aside_for_one_crawler_does_not_hide_new_harm_to_another() {
    let bing = "User-agent: bingbot\nDisallow: /shop/\nUser-agent: *\nDisallow: /cart/\n";
    let site = Sandbox::repository(&[
        ("robots.txt", bing),
        ("robotslint.yaml", "urls: [sitemap.xml]\n"),
        ("sitemap.xml", "<urlset><url><loc>/shop/a</loc></url></urlset>"),
    ]);
    site.run("check --add-ignores").exits(0);
    site.commit();
    site.write("robots.txt", format!("{bing}Disallow: /shop/\n"));
    site.run("accept --reason Meant").exits(0);
    site.run("check --base HEAD").exits(1).says("known-url-blocked");
    site.run("check --base HEAD --add-ignores").exits(0);
}
