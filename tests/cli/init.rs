use crate::support::Sandbox;
use crate::{CART, OPEN};

const BLOG: &str = "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\nDisallow: /admin\n\n\
                    User-agent: GPTBot\nDisallow: /\n\nSitemap: https://blog.example.com/sitemap.xml\n";
const SITEMAP: &str = "<urlset><url><loc>https://blog.example.com/</loc></url></urlset>";

#[test]
fn the_draft_passes_and_leaves_the_hazard_visible() {
    let site = Sandbox::with(&[("public/robots.txt", BLOG), ("public/sitemap.xml", SITEMAP)]);
    site.run("init").exits(0).says("robotslint check");
    insta::assert_snapshot!(site.read("robotslint.yaml"));
    assert_eq!(site.findings("check"), ["overbroad-prefix:warning@4"]);
}

#[test]
fn it_never_overwrites_and_asks_which_site() {
    let site =
        Sandbox::with(&[("a/robots.txt", CART), ("b/robots.txt", OPEN), ("robotslint.yml", "# mine\n")]);
    site.run("init a").exits(2).says("robotslint.yml exists");
    site.run("init --config b/robotslint.yaml").exits(2).says("found several");
    site.run("init a --config b/robotslint.yaml").exits(0);
    assert!(site.read("b/robotslint.yaml").contains("robots: \"../a/robots.txt\""));
    assert_eq!(site.read("robotslint.yml"), "# mine\n");
}

#[test]
fn a_closed_site_is_left_for_its_owner_to_declare() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /\n")]);
    site.run("init").exits(0);
    assert_eq!(site.findings("check"), ["site-blocked:error@2"]);
    site.write(
        "robotslint.yaml",
        site.read("robotslint.yaml").replace("# - crawlers", "- crawlers").replace("#   must", "  must"),
    );
    site.run("check").exits(0);
}

#[test]
fn an_allow_for_a_file_type_becomes_an_exception_and_what_is_left_out_is_said() {
    let site =
        Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /cart/\nDisallow: /*?\nAllow: /*.css$\n")]);
    site.run("init").exits(0);
    let yaml = site.read("robotslint.yaml");
    assert!(yaml.contains("must-allow: [/cart/*.css]") && yaml.contains("Not listed: 1 "), "{yaml}");
    site.run("check").exits(0);
}
