//! The one adapter in front of annotate-snippets, which gets only short, clean lines.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Origin, Patch, Renderer, Snippet};

use super::options::{GREEN, TextOptions};
use super::safe;
use crate::common::file::{Edit, File, Place, Span};
use crate::common::grouping;
use crate::finding::{Diagnostic, Level};

/// How much of a long line is kept before and after the start of its mark, in bytes.
const BEFORE: usize = 200;
const AFTER: usize = 400;

/// The renderer shows up to this many unmarked lines between two marks.
const SHOWN_GAP: usize = 3;

/// Lines further apart go to separate snippets, since a gap costs time for each line.
const WIDEST_GAP: usize = 2000;

/// The widest gutter, and `= note: `.
const NOTE_INDENT: usize = 14;

const MOST_EDITS: usize = 3;
/// A longer fix is not shown at all, since a part of it would not work.
const MOST_PATCH_LINES: usize = 30;

struct Mark<'a> {
    place: &'a Place,
    text: &'a str,
    kind: AnnotationKind,
}

/// The finding with its source lines, its fix and its YAML.
pub fn render(diagnostic: &Diagnostic, options: TextOptions) -> String {
    use annotate_snippets::Level as Title;
    let title = match diagnostic.level {
        Level::Error => Title::ERROR,
        Level::Warning => Title::WARNING,
        Level::Note => Title::NOTE,
    };
    let heading = "[]: ".len() + diagnostic.level.name().len() + diagnostic.check.name().len();
    let mut main = Group::with_title(
        title.primary_title(options.wrap(&diagnostic.message, heading)).id(diagnostic.check.name()),
    );
    let labels = diagnostic.labels.iter().map(|label| {
        let kind = if label.text.is_empty() { AnnotationKind::Visible } else { AnnotationKind::Context };
        Mark { place: &label.place, text: &label.text, kind }
    });
    let marks = [Mark { place: &diagnostic.place, text: &diagnostic.mark, kind: AnnotationKind::Primary }]
        .into_iter()
        .chain(labels);
    for marks in grouping::by_key(marks, |mark| std::sync::Arc::as_ptr(&mark.place.file)) {
        main = match excerpts(&marks) {
            excerpts if excerpts.is_empty() => {
                main.element(Origin::path(safe::line(&marks[0].place.file.name)))
            }
            excerpts => main.elements(excerpts),
        };
    }
    main = main.elements(
        diagnostic.all_notes().into_iter().map(|note| Title::NOTE.message(options.wrap(&note, NOTE_INDENT))),
    );

    let mut shown: Vec<(&File, &Edit)> = edits(diagnostic).collect();
    // The same rule in several groups has the same fix in each.
    shown.dedup_by(|(_, a), (_, b)| a.text == b.text && !a.span.is_empty());
    let mut help = diagnostic.cure.advice();
    if shown.len() > options.most(MOST_EDITS)
        || shown.iter().any(|(_, edit)| edit.text.lines().count() > options.most(MOST_PATCH_LINES))
    {
        shown.clear();
        help = help.map(|help| format!("{help}; `--verbose` shows the edits"));
    }
    let patches: Vec<_> = shown.into_iter().map(|(file, edit)| patch(file, edit)).collect();
    let [help, if_meant] =
        [help, diagnostic.if_meant_advice()].map(|help| help.map(|help| options.wrap(&help, NOTE_INDENT)));
    let if_meant = if_meant.map(|help| Title::HELP.message(help));
    let groups = match help {
        Some(help) if !patches.is_empty() => {
            vec![main, Title::HELP.secondary_title(help).elements(patches).elements(if_meant)]
        }
        help => vec![main.elements(help.map(|help| Title::HELP.message(help))).elements(if_meant)],
    };
    let renderer = if options.has_colour { Renderer::styled() } else { Renderer::plain() };
    let mut text = renderer.term_width(options.width.unwrap_or(140).clamp(40, 1000)).render(&groups) + "\n";
    // No gutter, so that it can be pasted as it stands.
    if let Some(paste) = diagnostic.yaml() {
        text.push('\n');
        text.extend(paste.lines().map(|line| options.paint(GREEN, safe::line(line)) + "\n"));
    }
    text
}

