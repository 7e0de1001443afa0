//! Expectations that cannot mean what they say.

use crate::common::words::{code, list};
use crate::config::{Config, Located, NameList};
use crate::finding::{Check, Diagnostic, Level};
use crate::robots::crawlers::{NearMiss, near_miss};
use crate::robots::pattern::ROBOTS_PATH;
use crate::robots::{StrayKind, stray_syntax_in};

pub fn findings(config: &Config) -> Vec<Diagnostic> {
    [unknown_crawler(config), stray_syntax(config), misplaced_file(config), names_left_out(config)].concat()
}

/// Lists hold search and preview crawlers too, which nobody means to ban with them.
fn names_left_out(config: &Config) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (path, Located { value: NameList { members, left_out, .. }, span }) in &config.lists {
        if !left_out.is_empty() {
            let message = format!(
                "{} does not stand for the crawlers in it that are known for other uses than AI training: {}",
                code(format!("list:{path}")),
                list(left_out, usize::MAX)
            );
            let finding = Diagnostic::new(Check::ExpectationOverridden, config.place(span), message);
            let level = if members.is_empty() { Level::Warning } else { Level::Note };
            findings.push(finding.level(level).help("to take one in, name it beside the list"));
        }
    }
    findings
}

/// A path in a router's syntax, which would be proved as a literal that no site has.
fn stray_syntax(config: &Config) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for entry in &config.entries {
        let Some(stray) = entry.alternatives.iter().find_map(|path| stray_syntax_in(path)) else { continue };
        let meant = match stray.kind {
            StrayKind::Placeholder => "<segment>".to_owned(),
            StrayKind::Alternatives => {
                format!("{{{}}}", stray.piece[1..stray.piece.len() - 1].replace('|', ","))
            }
            // Quoting it is how one path with such a comma is written.
            StrayKind::JoinedPaths => continue,
            StrayKind::FinalComma | StrayKind::FinalQuote => String::new(),
        };
        let meant = match entry.text.rsplit_once(&stray.piece) {
            Some((before, after)) => format!("{before}{meant}{after}"),
            None => meant,
        };
        let message = format!(
            "{} holds {}, which is taken literally, so this entry proves nothing",
            code(&entry.text),
            stray.describe()
        );
        let finding =
            Diagnostic::new(Check::StraySyntax, config.place(&entry.span), message).level(Level::Error);
        findings.push(finding.help(format!("write {}", code(meant))));
    }
    findings
}

/// A `live` URL that no crawler asks for.
fn misplaced_file(config: &Config) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for (url, span) in config.live.iter().zip(&config.live_spans).filter(|(url, _)| url.path() != ROBOTS_PATH)
    {
        let message = format!(
            "no crawler reads {}: they ask only for `/robots.txt` at the root of the host",
            code(url.path())
        );
        let finding = Diagnostic::new(Check::MisplacedFile, config.place(span), message).level(Level::Error);
        findings
            .push(finding.help("put the rules in the file at the root, and name the bare origin in `live`"));
    }
    findings
}

/// A name under `crawlers` that is a slip for a real one, so that its entries speak of nobody.
fn unknown_crawler(config: &Config) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for token in &config.tokens {
        let finding = |message| Diagnostic::new(Check::UnknownCrawler, config.place(&token.span), message);
        match near_miss(&token.value) {
            Some(NearMiss::Misspelt(meant)) => findings.push(
                finding(format!("no crawler is named {}, so this entry proves nothing", code(&token.value)))
                    .level(Level::Error)
                    .help(format!("did you mean `{meant}`?")),
            ),
            Some(NearMiss::Retired(successor)) => findings.push(
                finding(format!("{} is no longer documented", code(&token.value))).level(Level::Note).help(
                    successor
                        .map_or("it can be removed".into(), |token| format!("today's name is `{token}`")),
                ),
            ),
            None => {}
        }
    }
    findings
}
