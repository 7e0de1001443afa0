use std::io::Write;

use serde_json::json;

use crate::OPEN;
use crate::support::Sandbox;

pub const GOOGLEBOT: &str = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";
const GPTBOT: &str = "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; GPTBot/1.2";
const FILTER: &str = "User-agent: *\nDisallow: /filter/\n";

fn line(url: &str, referrer: &str, agent: &str) -> String {
    format!(
        "192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] \"GET {url} HTTP/1.1\" 200 5 \"{referrer}\" \"{agent}\"\n"
    )
}

pub fn crawl(agent: &str, urls: &str) -> String {
    urls.split(' ').map(|url| line(url, "-", agent)).collect()
}

pub fn visits(urls: &str) -> String {
    urls.split(' ').map(|url| line(url, "https://www.google.com/", "Mozilla/5.0 Firefox/140.0")).collect()
}

fn site(robots: &str, name: &str, traffic: &str) -> Sandbox {
    Sandbox::with(&[("old.txt", OPEN), ("robots.txt", robots), (name, traffic)])
}

#[test]
fn changes_are_ranked_by_clicks() {
    let export = "Page,Clicks,CTR\n/tag/a,40,1.5%\n/tag/b,60,1%\n/sale/a,\"6,000\",1%\n/,3900,1%\n";
    let site = site("User-agent: *\nDisallow: /tag/\nDisallow: /sale/\n", "Pages.csv", export);
    let changes = &site.json("diff old.txt robots.txt --urls Pages.csv")["changes"];
    assert_eq!((&changes[0]["clicks"], &changes[1]["clicks"]), (&json!(6000), &json!(100)));
    let text =
        site.run("check --against old.txt --urls Pages.csv").exits(1).says("with 61% of clicks").text();
    assert!(text.find("with 60% of clicks").unwrap() < text.find("with 1% of clicks").unwrap(), "{text}");
}

#[test]
fn an_ambiguous_number_stops_only_what_needs_it() {
    let site = site(FILTER, "Pages.csv", "Page,Clicks\n/a,1.234\n");
    site.run("diff old.txt robots.txt --urls Pages.csv").exits(2).says("row 2 has `1.234` clicks");
    site.run("test robots.txt --urls Pages.csv").exits(0);
}

#[test]
fn a_column_is_picked_after_a_hash() {
    let site = site(FILTER, "moves.csv", "Before,After\n/a,/filter/a\n");
    site.run("check --urls moves.csv").exits(2).says("`Before` and `After`");
    site.run("test robots.txt --urls moves.csv#Before").exits(0);
    site.run("test robots.txt --urls mo*.csv#After").exits(1);
    site.write("robotslint.yaml", "urls: ['moves.csv#After']\n");
    site.run("check").says("known-url-blocked");
    site.write("list#1.txt", "/a\n");
    site.run("test robots.txt --urls list#1.txt").exits(0);
    site.run("test robots.txt --urls list#1.txt#URL").exits(2).says("no table");
}

#[test]
fn a_change_says_whose_requests_it_saves() {
    let log = crawl(GOOGLEBOT, "/filter/a /filter/a /filter/b /")
        + &crawl("Googlebot-Image/1.0", "/filter/c")
        + &crawl(GPTBOT, "/filter/a /tmp/a /tmp/b /tmp/c /")
        + &crawl("NewBot/1.0", "/new/a /")
        + &visits("/");
    let site = site(FILTER, "access.log", &log);
    let diff = |flags: &str| site.run(&format!("diff old.txt robots.txt --urls access.log{flags}")).exits(1);
    diff("").says("saves 75% of Googlebot's requests, costs no known clicks");
    assert_eq!(diff(" --crawler Googlebot --format json").json()["changes"][0]["requests"], 3);
    site.write("robots.txt", "User-agent: *\nDisallow: /tmp/\n");
    diff("").says("saves 60% of GPTBot's requests");
    site.write("robots.txt", "User-agent: newbot\nDisallow: /new/\n");
    diff(" --crawler NEWBOT").says("saves 50% of NEWBOT's requests");
}

#[test]
fn only_visits_from_search_make_pages() {
    let site = site(FILTER, "access.log", &crawl(GOOGLEBOT, "/filter/a"));
    site.run("check --against old.txt --urls access.log").never_says("known-url-blocked");
    site.write("access.log", visits("/filter/a /filter/a /b"));
    site.run("check --against old.txt --urls access.log")
        .exits(1)
        .says("known-url-blocked")
        .says("1 of 2 known pages, with 67% of clicks");
}

#[test]
fn requests_and_pages_on_other_hosts_are_left_out_separately() {
    let log = [("example.com:8080", "/filter/a"), ("example.com:8080", "/"), ("other.example", "/filter/b")];
    let log: String = log.map(|(host, url)| format!("{host} {}", crawl(GOOGLEBOT, url))).concat();
    let site = site(FILTER, "access.log", &log);
    site.write("pages.txt", "https://preview.example/filter/page\n");
    site.write("robotslint.yaml", "live: https://example.com\nurls: [access.log, pages.txt]\n");
    site.run("check --offline --against old.txt").says("50% of Googlebot's requests").says("`/filter/page`");
}

