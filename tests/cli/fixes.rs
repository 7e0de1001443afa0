use crate::support::Sandbox;

fn fixed(text: &str, flag: &str) -> (String, String) {
    let site = Sandbox::with(&[("robots.txt", text)]);
    let output = site.run(&format!("check {flag}")).stdout;
    site.run(&format!("check {flag}")).never_says("made ");
    (site.read("robots.txt"), output)
}

#[test]
fn safe_fixes_bring_others_into_line_with_google() {
    let (text, _) = fixed(
        "\u{FEFF}useragent: *\r\nDisallow /a/ # why\r\nDisalow: /b/\r\nDisallow: /b/\r\nDisallow: /c\r\nDisallow: d/",
        "--fix",
    );
    assert_eq!(text, "User-agent: *\r\nDisallow: /a/ # why\r\nDisallow: /b/\r\nDisallow: /c\r\nDisallow: d/");
}

#[test]
fn unsafe_fixes_print_what_they_change() {
    let (text, output) = fixed("User-agent: *\nDisallow: /admin\nDisallow: cart/\n", "--unsafe-fixes");
    assert_eq!(text, "User-agent: *\nDisallow: /admin\nDisallow: /cart/\n");
    assert!(output.contains("Newly blocked") && !output.contains("Newly allowed"), "{output}");
}

#[test]
fn splitting_a_group_never_opens_what_the_star_group_blocks() {
    let (text, _) =
        fixed("User-agent: *\nCrawl-delay: 5\nUser-agent: CCBot\nDisallow: /\n", "--unsafe-fixes");
    assert_eq!(text, "User-agent: *\nCrawl-delay: 5\nDisallow:\nUser-agent: CCBot\nDisallow: /\n");
    let joined = "User-agent: bingbot\nCrawl-delay: 5\nUser-agent: *\nDisallow: /cart/\n";
    // Bing ends the group at the delay, so it needs the rule repeated.
    assert_eq!(fixed(joined, "--unsafe-fixes").0, joined.replacen('\n', "\nDisallow: /cart/\n", 1));
}

#[test]
fn no_fix_pushes_rules_past_what_crawlers_read() {
    let full = format!("User-agent: *\nDisallow: /admin\n{}Disallow: /last/\n", "# padding\n".repeat(51_194));
    assert_eq!(fixed(&full, "--unsafe-fixes").0, full);
}

#[test]
fn only_still_applies_the_whole_of_a_cure() {
    let robots = "User-agent: *\nDisallow: /a/\n\nUser-agent: Baiduspider\nCrawl-delay: 5\n\nUser-agent: DotBot\nDisallow: /\n";
    let site = Sandbox::with(&[("robots.txt", robots)]);
    site.run("check").says("add `Disallow:` and `Disallow: /a/` below `Crawl-delay: 5`");
    site.run("check --unsafe-fixes --only merged-groups").exits(0).never_says("group-drops-rules");
    site.run("test robots.txt --crawler Baiduspider /a/b").says("blocked");
}
