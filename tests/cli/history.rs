//! Which files a base brings under check, and what each is compared with.

use crate::support::{BINARY, Run, Sandbox};
use crate::{BLOCK_CART, CART, CART_AND_GUIDES, OPEN};

const NONE: [&str; 0] = [];

#[test]
fn a_changed_file_is_checked_though_no_expectations_point_at_it() {
    let site = Sandbox::repository(&[
        ("a/robots.txt", CART),
        ("a/robotslint.yaml", BLOCK_CART),
        ("b/robots.txt", CART),
    ]);
    site.run("check --base HEAD").exits(0).says("not checked");
    site.write("b/robots.txt", CART_AND_GUIDES);
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3"]);
    site.run("check --base HEAD --exclude b").exits(0);
    site.run("accept --reason Meant").exits(0);
    site.run("check --base HEAD").exits(0);
}

#[test]
fn a_file_that_is_deleted_or_misnamed_counts_as_empty() {
    for (config, name) in
        [(None, None), (None, Some("Robot.txt")), (None, Some("robots.txt.bak")), (Some("urls: []\n"), None)]
    {
        let site = Sandbox::repository(&[("robots.txt", CART)]);
        config.inspect(|config| site.write("robotslint.yaml", config));
        site.commit();
        site.git(&name.map_or(vec!["rm", "robots.txt"], |name| vec!["mv", "robots.txt", name]));
        for flags in ["--base HEAD", "--staged"] {
            site.run(&format!("check {flags}")).exits(1).says("opens everything under `/cart/`");
        }
    }
}

#[test]
fn a_site_that_goes_with_its_expectations_is_a_change() {
    let site = Sandbox::repository(&[
        ("a/prod.txt", CART),
        ("a/robotslint.yaml", "robots: prod.txt\n"),
        ("b/robots.txt", CART),
    ]);
    site.git(&["rm", "-r", "a"]);
    assert_eq!(
        site.findings("check --base HEAD"),
        ["undeclared-change:error@null", "expectation-removed:warning@null"]
    );
}

#[test]
fn renaming_the_expectations_does_not_renew_their_entries() {
    let stale = "accept: [{added: 'Disallow: /guides/'}]\n";
    let site = Sandbox::repository(&[("robots.txt", CART), ("robotslint.yaml", stale)]);
    std::fs::remove_file(site.path("robotslint.yaml")).unwrap();
    site.write("robotslint.prod.yml", stale);
    site.write("robots.txt", CART_AND_GUIDES);
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@3"]);
}

#[test]
fn a_first_file_is_a_change_unless_its_folder_is_new() {
    let site = Sandbox::repository(&[("shop/logo.svg", "")]);
    site.write("blog/robots.txt", CART);
    assert_eq!(site.findings("check --base HEAD"), NONE);
    site.write("shop/robots.txt", CART);
    assert_eq!(site.findings("check --base HEAD"), ["undeclared-change:error@2"]);
}

#[test]
fn an_untracked_source_is_held_to_the_only_expectations() {
    let site = Sandbox::repository(&[
        ("robots.txt", CART),
        ("robotslint.yaml", BLOCK_CART),
        ("other/robots.txt", OPEN),
    ]);
    site.write("dist/robots.txt", OPEN);
    site.run("check dist/robots.txt").exits(1);
    site.run("check dist").exits(1);
    site.run_with(&["check", "-"], OPEN.as_bytes()).exits(1);
    site.run("check dist/robots.txt --no-config").exits(0);
    site.run("check other/robots.txt").exits(0);
    site.write("robotslint.staging.yaml", BLOCK_CART);
    site.run("check dist/robots.txt").exits(2).says("--config");
}

#[test]
fn expectations_in_utf16_are_found_from_their_file() {
    let site = Sandbox::repository(&[("public/robots.txt", OPEN)]);
    let yaml = format!("\u{FEFF}robots: ../public/robots.txt\n{BLOCK_CART}");
    site.write("ci/robotslint.yaml", yaml.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    site.commit();
    site.run("check public/robots.txt").exits(1).says("expectation-failed");
}

#[test]
fn a_git_that_fails_is_no_pass() {
    let site = Sandbox::repository(&[("robots.txt", CART)]);
    site.write(".git/index", "broken");
    for flags in [&["--base", "HEAD"][..], &["--staged"]] {
        Run::of(site.command(BINARY).arg("check").args(flags), b"").exits(2).says("git failed");
    }
}
