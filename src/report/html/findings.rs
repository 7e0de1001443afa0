//! Each finding in plain words, beside its lines.

use maud::{Html, html};

use super::words::{self, Tone, badge, prose};
use crate::common::file::Place;
use crate::common::grouping;
use crate::common::words::count;
use crate::finding::{Check, Diagnostic, Level};
use crate::report::headline::sentence;
use crate::report::story::Story;
use crate::report::{safe, snippet};

/// For each check, so that a flood of one kind hides no other.
const MOST_OF_ONE_CHECK: usize = 10;
const MOST_POINTS: usize = 8;
const MOST_LINES: usize = 12;

pub fn of(stories: &[Story<'_>]) -> Html {
    let (faults, notes) =
        stories.split_at(stories.partition_point(|story| story.diagnostic.level > Level::Note));
    html! {
        @if !stories.is_empty() {
            section {
                h2 { "What was found" }
                (cards(faults))
                @if !notes.is_empty() {
                    details { summary { (count(notes.len(), "minor note")) } (cards(notes)) }
                }
            }
        }
    }
}

fn cards(stories: &[Story<'_>]) -> Html {
    html! {
        @for alike in stories.chunk_by(|a, b| a.diagnostic.order() == b.diagnostic.order()) {
            @for story in alike.iter().take(MOST_OF_ONE_CHECK) { (card(story)) }
            @if alike.len() > MOST_OF_ONE_CHECK {
                p.aside { "And " (count(alike.len() - MOST_OF_ONE_CHECK, "more finding")) " of this kind, which the JSON report lists." }
            }
        }
    }
}

fn card(Story { diagnostic: story, findings, .. }: &Story<'_>) -> Html {
    let (tone, level) = match story.level {
        Level::Error => (Tone::Bad, "Error"),
        Level::Warning => (Tone::Doubt, "Warning"),
        Level::Note => (Tone::Plain, "Note"),
    };
    let mut points =
        Vec::from_iter(story.reason.as_ref().map(|reason| format!("the reason on record: {reason}")));
    points.extend(story.cost.as_ref().map(|cost| format!("this {}", cost.sentence)));
    points.extend(findings[0].notes.iter().cloned());
    points.extend(findings[1..].iter().map(|other| other.message.clone()));
    html! {
        div.card.finding.(tone.class()) {
            h3 { (badge(tone, level)) " " (prose(title(story.check))) }
            div {
                p { (prose(&sentence(&story.message))) }
                ul.aside {
                    @for point in points.iter().take(MOST_POINTS) { li { (prose(&sentence(point))) } }
                    @if points.len() > MOST_POINTS { li { "And " (count(points.len() - MOST_POINTS, "more point")) "." } }
                }
            }
            div { (lines(story)) }
            (advice(story))
        }
    }
}

/// The summaries of these checks speak the tool's own language.
fn title(check: Check) -> &'static str {
    match check {
        Check::ExpectationFailed => "The file goes against the site’s own requirements",
        Check::ExpectationRemoved => "A safeguard was removed or weakened",
        Check::ExpectationOverridden => "One of the site’s requirements checks nothing",
        Check::InvalidConfig => "The list of the site’s requirements has a mistake",
        Check::UndeclaredChange => "A change that nobody has confirmed",
        Check::SnapshotStale => "The file differs from the last approved copy",
        Check::LiveUnreachable => "Something could not be fetched from the site",
        Check::LiveDrift => "The next deploy would undo an edit made on the server",
        Check::Undecided => "The rules are too tangled to check in full",
        Check::MergedGroups => "Rules for one crawler also apply to another",
        Check::GroupDropsRules => "A crawler with rules of its own skips the general ones",
        Check::RuleOutsideGroup => "A rule does not say which crawlers it is for",
        Check::NoindexPage => "A page that should be found asks to be left out of search",
        _ => check.summary(),
    }
}

/// A line of a file, and what a finding says of it.
struct Excerpt<'a> {
    place: &'a Place,
    remark: &'a str,
    is_main: bool,
}

fn lines(story: &Diagnostic) -> Html {
    let labels =
        story.labels.iter().map(|label| Excerpt { place: &label.place, remark: &label.text, is_main: false });
    let all = [Excerpt { place: &story.place, remark: &story.mark, is_main: true }].into_iter().chain(labels);
    let mut files = grouping::by_key(all.filter(|line| line.place.span.is_some()).take(MOST_LINES), |line| {
        &line.place.file.name
    });
    for lines in &mut files {
        lines.sort_by_key(|line| line.place.line());
        lines.dedup_by_key(|line| line.place.line());
    }
    html! {
        @for lines in files {
            @let file = &lines[0].place.file;
            figure {
                figcaption { (safe::line(&file.name)) }
                @for Excerpt { place, remark, is_main } in lines {
                    @let start = place.span.as_ref().map_or(0, |span| span.start);
                    p.main[is_main] {
                        span { (file.line_number(start)) }
                        code { (words::source_line(&file.text(file.line_at(start)))) }
                        @if !remark.is_empty() { small { (prose(remark)) } }
                    }
                }
            }
        }
    }
}

fn advice(story: &Diagnostic) -> Html {
    let block = |text: &str| html! { pre { @for line in text.lines() { span { (safe::line(line)) } } } };
    html! {
        div.advice {
            h4 { "For whoever looks after the file" }
            @if let Some(cure) = story.cure.advice() { p { (prose(&sentence(&cure))) } }
            @if let Some(lines) = snippet::replacement(story) { (block(&lines)) }
            @if let Some(meant) = story.if_meant_advice() { p { (prose(&sentence(&meant))) } }
            @if let Some(yaml) = story.yaml() { (block(yaml)) }
            p.aside { code { "robotslint explain " (story.check.name()) } " says more." }
        }
    }
}
