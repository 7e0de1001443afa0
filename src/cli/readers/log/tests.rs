use std::io::{BufReader, Read};

use super::filter::LogSummary;
use super::*;
use crate::site::traffic::{Request, Sender, UserAgents};
use crate::{Crawler, Robots};

const GOOGLEBOT: &str = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)";
const FIREFOX: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

fn each_request(log: &[u8], visit: &mut dyn FnMut(&Request<'_>)) -> Result<LogSummary> {
    let crawlers: Vec<Crawler> = Crawler::catalogue().chain([Crawler::named("X11")]).collect();
    let crawlers = if log.starts_with(b"x11 ") { &crawlers[..] } else { &crawlers[..crawlers.len() - 1] };
    let format = LogFormat::of(log).expect("a log");
    let agents = UserAgents::new(crawlers);
    let mut filter = RequestFilter::new(&agents, visit);
    format.read(BufReader::new(log), &mut filter)?;
    filter.finish()
}

/// Each request as `sender host url`.
fn requests(log: impl AsRef<[u8]>) -> (Vec<String>, LogSummary) {
    let mut seen = Vec::new();
    let summary = each_request(log.as_ref(), &mut |request| {
        let sender = match request.sender {
            _ if request.is_from_search => "search",
            Sender::Crawler(crawler) => crawler.token(),
            Sender::OtherBot(name) => name,
            Sender::NoBot => "nobody",
        };
        seen.push(format!("{sender} {}{}", request.host.unwrap_or_default(), request.url));
    });
    (seen, summary.unwrap())
}

/// Whether the log's one request is for exactly this URL.
fn asks_for(log: impl AsRef<[u8]>, url: &str) -> bool {
    let policy =
        Robots::parse(format!("User-agent: *\nDisallow: {url}$\n")).policy(&Crawler::named("Googlebot"));
    let mut matches = Vec::new();
    each_request(log.as_ref(), &mut |request| matches.push(request.url.winner(&policy).is_some())).unwrap();
    matches == [true]
}

fn combined(request: &str, status: u16, referrer: &str, agent: &str) -> String {
    format!(
        "192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] \"{request} HTTP/1.1\" {status} 512 \"{referrer}\" \"{agent}\"\n"
    )
}

#[test]
fn every_format_gives_the_same_request() {
    let logs = [
        r#"Example.com:443 192.0.2.7 - jo [03/Jan/2027:10:00:00 +0000] "GET /a?b=c HTTP/2.0" 200 5 "-" "@" "-" 0.1"#,
        r#"192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] "example.com" "GET /a?b=c HTTP/1.1" 200 5 "-" "@""#,
        r#""example.com" 192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] "GET /a?b=c HTTP/1.1" 200 5 "@""#,
        r#"192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] example.com "GET /a?b=c HTTP/1.1" 200 5 "@" "192.0.2.8""#,
        r#"{"RequestHost":"example.com","RequestPath":"/a?b=c","DownstreamStatus":200,"request_User-Agent":"@"}"#,
        r#"{"x-host-header":"example.com","cs-uri-stem":"/a","cs-uri-query":"b=c","cs(User-Agent)":"Mozilla/5.0%20(compatible;%20Googlebot/2.1)"}"#,
        r#"h2 2027-01-03T10:00:00Z app/a/1 192.0.2.7:1 10.0.0.1:80 0 0 0 200 200 3 5 "GET https://example.com:443/a?b=c HTTP/2.0" "@" - - arn "Root=1" "-""#,
        "#Version: 1.0\n#Fields: c-ip cs(Host) cs-uri-stem cs(User-Agent) cs-uri-query x-host-header\n\
         192.0.2.7\td1.example.net\t/a\tMozilla/5.0%20(compatible;%20Googlebot/2.1)\tb=c\texample.com",
        "#Software: IIS\n#Fields: cs-uri-stem cs-uri-query c-ip cs(User-Agent) cs-host\n\
         /a b=c 192.0.2.7 Mozilla/5.0+(compatible;+Googlebot/2.1) example.com",
        r#"{"ts":1.5,"request":{"host":"example.com","uri":"/a?b=c","headers":{"User-Agent":["@","x"]}},"status":200}"#,
        r#"{"ClientRequestHost":"example.com","ClientRequestURI":"\/a?b=c","ClientRequestUserAgent":"@"}"#,
        r#"{"host":"example.com","url":"/a?b=c","request_user_agent":"@","referer":null}"#,
        r#"{"httpRequest":{"requestUrl":"https://example.com/a?b=c","userAgent":"@"}}"#,
        r#"{"uri":"/index.php","request":"GET /a?b=c HTTP/1.1","http_user_agent":"@","host":"example.com"}"#,
        r#"{"uri":"/a","args":"b=c","user_agent":"@","host":"example.com"}"#,
        r#"[{"requestId":"1","message":"\"}","host":"x.example.net","proxy":{"path":"/a?b=c","userAgent":["@"],"host":"example.com"}},
            {"requestId":"1","proxy":{"path":"/a?b=c","userAgent":["@"],"host":"example.com"}}]"#,
        "# From May\n[ {\"url\": \"https://example.com/a?b=c\", \"user_agent\": \"@\"} ]",
        "{\n  \"url\": \"https://example.com/a?b=c\",\n  \"user_agent\": \"@\"\n}",
    ];
    for log in logs.map(|log| log.replace('@', GOOGLEBOT)) {
        for log in [log.clone(), format!("\n{log}\n\n").replace('\n', "\r\n")] {
            let (seen, summary) = requests(&log);
            assert_eq!(
                (&seen[..], summary.unreadable),
                (&["Googlebot example.com/a?b=…".to_owned()][..], 0),
                "{log}"
            );
            assert!(asks_for(&log, "/a?b=c"), "{log}");
        }
    }
}

