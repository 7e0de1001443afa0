use crate::CART;
use crate::support::Sandbox;

const ROBOTS: &str =
    "User-agent: Googlebot\nDisallow: /a\nDisallow: /a/b\nAllow: /a/*\n\nUser-agent: *\nDisallow: /\n";

#[test]
fn a_few_urls_are_explained() {
    let site = Sandbox::with(&[("robots.txt", ROBOTS)]);
    let run = site
        .run("test robots.txt --crawler Googlebot-Image --crawler GPTBot --crawler AdsBot-Google /a/b /é");
    insta::assert_snapshot!(run.exits(1).stdout);
    site.run("test robots.txt admin").exits(2).says("write `/admin`");
    site.run("test robots.txt /b --crawler Google-Bot").says("did you mean `Googlebot`?");
}

#[test]
fn many_urls_come_crawler_by_crawler_in_their_order() {
    let urls: Vec<String> =
        (0..9000).map(|n| format!("https://example.com/{}/{n}", ["cart", "shop"][n % 2])).collect();
    let site = Sandbox::with(&[("robots.txt", CART), ("urls.txt", &urls.join("\n"))]);
    let line = "test robots.txt --crawler GPTBot --crawler AdsBot-Google --urls urls.txt";
    let document = site.json(line);
    let got =
        document["results"].as_array().unwrap().iter().map(|row| {
            (row["crawler"].as_str().unwrap(), row["url"].as_str().unwrap(), row["allowed"] == true)
        });
    let wanted = ["GPTBot", "AdsBot-Google"].into_iter().flat_map(|token| {
        urls.iter().map(move |url| (token, url.as_str(), token != "GPTBot" || url.contains("shop")))
    });
    assert!(got.eq(wanted));
    let text = site.run(line).exits(1).says("13,500 allowed, 4,500 blocked").stdout;
    assert!(
        text.starts_with("blocked\tGPTBot\thttps://example.com/cart/0\tline 2: Disallow: /cart/\nallowed\t")
    );
    assert_eq!(text.lines().count(), 18_000);
}

#[test]
fn the_dialect_can_be_chosen() {
    let site = Sandbox::with(&[("robots.txt", "User-agent: *\nDisalow: /a/\n")]);
    site.run("test robots.txt /a/ --crawler GPTBot").exits(0);
    site.run("test robots.txt /a/ --crawler GPTBot --dialect google").exits(1);
}

#[test]
fn crawlers_shows_who_may_fetch_what() {
    let site = Sandbox::with(&[("robots.txt", ROBOTS)]);
    let document = site.json("crawlers robots.txt");
    let access = |token: &str| {
        document["crawlers"].as_array().unwrap().iter().find(|row| row["token"] == token).unwrap()["access"]
            .clone()
    };
    assert_eq!(["Googlebot", "GPTBot", "AdsBot-Google"].map(access), ["part", "nothing", "everything"]);
    site.run("crawlers").exits(0).says("OpenAI");
}
