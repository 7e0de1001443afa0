//! Any three entries are refused or proved, and a closed site never passes a must-allow entry.
#![no_main]

use std::process::ExitCode;

use robotslint_fuzz::{Folder, parts};
use serde_json::json;

const ROBOTS: &str = "User-agent: *\nDisallow: /a\nAllow: /a/*.b$\nDisallow: /*?c=\nDisallow: /%7E/é\n";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [allow, block, exception] = parts(input).map(String::from_utf8_lossy);
    let mixed = json!({ "expect": [
        { "crawlers": "all", "must-allow": [allow], "must-block": [block] },
        { "crawlers": ["Googlebot", "GPTBot"], "must-allow": [exception] },
    ]});
    let closed = json!({ "robots": "closed.txt", "rules": { "site-blocked": "off" }, "expect": [
        { "crawlers": "Googlebot", "must-allow": [format!("/page{allow}")] },
    ]});
    let folder = Folder::with(&[
        ("robots.txt", ROBOTS.as_bytes()),
        ("closed.txt", b"User-agent: *\nDisallow: /\n"),
        ("mixed.yaml", mixed.to_string().as_bytes()),
        ("closed.yaml", closed.to_string().as_bytes()),
    ]);
    folder.run("check --config @mixed.yaml --offline");
    assert_ne!(folder.run("check --config @closed.yaml --offline"), ExitCode::SUCCESS);
});