#[test]
fn nothing_private_reaches_any_output() {
    let urls = "/filter/a?token=s3cr3t /filters?s3cr3t /jo@s3cr3t.example/a?b=c /shop?colour=red&t=s3cr3t /a;s=s3cr3t/b";
    let log = visits(urls) + &crawl(GOOGLEBOT, urls) + "192.0.2.7 \"GET /?t=s3cr3t\n";
    let site = site(
        "User-agent: *\nDisallow: /filter\nDisallow: /*=red\nDisallow: /jo\nDisallow: /a\n",
        "access.log",
        &log,
    );
    site.write("robotslint.yaml", "expect:\n  - crawlers: all\n    must-allow: ['/filter*']\n");
    let commands = [
        ("check --against old.txt --verbose", "text json markdown sarif github"),
        ("diff old.txt robots.txt", "text json markdown"),
        ("test robots.txt", "text json"),
        ("crawlers robots.txt", "text json"),
    ];
    for (command, formats) in commands {
        for format in formats.split(' ') {
            let run = site.run(&format!("{command} --urls access.log --format {format}"));
            assert!(run.stdout.len() > 100, "{command}: {}", run.stderr);
            run.never_says("s3cr3t").never_says("192.0.2.7");
        }
    }
    // The verdict is the real URL's.
    site.run("test robots.txt --urls access.log")
        .says("blocked\t")
        .says("/shop?colour=…&t=…")
        .says("5 blocked");
}

#[test]
fn a_table_of_user_agents_or_addresses_is_a_log() {
    let tables = [
        "client_ip,request_url,user_agent\n192.0.2.7,https://example.com/filter/a?t=s3cr3t,@\n",
        "Requests in May\n\nUser Agent\tReferrer\tPath\tQuery\n@\thttps://example.com/\t/filter/a\tt=s3cr3t\n",
        "\"ua\",\"remote_addr\",\"request\"\n\"@\",\"192.0.2.7\",\"GET /filter/a?t=s3cr3t HTTP/1.1\"\n",
        "Seite;Browser\n/filter/a?t=s3cr3t;\"@\"\n",
        "/filter/a?t=s3cr3t,@\n",
    ];
    for table in tables {
        let site = site(FILTER, "log.csv", &table.replace('@', GOOGLEBOT));
        let diff = "diff old.txt robots.txt --urls log.csv";
        site.run(diff).exits(1).says("saves 100% of Googlebot's requests").never_says("s3cr3t");
    }
    let unusable = [
        ("Page,Visitor\n/filter/a?t=s3cr3t,192.0.2.7\n", "no user agents"),
        ("url,client_ip\n/filter/a?t=s3cr3t,a81f3\n", "no user agents"),
        ("a,b,user_agent\nhttps://example.com/?t=s3cr3t,https://example.com/,GPTBot\n", "FILE#Column"),
    ];
    for (table, cause) in unusable {
        let run = site(FILTER, "log.csv", table).run("diff old.txt robots.txt --urls log.csv");
        run.exits(2).says(cause).never_says("s3cr3t").never_says("192.0.2.7");
    }
    let site = site(FILTER, "log.csv", unusable[2].0);
    site.run("crawlers robots.txt --urls log.csv#a").exits(0).says("In the log");
}

#[test]
fn a_log_in_an_unknown_format_is_not_quoted() {
    for log in [
        "client.example GET /a?token=s3cr3t 200\n",
        "May\nJune\nfrom 192.0.2.7 came s3cr3t.\n/\nat 192.0.2.7\n",
    ] {
        let run = site(FILTER, "access.log", log).run("check --urls access.log");
        run.says("may be from a log").never_says("s3cr3t").never_says("192.0.2.7");
    }
}

#[test]
fn rotated_logs_are_read_together() {
    let site = site("User-agent: GPTBot\nDisallow: /\n", "logs/access.log", "");
    site.write(
        "logs/access.log.1",
        crawl(GPTBOT, "/robots.txt /a/1") + "cut off\n" + &crawl("NewBot/1.0", "/"),
    );
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all((crawl(GPTBOT, "/a/2") + &crawl(GOOGLEBOT, "/b/1")).as_bytes()).unwrap();
    site.write("logs/access.log.2.gz", packed.finish().unwrap());

    let report = site.json("crawlers robots.txt --urls logs/access.log*");
    let sections = json!([
        { "section": "/a/", "requests": 2, "blocked_requests": 2 },
        { "section": "/", "requests": 1, "blocked_requests": 0 },
    ]);
    assert_eq!(
        report["log"][0],
        json!({ "crawler": "GPTBot", "requests": 3, "blocked_requests": 2, "sections": sections })
    );
    assert_eq!(report["other_bots"][0]["name"], "NewBot");
    site.run("crawlers robots.txt --urls logs/access.log*")
        .says("/a/ 67%, / 33%")
        .says("only a claim")
        .says("1 line of logs/access.log.1 could not be read, starting with line 3");
    site.write("pages.txt", "/a\n");
    site.run("crawlers robots.txt --urls pages.txt").exits(2).says("no access log");
}

#[test]
fn a_whole_user_agent_names_its_crawler() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: GPTBot\nUser-agent: NewBot\nDisallow: /\n")]);
    let test = |crawler| site.run_with(&["test", "robots.txt", "--crawler", crawler, "/a"], b"");
    test(GPTBOT).exits(1).says("for GPTBot");
    test("Mozilla/5.0 (compatible; NewBot/2.0)").exits(1);
    test(GOOGLEBOT).exits(0);
    test("Googlebot,GPTBot").exits(1).says("for Googlebot");
    test("Mozilla/5.0 (X11; Linux) Firefox/140.0").exits(2).says("names no crawler");
}

#[test]
fn the_table_shows_preferences_where_there_are_any() {
    let site = Sandbox::with(&[("robots.txt", OPEN)]);
    site.run("crawlers robots.txt").never_says("Preferences");
    site.write("robots.txt", "User-agent: *\nContent-Signal: ai-train=no\nAllow: /\n");
    site.run("crawlers robots.txt").says("Preferences").says("ai-train=no");
    let signals = json!([{ "label": "ai-train", "value": "no", "has_exceptions": false }]);
    assert_eq!(site.json("crawlers robots.txt")["crawlers"][0]["signals"], signals);
}
