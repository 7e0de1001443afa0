//! Characters that look right and are not.

use super::LintContext;
use crate::common::words::code;
use crate::finding::{Check, Diagnostic, Level, Safety};
use crate::robots::pattern::Dialect;
use crate::robots::{Key, Line, MAIN_DIRECTIVES};

const QUOTES: [char; 4] = ['‘', '’', '“', '”'];

/// A troublesome character.
struct LookAlike {
    name: &'static str,
    /// What belongs in its place.
    plain: &'static str,
}

fn look_alike(c: char) -> Option<LookAlike> {
    let (name, plain) = match c {
        '\u{A0}' | '\u{202F}' => ("a no-break space", " "),
        '\u{FEFF}' => ("a byte order mark", ""),
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' => {
            ("a zero-width character", "")
        }
        '：' => ("a full-width colon", ":"),
        _ if QUOTES.contains(&c) => ("a curly quote", ""),
        '\u{2010}'..='\u{2015}' => ("a typographic dash", "-"),
        ' ' | '\t' => return None,
        _ if c.is_control() => ("a control character", ""),
        _ if c.is_whitespace() => ("a typographic space", " "),
        _ => return None,
    };
    Some(LookAlike { name, plain })
}

/// A look-alike or unseen character that changes how a directive is read.
pub fn invisible_character(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let span = line.span();
    if cx.bytes(&span).iter().all(|byte| (b' '..=b'~').contains(byte)) {
        return None;
    }
    let text = str::from_utf8(cx.bytes(&span)).ok()?;
    let plain = |c: char| look_alike(c).map_or(c.to_string(), |found| found.plain.into());
    let (name, value) = text.split_at(text.find([':', '：']).map_or(0, |at| text.ceil_char_boundary(at + 1)));
    let plain_name = String::from_iter(name.chars().map(plain));
    let plain_name = plain_name.trim_end_matches(':').trim();
    let directive =
        MAIN_DIRECTIVES.into_iter().find(|directive| plain_name.eq_ignore_ascii_case(directive))?;

    // Inside a path, other scripts use joiners, quotes and wide colons on purpose.
    let is_visible = |c: char| QUOTES.contains(&c) || matches!(c, '：' | '\u{2010}'..='\u{2015}');
    let is_blank = |c: char| c == ' ' || c == '\t' || look_alike(c).is_some() && !is_visible(c);
    let mut core = value.trim_matches(is_blank);
    if core.starts_with(QUOTES) {
        core = core.trim_matches(QUOTES);
    }
    let is_latin = core.chars().all(|c| c.is_ascii() || look_alike(c).is_some());
    let is_fault =
        |c: char| look_alike(c).is_some() && (directive == Key::UserAgent.name() || is_latin && is_blank(c));
    let core_start = name.len() + value.find(core).unwrap_or(0);
    let in_core = core_start..core_start + core.len();
    let is_reported =
        |&(at, c): &(usize, char)| if in_core.contains(&at) { is_fault(c) } else { look_alike(c).is_some() };
    let (at, found) = text.char_indices().find(is_reported)?;

    let core: String = core.chars().map(|c| if is_fault(c) { plain(c) } else { c.to_string() }).collect();
    let mended = format!("{directive}: {core}").trim_end().to_owned();
    let message = format!(
        "{} (U+{:04X}) keeps crawlers from reading this line as {}",
        look_alike(found)?.name,
        u32::from(found),
        code(&mended)
    );
    let place = span.start + at..span.start + at + found.len_utf8();
    let finding = cx
        .finding(Check::InvisibleCharacter, &place, message)
        .mark("crawlers take this literally")
        .help("retype the line");
    Some(cx.rewrite(finding, &span, mended, Safety::Unsafe))
}

/// A rule whose bytes are not UTF-8.
pub fn bad_encoding(cx: &LintContext<'_>, line: &Line) -> Option<Diagnostic> {
    let value = cx.bytes(&line.value);
    (line.key.is_rule() && str::from_utf8(value).is_err()).then(|| {
        let message = format!(
            "{} is not saved as UTF-8, so it matches only links that are written as {}",
            code(cx.text(&line.span())),
            code(Dialect::Google.encoded(value))
        );
        cx.finding(Check::BadEncoding, &line.value, message)
            .level(Level::Warning)
            .help("save the file as UTF-8, or write the path percent-encoded as your links have it")
    })
}
