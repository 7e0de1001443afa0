//! SARIF 2.1.0, as GitHub's code scanning reads it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{fingerprints, full_text};
use crate::finding::Check;
use crate::report::{Job, Report, SiteFinding};

const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// Code scanning refuses a run with more. The worst come first, and the run says that it was cut.
const MOST_RESULTS: usize = 25_000;

pub fn render(report: &Report, findings: &[SiteFinding<'_>]) -> String {
    let (kept, cut) = findings.split_at(findings.len().min(MOST_RESULTS));
    let mut checks: Vec<Check> = kept.iter().map(|finding| finding.diagnostic.check).collect();
    checks.sort_unstable();
    checks.dedup();
    let result = |(finding, fingerprint): (&SiteFinding<'_>, String)| {
        let (diagnostic, (path, at)) = (finding.diagnostic, finding.anchor());
        // In a SARIF message, `[text](target)` is a link.
        let text = full_text(diagnostic).replace("](", "\\](");
        json!({
            "ruleId": diagnostic.check.name(),
            "ruleIndex": checks.binary_search(&diagnostic.check).unwrap_or_default(),
            "level": diagnostic.level.name(),
            "message": { "text": text },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": utf8_percent_encode(path, ESCAPED_IN_URI).to_string() },
                "region": { "startLine": at.line, "startColumn": at.column, "endLine": at.line, "endColumn": at.end_column },
            } }],
            // The upload step fills in `primaryLocationLineHash`, and warns if it finds another value there.
            "partialFingerprints": { "robotslint/v1": fingerprint },
        })
    };
    let remarks = report
        .asides
        .remarks
        .iter()
        .cloned()
        .chain((!cut.is_empty()).then(|| format!("{} more findings are left out", cut.len())));
    let notifications: Value =
        remarks.map(|text| json!({ "level": "note", "message": { "text": text } })).collect();
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "robotslint", "version": env!("CARGO_PKG_VERSION"), "rules": checks.iter().map(rule).collect::<Value>() } },
            "invocations": [{ "executionSuccessful": report.job != Job::Refused, "toolExecutionNotifications": notifications }],
            "columnKind": "unicodeCodePoints",
        }],
    });
    // `json!` would copy every result.
    log["runs"][0]["results"] = kept.iter().zip(fingerprints(kept)).map(result).collect();
    crate::report::json::document(&log)
}

fn rule(check: &Check) -> Value {
    json!({
        "id": check.name(),
        "name": check.name(),
        "shortDescription": { "text": check.summary() },
        "fullDescription": { "text": check.summary() },
        "help": { "text": check.page(), "markdown": check.page() },
        "defaultConfiguration": { "level": check.level().name() },
    })
}
