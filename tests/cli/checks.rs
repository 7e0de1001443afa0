//! Each check's page is its fixture: the example fires, and what to write instead does not.

use crate::support::Sandbox;
use crate::support::server::{Server, plain, response};
use crate::{CART, OPEN, fenced};

/// These need what a page cannot show, and have tests of their own.
const TESTED_ELSEWHERE: &[&str] = &[
    "bad-encoding",
    "byte-order-mark",
    "crawler-refused",
    "expectation-removed",
    "file-too-large",
    "invisible-character",
    "live-delivery",
    "live-drift",
    "live-mismatch",
    "live-unreachable",
    "misplaced-file",
    "no-baseline",
    "undecided",
];

fn fires(site: &Sandbox, check: &str) -> bool {
    let flags = [("old.txt", "--against"), ("urls.txt", "--urls")]
        .into_iter()
        .filter(|(file, _)| site.path(file).exists());
    let line = flags.fold("check --offline".to_owned(), |line, (file, flag)| format!("{line} {flag} {file}"));
    let run = site.run(&format!("{line} --format json"));
    let is_found = run.json()["findings"].as_array().unwrap().iter().any(|finding| finding["rule"] == check);
    // A run that could not check does not show that the fault is gone.
    assert!(is_found || run.code < 2, "{check}: {}", run.text());
    is_found
}

/// Whether the section holds any file.
fn lay_out(site: &Sandbox, page: &str, heading: &str) -> bool {
    let section = page.split("### ").find(|section| section.starts_with(heading)).unwrap();
    let files = fenced(section).into_iter().filter_map(|(info, text)| Some((info.split_once(' ')?.1, text)));
    files.map(|(name, text)| site.write(name, format!("{text}\n"))).count() > 0
}

