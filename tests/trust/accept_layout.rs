//! `accept` changes its own list and no other byte, however the file is laid out.

use crate::support::Sandbox;
use crate::{GUARDED, each};

/// In a case, `KEPT` and `STALE` are entries in use and out of use, and `NEW` is what `accept` adds.
fn spelt(yaml: &str) -> String {
    yaml.replace("KEPT", "removed: 'Disallow: /old/'")
        .replace("STALE", "added: 'Disallow: /gone/'")
        .replace("{NEW}", r#"{"added": "Disallow: /admin/", "crawlers": "*", "reason": "Meant"}"#)
        .replace("NEW", r#"{added: "Disallow: /admin/", crawlers: "*", reason: Meant}"#)
}

fn site(yaml: &str) -> Sandbox {
    let old = format!(
        "User-agent: *\n{}",
        if yaml.contains("/old/") { "Disallow: /old/\n" } else { "Disallow:\n" }
    );
    Sandbox::with(&[("robots.txt", GUARDED), ("old.txt", &old), ("robotslint.yaml", yaml)])
}

#[test]
fn every_layout_is_kept() {
    let cases = [
        ("urls: [] # a", "urls: [] # a\n\naccept:\n  - NEW\n"),
        ("---\n  urls: []\n...\n", "---\n  urls: []\n\n  accept:\n    - NEW\n...\n"),
        ("accept: # a\nurls: []\n", "accept: # a\n  - NEW\nurls: []\n"),
        ("\u{FEFF}accept: [] # é\n", "\u{FEFF}accept: # é\n  - NEW\n"),
        ("'Accept' : ~", "'Accept' :\n  - NEW\n"),
        ("accept: null\n", "accept:\n  - NEW\n"),
        ("accept: [\n  # a [b]\n  ]\n", "accept: \n  # a [b]\n  \n  - NEW\n"),
        ("accept:\n- KEPT # a\n\n# b\nurls: []\n", "accept:\n- KEPT # a\n- NEW\n\n# b\nurls: []\n"),
        ("accept:\n    -   KEPT", "accept:\n    -   KEPT\n    - NEW\n"),
        ("accept:\n  - STALE", "accept:\n  - NEW\n"),
        (
            "accept:\n  # a\n  -\n    # b-c\n    STALE\n  # d\n  - KEPT\n",
            "accept:\n  # a\n  # d\n  - KEPT\n  - NEW\n",
        ),
        (
            "accept:\n  - STALE\n    reason: |\n      a\n\n      - b\n  - KEPT\n    reason: >\n      c\n      # d\n\nurls: []\n",
            "accept:\n  - KEPT\n    reason: >\n      c\n      # d\n  - NEW\n\nurls: []\n",
        ),
        ("accept:\n  - {\n      STALE\n    }\n  - {KEPT}\n", "accept:\n  - {KEPT}\n  - NEW\n"),
        (
            "accept:\n  - KEPT\n    crawlers: [\n      all,\n    ]\n",
            "accept:\n  - KEPT\n    crawlers: [\n      all,\n    ]\n  - NEW\n",
        ),
        ("accept: &a\n  - KEPT\n    reason:\n", "accept: &a\n  - KEPT\n    reason:\n  - NEW\n"),
        ("accept: [{KEPT}] # a\n", "accept: [{KEPT}, {NEW}] # a\n"),
        ("accept: [{STALE, crawlers: [all]}]\n", "accept: [{NEW}]\n"),
        ("accept: [{KEPT, reason: },KEPT]\n", "accept: [{KEPT, reason: },KEPT, {NEW}]\n"),
        (
            "accept: [\n  {STALE}, # a}\n  {KEPT}, # b\n  ]\n",
            "accept: [\n   # a}\n  {KEPT}, {NEW} # b\n  ]\n",
        ),
        ("{\"urls\": []}\n", "{\"accept\": [{NEW}],\"urls\": []}\n"),
        ("{\"accept\": []}\n", "{\"accept\": [{NEW}]}\n"),
    ];
    each(cases, |(before, after)| {
        for end in ["\n", "\r\n", "\r"].into_iter().filter(|&end| end == "\n" || before.contains('\n')) {
            let sandbox = site(&spelt(before).replace('\n', end));
            sandbox.run("accept --against old.txt --reason Meant --prune").exits(0);
            assert_eq!(sandbox.read("robotslint.yaml"), spelt(after).replace('\n', end));
            sandbox.run("check --against old.txt --fail-on warning").exits(0);
        }
    });
}

#[test]
fn the_key_goes_with_its_last_entry() {
    let cases = [
        ("urls: []\naccept:\n  - STALE\n", "urls: []\n"),
        ("urls: []\naccept: # a\n  - STALE\n", "urls: []\naccept: # a\n"),
        ("accept:\n  - STALE\n", "accept:\n"),
    ];
    each(cases, |(before, after)| {
        let sandbox = site(&spelt(before));
        sandbox.run("accept --against robots.txt --prune").exits(0);
        assert_eq!(sandbox.read("robotslint.yaml"), after);
    });
}

#[test]
fn a_layout_that_cannot_be_kept_is_left_alone() {
    let anchored = "accept:\n  - STALE\n    crawlers: &c all\nexpect: [{crawlers: *c, must-allow: /}]\n";
    each([anchored, "accept:\n  KEPT\n"].map(spelt), |yaml| {
        let sandbox = site(&yaml);
        sandbox.run("accept --against old.txt --reason Meant --prune").exits(2).says("keep its layout");
        assert_eq!(sandbox.read("robotslint.yaml"), yaml);
    });
}

#[test]
fn any_reason_stays_one_value() {
    each(["a: b # c", "\"a\\", "a\nrules: {}", "null", "- é\u{85}\u{1B}", "1e3"], |reason| {
        let sandbox = site("urls: []\n");
        sandbox.run_with(&["accept", "--against=old.txt", &format!("--reason={reason}")], b"").exits(0);
        assert_eq!(sandbox.read("robotslint.yaml").lines().count(), 4);
        sandbox.run("check --against old.txt").exits(0);
    });
}
