//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::fingerprints;
use crate::finding::Level;
use crate::report::{SiteFinding, safe};

pub fn render(findings: &[SiteFinding<'_>]) -> String {
    let issue = |(finding, fingerprint): (&SiteFinding<'_>, String)| {
        let (diagnostic, (path, at)) = (finding.diagnostic, finding.anchor());
        let severity = match diagnostic.level {
            Level::Error => "critical",
            Level::Warning => "minor",
            Level::Note => "info",
        };
        json!({
            "description": safe::line(&diagnostic.message),
            "check_name": diagnostic.check.name(),
            "fingerprint": fingerprint,
            "severity": severity,
            "location": { "path": path, "lines": { "begin": at.line } },
        })
    };
    crate::report::json::document(&findings.iter().zip(fingerprints(findings)).map(issue).collect::<Value>())
}