#[test]
fn every_page_shows_a_fault_and_its_cure() {
    let manual = Sandbox::with(&[]).run("explain --all").exits(0).stdout;
    let mut wrong = Vec::new();
    for (check, page) in manual.split("\n## ").skip(1).map(|page| page.split_once('\n').unwrap()) {
        let site = Sandbox::with(&[]);
        if TESTED_ELSEWHERE.contains(&check) {
            continue;
        } else if !lay_out(&site, page, "Example") || !fires(&site, check) {
            wrong.push(format!("the example of {check} does not fire"));
        } else if !lay_out(&site, page, "Write instead") || fires(&site, check) {
            wrong.push(format!("the cure for {check} fires"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn faults_of_the_bytes_are_named() {
    let utf16: Vec<u8> = format!("\u{FEFF}{CART}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let large = format!("{OPEN}{}Disallow: /late/\n", "# padding\n".repeat(52_000));
    let cases: [(&str, &[u8]); 4] = [
        ("bad-encoding", &utf16),
        ("byte-order-mark", b"\xEF\xBB\xBFUser-agent: *\n"),
        ("invisible-character", "User-agent: *\nDisallow:\u{A0}/a/\n".as_bytes()),
        ("file-too-large", large.as_bytes()),
    ];
    for (check, bytes) in cases {
        let site = Sandbox::with(&[("robots.txt", CART)]);
        assert!(!fires(&site, check), "{check}");
        site.write("robots.txt", bytes);
        assert!(fires(&site, check), "{check}");
    }
}

#[test]
fn odd_delivery_is_a_warning() {
    let site = Sandbox::with(&[("robots.txt", CART)]);
    let findings = |answer| site.findings(&format!("check --against {}", Server::answering(answer).origin));
    assert_eq!(findings(response(200, &["Content-Type: text/html"], CART)), ["live-delivery:warning@null"]);
    assert_eq!(findings(plain(CART)), [""; 0]);
}

#[test]
fn deliberate_rules_stay_quiet() {
    for rules in [
        "Disallow: /admin/\nDisallow: /admin$\nDisallow: /x*\nDisallow: /login.php\nDisallow: /s?q=",
        "Disallow: /dist/app.*.map\nDisallow: /index.*\nDisallow: /*.fb.*\nDisallow: /*?size[]=",
        "Disallow: /1.*/\n\nUser-agent: Yahoo! Slurp\nDisallow: /",
        "# User-agent: a\nDisallow: /a/\n##User-agent: b\nDisallow: /b/\n# see \"User-agent: c\nDisallow: /c/",
        "Disallow: /{{url}}\nDisallow: /Sitemap:Index/ # a wiki page",
        "Crawl-delay: 0.5\nContent-Usage: train-ai=n\nDisallow:",
    ] {
        let site = Sandbox::with(&[("robots.txt", &format!("User-agent: *\n{rules}\n"))]);
        assert_eq!(site.findings("check"), [""; 0], "{rules}");
    }
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nNoindex: *{{ thumb }}*\n")]);
    assert_eq!(site.findings("check"), ["ignored-directive:warning@2"]);
}

#[test]
fn waiving_the_template_check_hides_no_other() {
    let robots = "User-agent: *\nDisallow: /\nSitemap: https://example.com/{{ name }}.xml\n";
    let site =
        Sandbox::with(&[("robots.txt", robots), ("robotslint.yaml", "rules:\n  unrendered-template: off\n")]);
    assert_eq!(site.findings("check"), ["site-blocked:error@2"]);
}

#[test]
fn explain_prints_a_page_or_suggests_one() {
    let site = Sandbox::with(&[]);
    site.run("explain").exits(0).says("overbroad-prefix");
    site.run("explain overbroad-prefix").exits(0).says("    Disallow: /admin$\n").never_says("```");
    site.run("explain overbraod-prefix").exits(2).says("did you mean `overbroad-prefix`?");
}

#[test]
fn faults_are_found_in_their_other_forms() {
    for (robots, finding) in [
        (
            "User-agent: Baiduspider\nHost: example.com\nUser-agent: AhrefsBot\nDisallow: /",
            "merged-groups:error@1",
        ),
        ("User-agent: *<br>\nDisallow: /a/<br>", "not-robots-txt:error@1"),
        ("User-agent: *\nDisallow: /a/\n<p>a</p>\n</body>", "not-robots-txt:error@4"),
        (
            "User-agent: *\nDisallow: /\nAllow: /$\nAllow: /robots.txt\nAllow: /ads.txt",
            "site-blocked:error@2",
        ),
        ("User-agent: *\nDisallow /a:/b/", "missing-colon:error@2"),
        ("User-agent: *\n//Disallow: /a/", "invalid-line:warning@2"),
        ("User-agent: *\nDisallow: /shop\nAllow: /shop-", "overbroad-prefix:warning@2"),
        ("User-agent: *\nDisallow: /db_backup.tar.gz", "sensitive-path:warning@2"),
        ("User-agent: *\nDisallow: /assets/js/", "assets-blocked:warning@2"),
        ("User-agent: GPTBot ClaudeBot\nDisallow: /", "invalid-user-agent:warning@1"),
        ("User-agent: *\nDisallow: /blog.*", "regex-syntax:warning@2"),
    ] {
        let site = Sandbox::with(&[("robots.txt", robots)]);
        assert_eq!(site.findings("check --fix"), [finding], "{robots}");
    }
}

#[test]
fn ignore_takes_any_marked_line_and_only_search_engines_declare_a_prefix() {
    let config = "expect: [{crawlers: GPTBot, must-block: [/admin*]}]\nignore: [{rule: sitemap-blocked, line: 'Sitemap: https://example.com/admin/s.xml'}]\n";
    let robots = "User-agent: *\nDisallow: /admin\nSitemap: https://example.com/admin/s.xml\n";
    assert_eq!(
        Sandbox::with(&[("robots.txt", robots), ("robotslint.yaml", config)]).findings("check"),
        ["overbroad-prefix:warning@2"]
    );
}

#[test]
fn ignoring_one_line_of_a_folded_finding_leaves_the_others() {
    for (check, robots, line, left) in [
        ("rule-outside-group", "Disallow: /a/\nDisallow: /b/\n", "Disallow: /a/", "error@2"),
        (
            "merged-groups",
            "User-agent: Googlebot-News\nUser-agent: Applebot\nHost: example.com\nUser-agent: b\nDisallow: /\n",
            "User-agent: Googlebot-News",
            "error@2",
        ),
        (
            "group-drops-rules",
            "User-agent: *\nDisallow: /a/\nUser-agent: GPTBot\nUser-agent: CCBot\nDisallow: /b/\n",
            "User-agent: GPTBot",
            "warning@4",
        ),
    ] {
        let config = format!("ignore: [{{rule: {check}, line: '{line}'}}]\n");
        let site = Sandbox::with(&[("robots.txt", robots), ("robotslint.yaml", &config)]);
        assert_eq!(site.findings("check"), [format!("{check}:{left}")]);
    }
}

fn expecting(rules: &str, entry: &str) -> Sandbox {
    let config = format!("expect:\n  - crawlers: Googlebot\n    {entry}\n");
    Sandbox::with(&[("robots.txt", &format!("User-agent: *\n{rules}\n")), ("robotslint.yaml", &config)])
}

#[test]
fn a_failed_expectation_names_the_line_that_was_meant_for_it() {
    for (rules, entry, cause) in [
        (
            "Disallow: /account/,/cart/",
            "must-block: [/cart/]",
            "write `Disallow: /account/` and `Disallow: /cart/`",
        ),
        ("Disallow: /embed/:slug", "must-block: [/embed/a]", "write `Disallow: /embed/*`"),
        (
            "Disallow: /*n=",
            "must-allow: ['/shirts?design=2']",
            "write `Disallow: /*?n=` and `Disallow: /*&n=`",
        ),
    ] {
        let document = expecting(rules, entry).json("check");
        let findings = document["findings"].as_array().unwrap();
        let failure = findings.iter().find(|finding| finding["rule"] == "expectation-failed").unwrap();
        assert_eq!(failure["help"], cause, "{rules}");
    }
    for (rule, miss) in [("Disallow: /export/", "blocks the folder"), ("Disallow: /export$", "ends in `$`")] {
        let site = expecting(rule, "must-block: ['/export?format=csv']");
        site.run("check").exits(1).says(miss).says("`Disallow: /export?format=csv$`");
    }
}

#[test]
fn a_parameter_rule_is_not_overbroad_for_its_own_parameter() {
    let site = expecting("Disallow: /*n=a", "must-allow: ['/shirts?n=ab']");
    assert_eq!(site.findings("check"), ["expectation-failed:error@2"]);
}

#[test]
fn an_allow_list_is_not_the_whole_site_and_its_help_ends_the_matter() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /\nAllow: /api/\n")]);
    site.run("check").exits(1).says("home page").never_says("whole site").says("must-allow: [/api/*]");
    let site = expecting("Disallow: /\nAllow: /api/", "must-block: [/]\n    must-allow: [/api/*]");
    site.write("robotslint.yaml", site.read("robotslint.yaml").replace("Googlebot", "[Googlebot, bingbot]"));
    site.run("check").exits(0);
}

#[test]
fn a_long_delay_is_an_error_only_when_it_is_new_and_very_long() {
    let delayed = |seconds| {
        format!("User-agent: *\nCrawl-delay: {seconds}\nDisallow:\n\nUser-agent: bingbot\nDisallow:\n")
    };
    for (old, new, finding) in [
        (1, 30, None),
        (1, 300, Some("warning")),
        (1, 301, Some("error")),
        (600, 86_400, Some("error")),
        (600, 600, Some("warning")),
        (86_400, 600, Some("warning")),
    ] {
        let site = Sandbox::with(&[("old.txt", &delayed(old)), ("robots.txt", &delayed(new))]);
        let expected = Vec::from_iter(finding.map(|level| format!("crawl-delay-high:{level}@2")));
        assert_eq!(site.findings("check --against old.txt"), expected, "{old} to {new}");
    }
    Sandbox::with(&[("robots.txt", &delayed(3600))]).run("check").exits(0).says("bingbot to 24 pages a day");
}

#[test]
fn a_preference_that_is_void_lost_or_unheard_is_named() {
    let reserving =
        "User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /\n\nUser-agent: GPTBot\n";
    for (robots, finding) in [
        ("User-agent: *\nContent-Signal: ai-trian=no".into(), Some("invalid-value:warning@2")),
        ("User-agent: *\nContent-Usage: Train-AI=n".into(), Some("invalid-value:warning@2")),
        ("User-agent: *\nContent-Signal: use=reference, bots=no".into(), None),
        ("License: /licence.xml".into(), Some("invalid-value:warning@1")),
        ("License: https://example.com/licence.xml".into(), None),
        ("Content-Signal: ai-train=no\nUser-agent: *\nAllow: /".into(), Some("ignored-directive:warning@1")),
        (format!("{reserving}Disallow: /\nContent-Usage: train-ai=n"), Some("ignored-directive:warning@7")),
        (format!("{reserving}Disallow: /a/"), Some("group-drops-rules:warning@5")),
        (format!("{reserving}Disallow: /"), None),
        (format!("{reserving}Disallow: /a/\nContent-Usage: train-ai=y"), None),
    ] {
        let site = Sandbox::with(&[("robots.txt", &robots)]);
        assert_eq!(site.findings("check"), Vec::from_iter(finding), "{robots}");
    }
    let site = Sandbox::with(&[("robots.txt", &format!("{reserving}Disallow: /a/\n"))]);
    site.run("check --fix --unsafe-fixes");
    assert!(site.read("robots.txt").ends_with("Disallow: /a/\nContent-Signal: search=yes, ai-train=no\n"));
}

#[test]
fn a_merged_group_is_reported_for_an_engine_only_if_the_rule_reaches_it() {
    for (token, engine) in [("Googlebot", "Googlebot"), ("bingbot", "bingbot"), ("Yandex", "YandexBot")] {
        let robots = format!("User-agent: {token}\nCrawl-delay: 5\n\nUser-agent: CCBot\nDisallow: /a/\n");
        let site = Sandbox::with(&[("robots.txt", &robots)]);
        let is_reached = site.run(&format!("test robots.txt --crawler {engine} /a/")).code == 1;
        assert_eq!(fires(&site, "merged-groups"), is_reached, "{engine}");
    }
}

/// The levels of one check's findings, notes included.
fn levels(site: &Sandbox, command: &str, check: &str) -> Vec<String> {
    let document = site.json(command);
    let findings = document["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == check);
    findings.map(|finding| finding["level"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_prefix_is_a_warning_only_if_a_common_word_starts_with_it() {
    for (path, alone, when_new) in [
        ("/admin", "warning", "error"),
        ("/de/cart", "warning", "error"),
        ("/user/admin", "note", "note"),
        ("/search", "note", "note"),
    ] {
        let robots = format!("User-agent: *\nDisallow: {path}\n");
        let site = Sandbox::with(&[("old.txt", OPEN), ("robots.txt", &robots)]);
        assert_eq!(levels(&site, "check", "overbroad-prefix"), [alone], "{path}");
        assert_eq!(levels(&site, "check --against old.txt", "overbroad-prefix"), [when_new], "{path}");
    }
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nDisallow: /admin\n")]);
    site.run("check").says("a page such as `/administration`, if you have one").says("`Disallow: /admin$`");
}

#[test]
fn what_an_owner_may_well_mean_is_a_note() {
    let open_to = |name| format!("{CART}\nUser-agent: {name}\nDisallow:\n");
    let banning = |name| format!("User-agent: {name}\nDisallow: /\n");
    let joining_star =
        |path| format!("User-agent: Applebot\nCrawl-delay: 1\nUser-agent: *\nDisallow: {path}\n");
    for (check, robots, level) in [
        ("group-drops-rules", open_to("Twitterbot"), "note"),
        ("group-drops-rules", open_to("SomeBot"), "note"),
        ("group-drops-rules", open_to("OAI-SearchBot"), "warning"),
        ("group-drops-rules", open_to("Yandex"), "warning"),
        ("invalid-user-agent", banning("WebZIP/4.0 (http://www.example.com)"), "note"),
        ("invalid-user-agent", banning("Mediapartners-Google*"), "note"),
        ("invalid-user-agent", banning("*bot"), "warning"),
        ("merged-groups", joining_star("/a/"), "note"),
        ("merged-groups", joining_star("/"), "error"),
        ("ignored-directive", "User-agent: Googlebot\nCrawl-delay: 5\n".into(), "note"),
        ("ignored-directive", format!("{OPEN}Noindex: /a/\nNoindex: /b/\n"), "warning"),
        ("sensitive-path", format!("{OPEN}Disallow: /help/backup/\n"), "note"),
        ("unknown-directive", format!("{OPEN}Host: example.com\n"), "note"),
    ] {
        assert_eq!(levels(&Sandbox::with(&[("robots.txt", &robots)]), "check", check), [level], "{robots}");
    }
}

#[test]
fn a_fix_writes_what_its_help_says_and_leaves_no_warning() {
    for (faulty, mended) in [
        ("Disallow: /embed/:slug", "Disallow: /embed/*"),
        ("Disallow: /a/,/b/", "Disallow: /a/\nDisallow: /b/"),
        ("Disallow: /(a|b)/", "Disallow: /a/\nDisallow: /b/"),
        ("Disallow: /a/# old", "Disallow: /a/ # old"),
        ("Disallow: /*?sort=", "Disallow: /*?sort=\nDisallow: /*?*&sort="),
        ("Allow: /*/a/\nDisallow: /b/a/", "Allow: /*/a/\nDisallow: /b/a/*"),
        ("Content-Signal: ai-trian=no", "Content-Signal: ai-train=no"),
        ("https://example.com/sitemap.xml", "Sitemap: https://example.com/sitemap.xml"),
        (
            "Disallow: /a/\nSitemap: https://example.com/a/s.xml",
            "Disallow: /a/\nAllow: /a/s.xml$\nSitemap: https://example.com/a/s.xml",
        ),
        (
            "Disallow: example.com/a/\nSitemap: https://example.com/s.xml",
            "Disallow: /a/\nSitemap: https://example.com/s.xml",
        ),
        (
            "Allow: /\n# endUser-agent: GPTBot\nDisallow: /",
            "Allow: /\n# end\nUser-agent: GPTBot\nDisallow: /",
        ),
        ("Allow: /\nUser-agent: GPT-Bot\nDisallow: /", "Allow: /\nUser-agent: GPTBot\nDisallow: /"),
        ("Allow: /\nUser-agent: a, b\nDisallow: /", "Allow: /\nUser-agent: a\nUser-agent: b\nDisallow: /"),
        ("Allow: /\nUser-agent: *GPTBot*\nDisallow: /", "Allow: /\nUser-agent: GPTBot\nDisallow: /"),
    ] {
        let site = Sandbox::with(&[("robots.txt", &format!("User-agent: *\n{faulty}\n"))]);
        site.run("check --fix --unsafe-fixes");
        assert_eq!(site.read("robots.txt"), format!("User-agent: *\n{mended}\n"));
        assert_eq!(site.findings("check"), [""; 0], "{mended}");
    }
}

#[test]
fn no_fix_guesses_at_what_the_owner_meant() {
    for robots in [
        "User-agent: *\nDisallow: /message\nDisallow: /admin\nDisallow: /*n=\n",
        "User-agent: *\nDisallow: /lessons/c#intro\n",
        "User-agent: *\nDisallow: https://shop.example.com/a/\nDisallow: img.example.com/b/\n",
        "User-agent: *\nDisallow: https://shop.example.com/a/\nSitemap: https://example.com/s.xml\n",
        "User-agent: *\nAllow: /*\nDisallow: /\n",
        "User-agent: *\nAllow: /docs/\nDisallow: /docs/*\n",
        "Disallow: /\n",
        "User-agent: Google\nDisallow: /\n",
        "User-agent: Mozilla/5.0 (compatible; Googlebot/2.1) SomeTool\nDisallow: /\n",
        "User-agent: *\nDisallow: / *&a= *\n",
    ] {
        let site = Sandbox::with(&[("robots.txt", robots)]);
        site.run("check --fix --unsafe-fixes");
        assert_eq!(site.read("robots.txt"), robots);
    }
}

#[test]
fn a_prefix_is_narrowed_where_it_cuts_a_page_that_must_be_allowed() {
    let site = expecting("Disallow: /a/permit\nDisallow: /admin", "must-allow: [/a/permits]");
    site.run("check --fix --unsafe-fixes").exits(0);
    let narrowed = "Disallow: /a/permit/\nDisallow: /a/permit$\nDisallow: /a/permit?\n";
    assert_eq!(site.read("robots.txt"), format!("User-agent: *\n{narrowed}Disallow: /admin\n"));
}

#[test]
fn the_cure_for_a_voided_allow_list_keeps_the_home_page_open() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nAllow: /*\nAllow: /*/$\nDisallow: /\n")]);
    site.run("check").says("`Allow: /$`").never_says("Disallow: /**");
    site.run("check --fix --unsafe-fixes");
    assert_eq!(site.read("robots.txt"), "User-agent: *\nAllow: /$\nAllow: /*/$\nDisallow: /\n");
}

#[test]
fn a_first_user_agent_line_in_a_comment_is_one_fault() {
    let site = Sandbox::with(&[("robots.txt", "# Our rules.User-agent: *\nDisallow: /a/\n")]);
    assert_eq!(site.findings("check"), ["glued-lines:error@1"]);
}

#[test]
fn advice_that_rests_on_a_guess_shows_its_edit_and_no_flag_applies_it() {
    for (faulty, help, mended) in [
        ("Disallow: /lessons/c#intro/", "write `%23`", "Disallow: /lessons/c%23intro/"),
        ("Disallow: https://shop.example.com/a/", "if this file is served by", "Disallow: /a/"),
        ("Disallow: /a/\nHost: example.com", "remove the line", "Disallow: /a/"),
        ("Disallow: /a/\nNoindex: /b/", "remove it", "Disallow: /a/"),
        (
            "Allow: /\nUser-agent: Mozilla/5.0 (compatible; GPTBot/1.1)\nDisallow: /",
            "if you mean GPTBot itself",
            "Allow: /\nUser-agent: GPTBot\nDisallow: /",
        ),
        (
            "Allow: /\nUser-agent: anthropic-ai\nDisallow: /",
            "its successor",
            "Allow: /\nUser-agent: ClaudeBot\nDisallow: /",
        ),
        // Without their User-agent line, the rules would join the group above.
        ("Allow: /\nUser-agent: cohere-ai\nDisallow: /a/", "remove the line and its rules", "Allow: /"),
        (
            "Allow: /\nUser-agent: CCBot\nUser-agent: cohere-ai\nDisallow: /",
            "remove the line,",
            "Allow: /\nUser-agent: CCBot\nDisallow: /",
        ),
    ] {
        let mut robots = format!("User-agent: *\n{faulty}\n");
        let site = Sandbox::with(&[("robots.txt", &robots)]);
        let finding = &site.json("check --fix --unsafe-fixes")["findings"][0];
        assert_eq!(site.read("robots.txt"), robots);
        assert!(finding["help"].as_str().unwrap().contains(help), "{finding}");
        for edit in finding["fix"]["edits"].as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
            robots.replace_range(start..end, edit["text"].as_str().unwrap());
        }
        assert_eq!(robots, format!("User-agent: *\n{mended}\n"));
    }
}
