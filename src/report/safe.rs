//! Keeps users' text as text in a terminal or a CI log, and their passwords out of both.

use std::borrow::Cow;
use std::fmt::Write;

use memchr::memmem;

use crate::robots::pattern::all_bytes;

/// What to show for a character that could move the cursor, end the line, reorder it or break XML.
fn stand_in(c: char) -> Option<char> {
    match c {
        '\0'..='\x1F' => char::from_u32(0x2400 + u32::from(c)),
        '\x7F' => Some('␡'),
        '\u{80}'..='\u{9F}'
        | '\u{61C}'
        | '\u{200E}'
        | '\u{200F}'
        | '\u{2028}'..='\u{202E}'
        | '\u{2066}'..='\u{2069}'
        | '\u{FFFE}'
        | '\u{FFFF}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    }
}

/// Whether no function here, nor JSON, would change `text`.
#[cfg(feature = "cli")]
pub fn is_plain(text: &str) -> bool {
    all_bytes(text.as_bytes(), |byte| {
        (byte.wrapping_sub(b'$') <= b'~' - b'$') & (byte != b'@') & (byte != b'\\')
    })
}

/// A user's text as part of one line.
pub fn line(text: &str) -> Cow<'_, str> {
    if all_bytes(text.as_bytes(), |byte| (byte.wrapping_sub(b' ') <= b'~' - b' ') & (byte != b'@')) {
        return text.into();
    }
    without_passwords(text.chars().map(|c| stand_in(c).unwrap_or(c)).collect()).into()
}

/// Finished output, with nothing left that a CI runner would take for a command.
pub fn log(text: String) -> String {
    let text = without_legacy_commands(text);
    // ` ::: file` is how a snippet names its second file, and `:` is no command.
    let is_command =
        |line: &str| line.trim_start().starts_with("::") && !line.trim_start().starts_with("::: ");
    if !text.contains("::") {
        return text;
    }
    text.split_inclusive('\n')
        .map(|line| if is_command(line) { line.replacen("::", "./::", 1).into() } else { Cow::from(line) })
        .collect()
}

/// Finished output from lines that hold users' text.
#[cfg(feature = "cli")]
pub fn lines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    log(lines.into_iter().map(|text| line(text.as_ref()).into_owned() + "\n").collect())
}

/// A runner finds these anywhere in a line.
pub fn without_legacy_commands(text: String) -> String {
    if text.contains("##[") { text.replace("##[", "## [") } else { text }
}

/// Finished JSON with the same values, but for passwords, and nothing that a terminal or a runner acts on.
pub fn json(text: String) -> String {
    let text = without_passwords(text).replace("##[", "#\\u0023[");
    if text.is_ascii() && !text.contains('\x7F') {
        return text;
    }
    text.chars().fold(String::with_capacity(text.len()), |mut escaped, c| {
        match stand_in(c) {
            Some(_) if c != '\n' => _ = write!(escaped, "\\u{:04x}", u32::from(c)),
            _ => escaped.push(c),
        }
        escaped
    })
}

fn without_passwords(text: String) -> String {
    let mut bytes = text.into_bytes();
    mask_passwords(&mut bytes);
    String::from_utf8(bytes).unwrap_or_default()
}

/// Overwrites the password of each URL, which keeps every offset.
pub fn mask_passwords(bytes: &mut [u8]) {
    let mut start = 0;
    while let Some(at) = memmem::find(&bytes[start..], b"://") {
        start += at + 3;
        let length = bytes[start..].iter().take_while(|byte| !b"/?# \"\n".contains(byte)).count();
        let authority = &mut bytes[start..start + length];
        if let (Some(colon), Some(end)) = (memchr::memchr(b':', authority), memchr::memrchr(b'@', authority))
            && colon < end
        {
            authority[colon + 1..end].fill(b'*');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_line_acts_on_a_terminal() {
        assert_eq!(line("a\x1B[2J\r\n\u{9B}\u{202E}é"), "a␛[2J␍␊��é");
    }

    #[test]
    fn no_line_of_a_log_is_a_command() {
        assert_eq!(
            log("  ::error::x\n ::: file\na ###[error]\n".into()),
            "  ./::error::x\n ::: file\na ### [error]\n"
        );
    }

    #[test]
    fn json_keeps_its_values() {
        let value = serde_json::json!(["##[error]", "\u{9B}\x7F\u{2028}é"]);
        let text = json(value.to_string());
        assert!(!text.contains("##[") && !text.contains(['\u{9B}', '\x7F', '\u{2028}']));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }

    #[test]
    fn only_the_password_is_masked() {
        assert_eq!(line("https://jo:p@é@host:80/a:b@c"), "https://jo:****@host:80/a:b@c");
        assert_eq!(line("https://host:80/@jo"), "https://host:80/@jo");
    }
}
