//! JUnit XML: a suite for each site, and a case for each finding.

use quick_xml::escape::escape;

use super::full_text;
use crate::finding::Level;
use crate::report::Checked;
use crate::report::{Report, SiteFinding, safe};

pub fn render(report: &Report) -> String {
    let (mut suites, mut tests, mut failures) = (String::new(), 0, 0);
    for site in &report.sites {
        let name = attribute(&site.config.as_ref().map_or_else(
            || site.file.name.clone(),
            |config| format!("{} ({})", site.file.name, config.name),
        ));
        let failed = site.diagnostics.iter().filter(|diagnostic| diagnostic.level >= report.fail_on).count();
        let cases = cases(site, &name, report.fail_on);
        suites += &format!(
            "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{failed}\" errors=\"0\">\n",
            cases.len()
        );
        suites += &(cases.concat() + "  </testsuite>\n");
        (tests, failures) = (tests + cases.len(), failures + failed);
    }
    safe::log(format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites name=\"robotslint\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\">\n{suites}</testsuites>\n"
    ))
}

fn cases(site: &Checked, suite: &str, fail_on: Level) -> Vec<String> {
    if site.diagnostics.is_empty() {
        return vec![format!("    <testcase classname=\"{suite}\" name=\"no findings\"/>\n")];
    }
    let case = |finding: SiteFinding<'_>| {
        let (diagnostic, (path, at)) = (finding.diagnostic, finding.anchor());
        let (check, message, path) =
            (diagnostic.check.name(), attribute(&diagnostic.message), attribute(path));
        let text = format!(
            "{path}:{}:{}: {}[{check}]: {}",
            at.line,
            at.column,
            diagnostic.level.name(),
            escape(full_text(diagnostic))
        );
        let body = if diagnostic.level >= fail_on {
            format!("<failure type=\"{check}\" message=\"{message}\">{text}</failure>")
        } else {
            format!("<system-out>{text}</system-out>")
        };
        format!(
            "    <testcase classname=\"{suite}\" name=\"{check}: {message}\" file=\"{path}\" line=\"{}\">\n      {body}\n    </testcase>\n",
            at.line
        )
    };
    site.diagnostics.iter().map(|diagnostic| case(SiteFinding { diagnostic, site })).collect()
}

fn attribute(text: &str) -> String {
    escape(safe::line(text)).into_owned()
}
