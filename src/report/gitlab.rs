//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::{Finding, fingerprints, safe};
use crate::check::Level;

pub fn render(findings: &[Finding<'_>]) -> String {
    let issue = |(finding, fingerprint): (&Finding<'_>, String)| {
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
    super::json::document(&findings.iter().zip(fingerprints(findings)).map(issue).collect::<Value>())
}
