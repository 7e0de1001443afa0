//! `block`, `tidy`, `same-as`, `list:` and the fix for a failed expectation.

use crate::support::Sandbox;
use crate::support::server::Server;
use crate::{CART, OPEN};

const LISTED: &str = "expect:\n  - crawlers: list:ai.txt\n    must-block: [/]\n";
const SAME_AS: &str = "expect:\n  - crawlers: all:ai-search\n    same-as: Googlebot\n";

#[test]
fn block_edits_both_files_and_leaves_a_passing_gate() {
    let site = Sandbox::repository(&[("robots.txt", CART)]);
    site.run("block /drafts/ --reason Unready").exits(0).says("+Disallow: /drafts/");
    site.run("block /news/ --crawler Googlebot").exits(0);
    site.run("block / --crawler all:ai-training").exits(0);
    assert_eq!(site.findings("check --base HEAD"), [""; 0]);
    site.read("robotslint.yaml").find("must-block: [/drafts/], reason: Unready").unwrap();
    site.read("robotslint.yaml").find("[Googlebot, Applebot, ").unwrap();

    let before = [site.read("robots.txt"), site.read("robotslint.yaml")];
    site.run("block /drafts/").exits(0).says("blocks that already");
    assert_eq!([site.read("robots.txt"), site.read("robotslint.yaml")], before);
}

#[test]
fn block_writes_nothing_when_it_refuses() {
    let yaml = "expect:\n  - crawlers: Googlebot\n    must-allow: [/products/*]\n  - crawlers: bingbot\n    same-as: GPTBot\n";
    let site = Sandbox::with(&[("robots.txt", CART), ("robotslint.yaml", yaml), ("search.txt", "Applebot")]);
    for (arguments, why) in [
        ("/products/sale/", "robotslint.yaml:3 forbids it"),
        ("/a/ --crawler GPTBot", "robotslint.yaml:5 forbids it"),
        ("/p/<number>", "only wildcard"),
        ("/robots.txt", "always fetch"),
        ("drafts/", "write `/drafts/`"),
        ("/posts/[slug]", "taken literally"),
        ("/a/ --crawler Goglebot", "did you mean `Googlebot`"),
        ("/a/ --crawler list:none.json", "cannot use the list"),
        ("/a/ --crawler list:search.txt", "does not stand for"),
    ] {
        site.run(&format!("block {arguments}")).exits(2).says(why);
        assert_eq!([site.read("robots.txt"), site.read("robotslint.yaml")], [CART, yaml]);
    }
}

#[test]
fn block_restores_the_file_if_the_expectations_cannot_be_written() {
    let site = Sandbox::with(&[("robots.txt", CART)]);
    let utf16: Vec<u8> = "\u{FEFF}robots: robots.txt\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    site.write("robotslint.yaml", utf16);
    site.run("block /a/").exits(2).says("not UTF-8");
    assert_eq!(site.read("robots.txt"), CART);
}

#[test]
fn a_dry_run_gives_the_cost_and_the_harm() {
    let sitemap = "<urlset><url><loc>https://example.com/guides/tea</loc></url></urlset>";
    let site =
        Sandbox::with(&[("robots.txt", CART), ("robotslint.yaml", "urls: [s.xml]\n"), ("s.xml", sitemap)]);
    site.run("block /guides/ --dry-run")
        .exits(0)
        .says("/guides/tea")
        .says("must-block: [/guides/]")
        .says("will report");
    assert_eq!(site.read("robots.txt"), CART);
}

#[test]
fn a_built_or_hosted_file_gets_only_the_lines_to_enter() {
    let server = Server::serving(CART);
    for yaml in [format!("robots: {}\n", server.origin), "robots: dist/robots.txt\n".into()] {
        let site = Sandbox::repository(&[
            ("robotslint.yaml", &yaml),
            (".gitignore", "dist\n"),
            ("dist/robots.txt", CART),
        ]);
        site.run("block /a/")
            .exits(0)
            .says("+Disallow: /a/")
            .says("must-block: [/a/]")
            .says("built or hosted");
        site.run("tidy").exits(2).says("built or hosted");
        assert_eq!([site.read("dist/robots.txt"), site.read("robotslint.yaml")], [CART, &yaml]);
    }
}

#[test]
fn block_needs_one_site() {
    let site = Sandbox::with(&[("a/robots.txt", CART), ("b/robots.txt", CART)]);
    site.run("block /a/").exits(2).says("several sites");
}

#[test]
fn tidy_writes_only_without_check() {
    let long = "User-agent: A\r\nDisallow: /a\r\n\r\nUser-agent: B\r\nDisallow: /a\r\nDisallow: /ab\r\n";
    let site = Sandbox::with(&[("robots.txt", long)]);
    site.run("tidy --check").exits(1).says("would drop 1 rule and merge 1 group, from 6 lines to 3");
    assert_eq!(site.read("robots.txt"), long);
    site.run("tidy robots.txt").exits(0);
    assert_eq!(site.read("robots.txt"), "User-agent: A\r\nUser-agent: B\r\nDisallow: /a\r\n");
    site.run("tidy --check").exits(0).says("is tidy");

    site.write("robots.txt", "<html>Not found</html>");
    site.run("tidy").exits(2).says("not a finished robots.txt");
}

