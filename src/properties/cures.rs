//! Whoever follows a printed cure loses its finding and gains no other, and no failing run is a dead end.
//!
//! The advice is taken from the JSON report and followed as a person would, with none of the trial's code.

use proptest::prelude::*;
use serde_json::Value;

use super::seeded;
use crate::Input;

const LINE: &str = "User-agent: (\\*|\\*|Googlebot|GPTBot|Googlbot)|Crawl-delay: 1|Content-Signal: ai-train=no|\
    (Allow|Disallow|Disallow|Disallow|Disalow)(: |: |: | )(/|/|/|/|)(admin|admin/|cart/|theme/|shop/a|\\*n=|a/,/b/|)(|||\\$)";
const EXPECTATION: &str = "  - \\{crawlers: (all|Googlebot|GPTBot), (must-allow: \\[/(|shop/\\*|administration)\\]|must-block: \\[/(cart/|theme/)\\])\\}\n";

#[derive(Clone, Debug)]
struct Repository {
    old: Option<String>,
    robots: String,
    yaml: String,
    has_pages: bool,
}

impl Repository {
    fn input(&self) -> Input {
        let mut input = Input::new(self.robots.as_str()).expectations(self.yaml.as_str());
        if let Some(old) = &self.old {
            input = input.against(old.as_str());
        }
        if self.has_pages {
            let home = "<link rel=stylesheet href=/theme/site.8402523d.css><img src=/cart/logo.png>";
            input = input.known_urls(["/shop/a", "/administration"]).page("/", home);
        }
        input
    }

    fn findings(&self) -> Vec<Value> {
        let report: Value = serde_json::from_str(&crate::check(&self.input()).unwrap().to_json()).unwrap();
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["level"] != "note")
            .cloned()
            .collect()
    }

    /// Takes the steps that `advice` names. `None` if it names none that a program can take.
    fn following(&self, advice: &str, edits: &[Value], finding: &Value) -> Option<Self> {
        if advice.starts_with(", change the entry") {
            return None;
        }
        let mut next = self.clone();
        for edit in edits.iter().rev() {
            let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
            next.robots.replace_range(start..end, edit["text"].as_str().unwrap());
        }
        let line_end =
            || self.robots.match_indices('\n').nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap().0;
        if advice.starts_with(", end the rule with `*`") {
            next.robots.insert(line_end(), '*');
        }
        if let Some((line, _)) = advice.strip_prefix(", add `").and_then(|rest| rest.split_once('`')) {
            next.robots.insert_str(line_end(), &format!("\n{line}"));
        }
        // `expect` is the file's last key.
        let pastes = advice.contains("the YAML below to robotslint.yaml");
        if pastes {
            next.yaml += finding["yaml"].as_str().unwrap();
        }
        let narrows = advice.contains("write `/shop/<path>` in place of the entry `/shop/*`");
        if narrows {
            next.yaml = next.yaml.replace("/shop/*", "/shop/<path>");
        }
        let accepts = advice.contains("robotslint accept");
        if accepts {
            next.yaml = String::from_utf8(next.input().accept("Meant").unwrap()).unwrap();
        }
        (next.robots != self.robots || pastes || narrows || accepts).then_some(next)
    }
}

/// How many findings of the check are at least at this level. A finding that is told once for several lines counts once.
fn count(findings: &[Value], like: &Value) -> usize {
    findings
        .iter()
        .filter(|finding| {
            finding["rule"] == like["rule"] && (finding["level"] == "error" || like["level"] != "error")
        })
        .count()
}

fn repository() -> impl Strategy<Value = Repository> {
    let lines = |count| prop::collection::vec(LINE, count);
    let expectations = prop::collection::vec(EXPECTATION, 0..3);
    (lines(0..4), lines(0..2), lines(1..3), expectations, any::<[bool; 2]>()).prop_map(
        |(kept, lost, gained, expectations, [has_baseline, has_pages])| {
            let file = |own: &[String]| format!("User-agent: *\n{}\n", [&kept, own].concat().join("\n"));
            let yaml = if expectations.is_empty() {
                "urls: []\n".into()
            } else {
                format!("expect:\n{}", expectations.concat())
            };
            Repository { old: has_baseline.then(|| file(&lost)), robots: file(&gained), yaml, has_pages }
        },
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_cure_ends_its_finding_and_raises_no_other(site in repository()) {
        let before = site.findings();
        for finding in &before {
            let help = finding["help"].as_str().unwrap_or_default();
            prop_assert!(finding["level"] != "error" || !help.is_empty(), "a dead end: {finding}");
            let (cure, if_meant) = help.split_once("if this is meant").unwrap_or((help, ""));
            let mut edits = finding["fix"]["edits"].as_array().cloned().unwrap_or_default();
            edits.sort_by_key(|edit| edit["start"].as_u64());
            for (advice, edits) in [(cure, &edits[..]), (if_meant, &[])] {
                let Some(next) = site.following(advice, edits, finding) else { continue };
                let after = next.findings();
                let stays = |other: &&Value| other["message"] == finding["message"] && other["level"] == finding["level"];
                prop_assert!(after.iter().filter(stays).count() < before.iter().filter(stays).count(), "{advice} leaves {finding}");
                for other in &after {
                    prop_assert!(count(&before, other) > 0, "{advice} for {} raises {other}", finding["message"]);
                }
            }
        }
    }
}