fn excerpts<'a>(marks: &[Mark<'a>]) -> Vec<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let file: &'a File = &marks[0].place.file;
    let mut by_line: BTreeMap<usize, Vec<(&Span, &Mark<'a>)>> = BTreeMap::new();
    for (span, mark) in marks.iter().filter_map(|mark| Some((mark.place.span.as_ref()?, mark))) {
        by_line.entry(file.line_number(span.start)).or_default().push((span, mark));
    }
    let lines: Vec<_> = by_line.into_iter().collect();
    let excerpt = |lines: &[(usize, Vec<(&Span, &Mark<'a>)>)]| {
        let (mut source, mut annotations) = (String::new(), Vec::new());
        for (at, (number, marks)) in lines.iter().enumerate() {
            let line = Cropped::around(file, marks[0].0.start);
            for &(span, mark) in marks {
                let annotation = mark
                    .kind
                    .span(source.len() + line.offset(span.start)..source.len() + line.offset(span.end));
                annotations.push(annotation.label((!mark.text.is_empty()).then(|| safe::line(mark.text))));
            }
            source += &line.text();
            let (gap, mut next) =
                (lines.get(at + 1).map_or(0, |(next, _)| next - number - 1), marks[0].0.start);
            for _ in 0..gap {
                if gap <= SHOWN_GAP {
                    next = file.whole_line_at(next).end;
                    source += &Cropped::around(file, next).text();
                } else {
                    source.push('\n');
                }
            }
        }
        Snippet::source(source).path(safe::line(&file.name)).line_start(lines[0].0).annotations(annotations)
    };
    lines.chunk_by(|a, b| b.0 - a.0 <= WIDEST_GAP).map(excerpt).collect()
}

/// The part of a line that is shown.
struct Cropped {
    bytes: Vec<u8>,
    start: usize,
    /// The characters before `start`. Blanks stand in for them, so that columns stay true.
    skipped: usize,
    is_cut_after: bool,
}

impl Cropped {
    fn around(file: &File, offset: usize) -> Self {
        let line = file.line_at(offset);
        let kept =
            offset.saturating_sub(BEFORE).max(line.start)..(offset + AFTER).clamp(line.start, line.end);
        // The crop could part a password from the `@` that gives it away.
        let wider = kept.start.saturating_sub(AFTER).max(line.start)..(kept.end + AFTER).min(line.end);
        let mut bytes = file.bytes[wider.clone()].to_vec();
        safe::mask_passwords(&mut bytes);
        bytes.truncate(kept.end - wider.start);
        bytes.drain(..kept.start - wider.start);
        Self {
            bytes,
            start: kept.start,
            skipped: file.text(line.start..kept.start).chars().count(),
            is_cut_after: kept.end < line.end,
        }
    }

    fn first(&self, length: usize) -> String {
        " ".repeat(self.skipped) + &shown(&self.bytes[..length])
    }

    fn text(&self) -> String {
        self.first(self.bytes.len()) + if self.is_cut_after { "…\n" } else { "\n" }
    }

    /// Where an offset in the file lies in [`Self::text`].
    fn offset(&self, offset: usize) -> usize {
        self.text()
            .floor_char_boundary(self.first(offset.saturating_sub(self.start).min(self.bytes.len())).len())
    }
}

fn shown(bytes: &[u8]) -> String {
    safe::line(&String::from_utf8_lossy(bytes).replace('\t', " ")).into_owned()
}

/// The edits of a fix that are worth showing: on one short line, and visible.
fn edits(diagnostic: &Diagnostic) -> impl Iterator<Item = (&File, &Edit)> {
    let all = diagnostic.cure.fix.iter().flat_map(|fix| fix.edits.iter().map(|edit| (&*fix.file, edit)));
    all.filter(|(file, edit)| {
        let line = file.line_at(edit.span.start);
        !edit.text.is_empty()
            && line.len() <= AFTER
            && line.start <= edit.span.start
            && edit.span.end <= line.end
    })
}

/// The text that the line of `edit` becomes.
fn edited_line(file: &File, edit: &Edit) -> String {
    let line = file.line_at(edit.span.start);
    let whole = [
        &file.bytes[line.start..edit.span.start],
        edit.text.as_bytes(),
        &file.bytes[edit.span.end..line.end],
    ]
    .concat();
    whole.split(|&byte| byte == b'\n').map(shown).collect::<Vec<_>>().join("\n")
}

fn patch<'a>(file: &File, edit: &Edit) -> Snippet<'a, Patch<'a>> {
    let old = shown(&file.bytes[file.line_at(edit.span.start)]);
    let new = edited_line(file, edit);
    let patch = match new.strip_prefix(&format!("{old}\n")) {
        Some(added) => Patch::new(old.len() + 1..old.len() + 1, format!("{added}\n")),
        None => Patch::new(0..old.len(), new),
    };
    Snippet::source(old + "\n\n").line_start(file.line_number(edit.span.start)).patch(patch)
}

/// What to write in place of the line, for a format with no snippet.
pub fn replacement(diagnostic: &Diagnostic) -> Option<String> {
    edits(diagnostic).next().map(|(file, edit)| edited_line(file, edit))
}
