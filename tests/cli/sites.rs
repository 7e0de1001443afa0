use crate::support::Sandbox;
use crate::{BLOCK_CART, CART, CART_AND_GUIDES, OPEN};

#[test]
fn every_expectations_file_is_a_site() {
    let site = Sandbox::repository(&[
        ("a/robots.txt", CART),
        ("a/robotslint.yml", BLOCK_CART),
        ("b/robots.txt", OPEN),
        ("b/robotslint.staging.yaml", BLOCK_CART),
        ("c/robots.txt", OPEN),
        (".github/workflows/robotslint.yml", "on: push\n"),
    ]);
    site.run("check")
        .exits(1)
        .says("b/robotslint.staging.yaml:3")
        .says("no expectations file points there: c/robots.txt");
    site.run("check --exclude b").exits(0);
    site.run("check a").exits(0);
    site.run("check b/robotslint.staging.yaml").exits(1);
}

#[test]
fn with_none_every_file_that_git_tracks_is_linted() {
    let closed = "User-agent: *\nDisallow: /\n";
    let site = Sandbox::repository(&[
        ("public/robots.txt", CART),
        ("dist/robots.txt", closed),
        (".gitignore", "dist\n"),
    ]);
    site.run("")
        .exits(0)
        .says("Checked public/robots.txt with no expectations file, against no baseline: no findings.");
    site.run("check dist").exits(1);
    site.write("static/Robots.txt", CART);
    assert_eq!(site.findings("check"), ["misplaced-file:warning@null"]);
}

#[test]
fn a_named_file_uses_the_expectations_that_point_at_it() {
    let site = Sandbox::repository(&[
        ("public/robots.txt", OPEN),
        ("ci/robotslint.yaml", &format!("robots: ../public/robots.txt\n{BLOCK_CART}")),
        ("other/robotslint.yaml", "broken: ["),
        ("dist/robots.txt", CART),
    ]);
    site.run("check ./public/robots.txt").exits(1).says("from ci/robotslint.yaml");
    site.run("check dist/robots.txt").exits(0).says("no expectations file");
    site.run("check dist/robots.txt --config ci/robotslint.yaml").exits(0).says("1 expectation");
    site.run_with(&["check", "-", "--config", "ci/robotslint.yaml"], OPEN.as_bytes()).exits(1);
}

#[test]
fn environments_that_share_a_file_share_its_findings() {
    let robots = "User-agent: *\nDisallow: /cart\n";
    let site = Sandbox::with(&[
        ("robots.txt", robots),
        ("robotslint.yaml", BLOCK_CART),
        ("robotslint.eu.yaml", BLOCK_CART),
    ]);
    assert_eq!(site.findings("check"), ["overbroad-prefix:warning@2"]);
}

#[test]
fn a_generated_file_is_never_a_pass() {
    Sandbox::with(&[]).run("check").exits(2).says("found no robots.txt");
    for path in ["app/robots.ts", "src/pages/robots.txt.js", "layouts/robots.txt"] {
        let site = Sandbox::with(&[(path, "User-agent: *\n{{ range .Pages }}\n")]);
        site.run("check").exits(2).says(path).says("dist/robots.txt");
        site.run("init").exits(2).says(path);
    }
    let site = Sandbox::with(&[("layouts/robots.txt", "{{ range .Pages }}\n"), ("static/robots.txt", CART)]);
    assert_eq!(site.findings("check"), ["unrendered-template:warning@1"]);
    Sandbox::with(&[("robotslint.yaml", "robots: dist/robots.txt\n")])
        .run("check")
        .exits(2)
        .says("build first");
}

#[test]
fn a_served_file_can_be_checked() {
    use crate::support::server::{Server, response};
    let site = Sandbox::with(&[("robotslint.yaml", BLOCK_CART)]);
    let check = |server: Server| site.run(&format!("check {} --config robotslint.yaml", server.origin));
    check(Server::serving(CART)).exits(0);
    check(Server::serving(OPEN)).exits(1);
    check(Server::answering(response(403, &[], ""))).exits(2).says("403");
    check(Server::answering(response(404, &[], ""))).exits(2).says("nothing to check");
    let (missing, open) = (Server::answering(response(404, &[], "")), Server::serving(OPEN));
    let both = format!("check {} {}", missing.origin, open.origin);
    site.run(&both).exits(1).says("nothing to check").says("expectation-failed");
}

#[test]
fn a_flag_or_command_in_the_wrong_place_is_never_dropped() {
    let site = Sandbox::with(&[("robots.txt", CART)]);
    site.run("--color never check").exits(0);
    site.run("--base HEAD check").exits(2).says("must come after the command");
    site.run("chekc").exits(2).says("did you mean `check`?");
    site.run("check http://127.0.0.1:1 --offline").exits(2).says("--offline");
}

#[test]
fn gitignore_hides_no_file_that_git_tracks() {
    let site =
        Sandbox::repository(&[("a/robots.txt", CART), ("public/robots.txt", "User-agent: *\nDisallow: /\n")]);
    site.write(".gitignore", "public\n*.prod.yaml\n");
    assert_eq!(site.findings("check"), ["site-blocked:error@2"]);
    site.write("robotslint.yaml", "robots: a/robots.txt\n");
    site.write("robotslint.prod.yaml", "robots: public/robots.txt\n");
    site.run("check").exits(1).says("robotslint.prod.yaml");
}

#[cfg(unix)]
#[test]
fn the_command_in_a_help_accepts_its_own_site_as_printed() {
    let site = Sandbox::repository(&[
        ("it's $(mine)/robots.txt", CART),
        ("it's $(mine)/robotslint.yaml", BLOCK_CART),
        ("z/robots.txt", CART),
        ("z/robotslint.yaml", BLOCK_CART),
    ]);
    site.write("it's $(mine)/robots.txt", CART_AND_GUIDES);
    site.write("z/robots.txt", CART_AND_GUIDES);
    site.commit();
    let check = "check --base HEAD^ --offline --exclude *.bak --header X-Key:hunter2";
    let report = site.run(&format!("{check} --format json")).never_says("hunter2").json();
    let help = report["findings"][0]["help"].as_str().unwrap();
    let flags = help.split('`').find_map(|part| part.strip_prefix("robotslint accept")).unwrap();
    assert!(flags.contains("--exclude '*.bak' --base 'HEAD^' --offline"), "{flags}");

    let script = format!("\"$0\" accept{flags}");
    crate::support::Run::of(site.command("sh").args(["-c", &script, crate::support::BINARY]), b"").exits(0);
    assert_eq!(site.read("z/robotslint.yaml"), BLOCK_CART);
    site.run(check).exits(1).says("--config z/robotslint.yaml").never_says("(mine)/robots.txt:3");
}
