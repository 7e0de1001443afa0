//! Content-Signal and Content-Usage lines that state less than they seem to.

use foldhash::HashSet;

use super::LintContext;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Safety};
use crate::preferences::{self, Fault, SignalLine, Spelling};
use crate::prover::access::Access;
use crate::robots::{Line, PolicyKey};

/// `invalid-value` for a preference that a slip makes void.
pub fn invalid_preference(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let SignalLine { spelling, fault, .. } = SignalLine::read(cx.robots, line)?;
    let (name, text) = (spelling.name(), code(cx.text(&line.span())));
    let (message, help) = match fault? {
        Fault::Label { written, meant } => {
            let meant = spelling.label(&meant).to_string();
            let message = format!("{name} has no preference named {}, so crawlers ignore it", code(&written));
            let finding = cx
                .finding(Check::InvalidValue, &line.span(), message)
                .help(format!("write {}", code(&meant)));
            let mended = cx.text(&line.value).replacen(&format!("{written}="), &format!("{meant}="), 1);
            return Some(cx.rewrite(finding, &line.value, mended, Safety::Unsafe));
        }
        Fault::Value { label, written } => {
            let key = spelling.label(&label);
            let pairs: Vec<String> =
                label.values().iter().map(|value| format!("`{key}={}`", spelling.value(value))).collect();
            let problem =
                if written.is_empty() { "no value".into() } else { format!("the value {}", code(written)) };
            (
                format!("`{key}` has {problem}, which {name} does not define, so crawlers ignore it"),
                format!("write {}", pairs.join(" or ")),
            )
        }
        Fault::Dictionary => (
            format!("{text} is malformed, so crawlers ignore every preference on the line"),
            "write lower-case pairs with no space around `=`, such as `search=y, train-ai=n`".into(),
        ),
        Fault::Pair => {
            let pairs = match spelling {
                Spelling::ContentSignal => "search=yes, ai-input=yes, ai-train=no",
                Spelling::ContentUsage => "search=y, train-ai=n",
            };
            (
                format!("{text} is malformed, so crawlers may ignore it"),
                format!("write pairs such as `{pairs}`"),
            )
        }
    };
    Some(cx.finding(Check::InvalidValue, &line.span(), message).help(help))
}

/// `ignored-directive` for a preference in no group, or in one whose crawlers may fetch nothing.
pub fn ignored_preferences(cx: &LintContext<'_>) -> Vec<Diagnostic> {
    if !preferences::has_any(cx.robots) {
        return Vec::new();
    }
    let heard = lines_of_fetching_crawlers(cx);
    let mut findings = Vec::new();
    for line in &cx.reading.lines {
        let start = line.name.start;
        if Spelling::of(cx.robots, line).is_none() || cx.is_faulty(&line.span()) || heard.contains(&start) {
            continue;
        }
        let agent =
            cx.reading.group_at(start).map(|group| &cx.reading.lines[cx.reading.groups[group].lines.start]);
        let why = match agent {
            Some(agent) => {
                format!("it stands under {}, which may fetch nothing", code(cx.text(&agent.span())))
            }
            None => "it has no User-agent line above it".into(),
        };
        let message = format!("{} applies to no URL, since {why}", code(cx.text(&line.span())));
        let finding = cx
            .finding(Check::IgnoredDirective, &line.span(), message)
            .showing(agent.map(|agent| cx.robots.place(agent.span())))
            .help("move it below each User-agent line whose crawler may fetch pages, or remove it");
        findings.push(finding);
    }
    findings
}

/// Where the lines start that some crawler reads which may fetch a URL.
fn lines_of_fetching_crawlers(cx: &LintContext<'_>) -> HashSet<usize> {
    let (mut starts, mut seen) = (HashSet::default(), HashSet::default());
    for class in cx.site.scope.classes(|crawler| cx.robots.policy_key(crawler)) {
        if Access::of(&cx.robots.policy(class[0]), &cx.advisor) == Ok(Access::Nothing) {
            continue;
        }
        let PolicyKey { dialect, groups } = cx.robots.policy_key(class[0]);
        let reading = cx.robots.reading(dialect);
        for &group in groups.iter().filter(|&&group| seen.insert((dialect, group))) {
            starts.extend(
                reading.lines[reading.groups[group].lines.clone()].iter().map(|line| line.name.start),
            );
        }
    }
    starts
}
