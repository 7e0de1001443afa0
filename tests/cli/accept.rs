use crate::support::Sandbox;
use crate::support::server::{Server, response};
use crate::{CART, CART_AND_GUIDES, OPEN};

#[test]
fn it_creates_the_file_and_later_drops_what_is_stale() {
    let site = Sandbox::repository(&[("public/robots.txt", CART)]);
    site.run("accept --reason none").exits(0).says("Nothing to accept");
    assert!(!site.path("robotslint.yaml").exists());

    site.write("public/robots.txt", OPEN);
    site.run("accept --reason open").exits(0).says("accepted: removed `Disallow: /cart/`");
    assert_eq!(
        site.read("robotslint.yaml"),
        "robots: public/robots.txt\n\naccept:\n  - {removed: \"Disallow: /cart/\", crawlers: \"*\", reason: open}\n"
    );
    site.run("check --base HEAD").exits(0).says("Declared changes");

    site.commit();
    site.run("accept --reason tidy").exits(0).says("Nothing to accept");
    site.run("accept --prune").exits(0).says("dropped as stale");
    assert!(!site.read("robotslint.yaml").contains("cart"));
    site.run("check --base HEAD").exits(0);
}

#[test]
fn it_keeps_comments_and_line_ends() {
    let config = "# Ours.\r\nexpect:   # aligned\r\n- crawlers: all\r\n  must-allow: [/]\r\n";
    let site =
        Sandbox::with(&[("old.txt", CART), ("robots.txt", CART_AND_GUIDES), ("robotslint.yaml", config)]);
    site.run("accept --against old.txt --reason drafts").exits(0);
    assert_eq!(
        site.read("robotslint.yaml"),
        format!(
            "{config}\r\naccept:\r\n  - {{added: \"Disallow: /guides/\", crawlers: \"*\", reason: drafts}}\r\n"
        )
    );
}

#[test]
fn it_drops_nothing_without_seeing_live() {
    let live = Server::answering(response(403, &[], ""));
    let config = format!("live: {}\naccept:\n  - added: 'Disallow: /cart/'\n", live.origin);
    let site = Sandbox::repository(&[("robots.txt", CART), ("robotslint.yaml", &config)]);
    site.run("accept --reason x").exits(2).says("403");
    site.run("accept --reason x --offline").exits(0);
    site.run("accept --prune --offline").exits(2).says("without every baseline");
    assert_eq!(site.read("robotslint.yaml"), config);
}

#[test]
fn an_edit_on_the_server_is_listed_with_the_command_that_signs_it() {
    let live = Server::serving(&format!("{CART}Disallow: /leak/\n"));
    let site = Sandbox::repository(&[
        ("robots.txt", CART),
        ("robotslint.yaml", &format!("live: {}\n", live.origin)),
    ]);
    site.write("robots.txt", CART_AND_GUIDES);
    site.run("accept --reason Mine").exits(0).says("--only 'Disallow: /leak/'");
    assert!(
        site.read("robotslint.yaml").contains("/guides/") && !site.read("robotslint.yaml").contains("/leak/")
    );
    site.run("check").exits(1).says("--only 'Disallow: /leak/'");
    site.run_with(&["accept", "--reason", "Over", "--only", "Disallow: /leak/"], b"").exits(0);
    site.run("check").exits(0);
}

#[test]
fn what_the_branch_has_committed_since_the_deploy_is_its_own() {
    let live = Server::serving(CART);
    let site = Sandbox::repository(&[
        ("robots.txt", CART),
        ("robotslint.yaml", &format!("live: {}\n", live.origin)),
    ]);
    site.write("robots.txt", CART_AND_GUIDES);
    site.commit();
    site.run("accept --reason Mine").exits(0).says("accepted: added `Disallow: /guides/`");
    site.run("check").exits(0);
}

#[test]
fn todays_errors_can_be_set_aside_but_not_tomorrows() {
    let site = Sandbox::with(&[
        ("robots.txt", "User-agent: *\nDisallow: cart/\nDisallow: /shop/\n"),
        ("robotslint.yaml", "urls: [sitemap.xml]\n"),
    ]);
    let list = |pages: usize| {
        site.write(
            "sitemap.xml",
            format!(
                "<urlset>{}</urlset>",
                (0..pages).map(|n| format!("<url><loc>/shop/{n}</loc></url>")).collect::<String>()
            ),
        )
    };
    list(1);
    site.run("check --add-ignores").exits(0).says("set 2 errors aside");
    list(2);
    site.run("check").exits(1).says("covers only the 1 URL");
    site.run("check --add-ignores").exits(0);

    site.write("old.txt", OPEN);
    site.write("robots.txt", "User-agent: *\nDisallow: /\n");
    let config = site.read("robotslint.yaml");
    site.run("check --add-ignores --against old.txt").exits(1).says("site-blocked");
    assert_eq!(site.read("robotslint.yaml"), config);
}

#[test]
fn a_rollback_on_the_server_is_not_taken_for_a_late_deploy() {
    let config = format!("live: {}\n", Server::serving(CART_AND_GUIDES).origin);
    let site = Sandbox::repository(&[("robots.txt", CART_AND_GUIDES), ("robotslint.yaml", &config)]);
    site.write("robots.txt", CART);
    site.run("accept --reason Open").exits(0);
    site.commit();
    site.write("robotslint.yaml", &config);
    site.commit();
    site.run("accept --reason Other").exits(0).says("--only 'Disallow: /guides/'");
    assert_eq!(site.read("robotslint.yaml"), config);
}

#[test]
fn a_server_edit_is_not_signed_with_an_own_change_to_the_same_urls() {
    const BASE: &str = "User-agent: *\nDisallow: /a/\n";
    let live = crate::support::server::Server::serving(&format!("{BASE}User-agent: GPTBot\nDisallow: /\n"));
    let config = format!("live: {}\n", live.origin);
    for proposed in [&format!("{BASE}Allow: /a/pub/\n"), "User-agent: *\nDisallow:\n"] {
        for flags in ["", " --base HEAD"] {
            let site = Sandbox::repository(&[("robots.txt", BASE), ("robotslint.yaml", &config)]);
            site.write("robots.txt", proposed);
            site.run(&format!("accept --reason Meant{flags}")).exits(0).says("--only 'Disallow: /'");
            assert_eq!(site.read("robotslint.yaml").matches("Meant").count(), 1);
            site.run("check --base HEAD").exits(0).says("live-drift");
            site.run("check").exits(1).says("GPTBot");
        }
    }
}