#[test]
fn escapes_are_undone_once() {
    let sent = r#"/caf%C3%A9/"a\b"/100%25"#;
    assert!(asks_for(combined(r"GET /caf\xC3\xA9/\x22a\x5Cb\x22/100%25", 200, "-", GOOGLEBOT), sent));
    assert!(asks_for(combined(r#"GET /caf\xc3\xa9/\"a\\b\"/100%25"#, 200, r"\\", GOOGLEBOT), sent));
    let cloudfront =
        "#Fields: x-edge-location cs-uri-stem cs(User-Agent)\nA\t/caf%25C3%25A9/%22a%5Cb%22/100%2525\tGPTBot";
    assert!(asks_for(cloudfront, sent));
    assert!(asks_for(b"{\"request_uri\":\"/caf\xE9\",\"user_agent\":\"GPTBot\"}", "/caf%E9"));
}

#[test]
fn a_new_header_changes_the_columns() {
    let log = "#Fields: cs-uri-stem cs(User-Agent)\n/a GPTBot\n#Fields: cs(User-Agent) time cs-uri-stem\nGPTBot 1 /b\n/c\n";
    let (seen, summary) = requests(log);
    assert_eq!(seen, ["GPTBot /a", "GPTBot /b"]);
    assert_eq!(summary.first_unreadable_line, Some(5));
}

#[test]
fn a_visit_from_search_is_a_page_that_a_person_was_served() {
    let google = "https://www.google.com/";
    let log = [
        combined("GET /page?srsltid=1", 200, google, FIREFOX),
        combined("GET /cached", 304, google, FIREFOX),
        combined("GET /missing", 404, google, FIREFOX),
        combined("GET /moved", 301, google, FIREFOX),
        combined("POST /form", 200, google, FIREFOX),
        combined("GET /advert?gclid=1", 200, google, FIREFOX),
        combined("GET /direct", 200, "-", FIREFOX),
        combined("GET /bot", 200, google, "NewBot/1.0"),
        combined("OPTIONS *", 200, "-", GOOGLEBOT),
    ];
    let (seen, summary) = requests(log.concat());
    assert_eq!(seen, ["search /page", "search /cached", "NewBot /bot"]);
    assert_eq!(summary.unreadable, 0);
    let netlify = |status| {
        format!(
            r#"{{"url":"/{status}","status_code":{status},"referrer":"{google}","user_agent":"{FIREFOX}"}}"#
        )
    };
    assert_eq!(requests([netlify(200), netlify(404)].join("\n")).0, ["search /200"]);
    // A robots.txt that names a word of a browser's header must not hide its visits.
    assert_eq!(requests(format!("x11 {}", log[1])).0, ["search x11/cached"]);
}

#[test]
fn lines_are_counted_past_those_that_cannot_be_read() {
    let line = combined("GET /a", 200, "-", GOOGLEBOT);
    let cut = &line[..line.len() - 2];
    let log =
        format!("{}{cut}\n{}\n{}", line.repeat(5000), "x".repeat(3 << 20), line.repeat(5000).trim_end());
    let (seen, summary) = requests(log);
    assert_eq!((seen.len(), summary.unreadable, summary.first_unreadable_line), (10_000, 2, Some(5001)));

    let object = "{\"url\": \"/a\",\n\"user_agent\": \"GPTBot\"},\n";
    let (seen, summary) = requests(format!("[{}{{\"url\":", object.repeat(20_000)));
    assert_eq!((seen.len(), summary.unreadable, summary.first_unreadable_line), (20_000, 1, Some(40_001)));
}

#[test]
fn a_log_that_cannot_be_used_is_refused_and_never_quoted() {
    let cases = [
        (r#"192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] "GET /?t=s3cr3t HTTP/1.1" 200 5"#, "Common format"),
        (
            r#"192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] "GET /?t=s3cr3t HTTP/1.1" 200 5 "-" "-" 1 "web@file""#,
            "no user agents",
        ),
        (
            r#"192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] "GET /?t=s3cr3t HTTP/1.1" 200 5 "-" "192.0.2.8""#,
            "no user agents",
        ),
        (r#"{"url":"example.com/?t=s3cr3t","user_agent":"GPTBot"}"#, "gives a URL"),
        ("#Fields: c-ip cs-uri-stem cs-uri-query\n192.0.2.7 / t=s3cr3t", "no user agents"),
        (r#"{"client":"192.0.2.7","url":"/?t=s3cr3t"}"#, "no user agents"),
        (r#"{"client":"192.0.2.7","where":"/?t=s3cr3t"}"#, "no line of it"),
        ("2027-01-03\t192.0.2.7\tGET\t/\tt=s3cr3t", "no line of it"),
        ("2027/01/03 [error] open() failed, client: 192.0.2.7, request: /?t=s3cr3t", "no line of it"),
    ];
    for (log, cause) in cases {
        let message = format!("{:#}", each_request(log.as_bytes(), &mut |_| {}).unwrap_err());
        assert!(
            message.contains(cause) && !message.contains("192.0") && !message.contains("s3cr3t"),
            "{message}"
        );
    }
}

#[test]
fn lists_and_exports_are_no_logs() {
    let texts = [
        "",
        "/a\n/b\n",
        "#Fields: all of them\n/a\n",
        "[Pages]\n/a\n",
        "Address,IP Address,Version\nhttps://example.com/,192.0.2.7,\"HTTP/1.1\"\n",
        "https://example.com/,192.0.2.7\n",
    ];
    for text in texts {
        assert_eq!(LogFormat::of(text.as_bytes()), None, "{text}");
    }
}

#[test]
fn a_failure_to_read_is_an_error() {
    let cut_short = flate2::read::GzDecoder::new(&b"\x1F\x8B\x08"[..]);
    let log = combined("GET /a", 200, "-", GOOGLEBOT).repeat(20_000);
    let (agents, ignore) = (UserAgents::new(&[]), &mut |_: &Request<'_>| {});
    let text = BufReader::new(log.as_bytes().chain(cut_short));
    assert!(LogFormat::Combined.read(text, &mut RequestFilter::new(&agents, ignore)).is_err());
}