#[test]
fn same_as_fails_on_a_rule_that_either_side_lacks() {
    for (group, finding) in [("Disallow: /cart/\nDisallow: /a/", "@6"), ("Disallow:", "@3")] {
        let robots = format!("{CART}\nUser-agent: OAI-SearchBot\n{group}\n");
        let site = Sandbox::with(&[("robots.txt", &robots), ("robotslint.yaml", SAME_AS)]);
        assert!(site.findings("check").contains(&format!("expectation-failed:error{finding}")));
        site.run("check --unsafe-fixes --only expectation-failed").exits(0);
        assert_eq!(
            site.read("robots.txt"),
            format!("{CART}\nUser-agent: OAI-SearchBot\n{}", CART.trim_prefix("User-agent: *\n"))
        );
    }
}

#[test]
fn same_as_takes_except_and_one_crawler() {
    let robots = format!("{CART}\nUser-agent: OAI-SearchBot\nDisallow: /cart/\nDisallow: /a/\n");
    let site = Sandbox::with(&[
        ("robots.txt", &robots),
        ("robotslint.yaml", &format!("{SAME_AS}    except: /a/\n")),
    ]);
    site.run("check").exits(0);
    site.write("robotslint.yaml", SAME_AS.replace("Googlebot", "all:search"));
    site.run("check").exits(2).says("takes one crawler");
    site.write("robotslint.yaml", SAME_AS.replace("Googlebot", "Goglebot"));
    site.run("check").exits(1).says("unknown-crawler");
}

#[test]
fn a_list_bans_no_search_crawler_and_its_new_names_join_the_ban() {
    let site = Sandbox::with(&[("robots.txt", OPEN), ("ai.txt", "GPTBot\nApplebot\n")]);
    site.run("block / --crawler list:ai.txt").exits(0);
    site.run("check --verbose").exits(0).says("Applebot");
    site.write("ai.txt", "GPTBot\nApplebot\nBrandNewBot\n");
    site.run("check").exits(1).says("BrandNewBot");
    site.run("check --unsafe-fixes").exits(0);
    assert_eq!(
        site.read("robots.txt"),
        format!("{OPEN}\nUser-agent: GPTBot\nUser-agent: BrandNewBot\nDisallow: /\n")
    );
}

#[test]
fn each_tree_has_its_own_list() {
    let robots = format!("{OPEN}\nUser-agent: GPTBot\nUser-agent: CCBot\nDisallow: /\n");
    let site = Sandbox::repository(&[
        ("robots.txt", &robots),
        ("robotslint.yaml", LISTED),
        ("ai.txt", "GPTBot\nCCBot\n"),
    ]);
    site.write("ai.txt", "GPTBot\n");
    site.run("check --base HEAD").says("expectation-removed").says("CCBot");

    site.write("ai.txt", "GPTBot\nCCBot\nClaudeBot\n");
    site.git(&["add", "ai.txt"]);
    site.write("ai.txt", "GPTBot\nCCBot\n");
    site.run("check --staged").exits(1).says("ClaudeBot");
}

#[test]
fn a_list_stays_inside_the_repository() {
    let site = Sandbox::repository(&[
        ("robots.txt", OPEN),
        ("robotslint.yaml", &LISTED.replace("ai.txt", ".git/HEAD")),
    ]);
    site.run("check").exits(2).says("leads outside");
}

#[test]
fn the_loss_of_same_as_is_shown() {
    let site = Sandbox::repository(&[("robots.txt", CART), ("robotslint.yaml", SAME_AS)]);
    site.write("robotslint.yaml", SAME_AS.replace("all:ai-search", "OAI-SearchBot"));
    site.run("check --base HEAD").says("`same-as: Googlebot` is gone or weaker");
}

#[test]
fn the_fix_meets_each_kind_of_entry_and_keeps_exceptions() {
    let yaml = "expect:\n  - crawlers: all\n    must-block: [/admin/, /tmp/]\n    must-allow: [/admin/help/*, /cart/faq]\n    signals: {ai-train: no}\n";
    let site = Sandbox::with(&[("robots.txt", CART), ("robotslint.yaml", yaml)]);
    site.run("check").exits(1).says("add `Disallow: /tmp/`");
    site.run("check --fix").exits(1);
    assert_eq!(site.read("robots.txt"), CART);
    site.run("check --unsafe-fixes").exits(0);
    assert_eq!(
        site.read("robots.txt"),
        "User-agent: *\nContent-Signal: ai-train=no\nDisallow: /cart/\nDisallow: /admin/\nDisallow: /tmp/\n\
         Allow: /cart/faq$\nAllow: /admin/help/\n"
    );
}

#[test]
fn the_fix_makes_no_holes_in_a_site_that_is_closed_by_mistake() {
    let closed = "User-agent: *\nDisallow: /\n";
    let site = Sandbox::with(&[
        ("robots.txt", closed),
        ("robotslint.yaml", "expect:\n  - crawlers: all\n    must-allow: [/]\n"),
    ]);
    site.run("check --unsafe-fixes").exits(1).never_says("Allow: /$");
    assert_eq!(site.read("robots.txt"), closed);
}

#[test]
fn crawlers_has_a_row_for_each_purpose_and_names_the_exceptions() {
    let site = Sandbox::with(&[("robots.txt", &format!("{CART}\nUser-agent: GPTBot\nDisallow: /\n"))]);
    let run = site
        .run("crawlers robots.txt")
        .exits(0)
        .says("ai-training: GPTBot may fetch nothing")
        .never_says("CCBot");
    assert!(run.stdout.lines().count() < 24);
    site.run("crawlers robots.txt --verbose").exits(0).says("CCBot");
}
