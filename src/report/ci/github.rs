//! Workflow commands that GitHub shows as annotations.

use super::full_text;
use crate::common::words::shortened;
use crate::finding::Level;
use crate::report::{Report, SiteFinding, TextOptions, safe, story, text};

/// The runner cuts a message at 4,096 UTF-16 units.
const LONGEST_MESSAGE: usize = 2000;

pub fn render(report: &Report, options: TextOptions) -> String {
    let sites = story::by_site(report, options);
    let stories = story::told(&sites);
    let annotations: String = stories.iter().copied().map(annotation).collect();
    let mut footer = story::folded(&sites).map_or_default(|folded| folded + "\n");
    footer += &text::footer(report, &stories, TextOptions { is_verbose: true, ..TextOptions::default() });
    safe::without_legacy_commands(annotations) + &safe::log(footer)
}

fn annotation(finding: SiteFinding<'_>) -> String {
    let (diagnostic, (path, at)) = (finding.diagnostic, finding.anchor());
    let command = if diagnostic.level == Level::Note { "notice" } else { diagnostic.level.name() };
    let mut message = full_text(diagnostic);
    // A cure that is cut short would not work, so a long one is left to the summary.
    if message.chars().count() > LONGEST_MESSAGE {
        let brief = crate::finding::Diagnostic {
            cure: Default::default(),
            if_meant: Vec::new(),
            ..diagnostic.clone()
        };
        message = full_text(&brief.note("the help is in the log"));
    }
    format!(
        "::{command} file={},line={},col={},endColumn={},title=robotslint ({})::{}\n",
        escaped(&safe::line(path)).replace(':', "%3A").replace(',', "%2C"),
        at.line,
        at.column,
        at.end_column,
        diagnostic.check.name(),
        escaped(&shortened(&message, LONGEST_MESSAGE)),
    )
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
