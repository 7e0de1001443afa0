use crate::support::Sandbox;
use crate::{CART, CART_AND_GUIDES};

const OLD: &str =
    "User-agent: *\nDisallow: /cart/\nDisallow: /*?sku=\nAllow: /\n\nSitemap: https://example.com/a.xml\n";
const NEW: &str = "User-agent: *\nDisallow: /cart/\nDisallow: /*.pdf$\nAllow: /\nCrawl-delay: 2\n\nUser-agent: GPTBot\nDisallow: /\n";

#[test]
fn changes_come_worst_first_in_each_format() {
    let site = Sandbox::with(&[("old.txt", OLD), ("new.txt", NEW)]);
    let run = |format| site.run(&format!("diff old.txt new.txt --format {format}")).exits(1).stdout;
    insta::assert_snapshot!(["text", "concise", "markdown"].map(run).join("\n========\n"));
}

#[test]
fn crawlers_can_be_chosen_by_name_or_purpose() {
    let site =
        Sandbox::with(&[("old.txt", CART), ("new.txt", &format!("{CART}User-agent: GPTBot\nDisallow: /\n"))]);
    site.run("diff old.txt new.txt --crawler all:search").exits(0).says("Proved");
    site.run("diff old.txt new.txt --crawler all:ai-training").exits(1).says("for GPTBot\n");
    site.run("diff old.txt new.txt --crawler search").exits(2).says("all:search");
}

#[test]
fn a_bare_revision_is_the_new_file_back_then() {
    let site = Sandbox::repository(&[("public/robots.txt", CART)]);
    site.write("public/robots.txt", CART_AND_GUIDES);
    site.run("diff git:HEAD public/robots.txt").exits(1).says("--- git:HEAD:public/robots.txt");
    site.run("diff git:HEAD:robots.txt public/robots.txt").exits(2).says("has no file");
}

#[test]
fn a_rewrite_is_folded() {
    let rules: String = (0..500).map(|n| format!("Disallow: /{n}/\n")).collect();
    let site = Sandbox::with(&[("old.txt", CART), ("new.txt", &format!("{CART}{rules}"))]);
    assert!(site.run("diff old.txt new.txt").says("500 changes").stdout.lines().count() < 30);
    site.run("diff old.txt new.txt --verbose").says("`/499/`  gains").says("+Disallow: /499/");
}

#[test]
fn a_group_that_loses_many_rules_is_one_row_and_pages_are_totalled() {
    let open_group = format!("{CART_AND_GUIDES}User-agent: GPTBot\nAllow: /\n");
    let site = Sandbox::with(&[
        ("old.txt", CART_AND_GUIDES),
        ("new.txt", &open_group),
        ("urls.txt", "/\n/cart/1\n/guides/1\n"),
    ]);
    site.run("diff old.txt new.txt --urls urls.txt")
        .says("and loses 1 other rule")
        .says("For GPTBot, this opens 2 of 3 known pages, such as `/cart/1`.");
    assert_eq!(site.json("diff old.txt new.txt")["changes"].as_array().unwrap().len(), 2);
}

#[test]
fn equal_groups_each_get_their_own_line() {
    let file = |rule| format!("User-agent: GPTBot\n{rule}\nUser-agent: CCBot\n{rule}\n");
    let site = Sandbox::with(&[("old.txt", &file("Disallow:")), ("new.txt", &file("Disallow: /a/"))]);
    let document = site.json("diff old.txt new.txt");
    let lines = document["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|change| format!("{} {}", change["crawlers"], change["new_line"]));
    assert_eq!(lines.collect::<Vec<_>>(), [r#"["GPTBot"] 2"#, r#"["CCBot"] 4"#]);
}
