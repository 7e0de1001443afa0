//! Small pieces of English for messages.

use std::borrow::Cow;
use std::fmt::Display;

/// `12,345`.
pub fn number(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", number(value / 1000), value % 1000) }
}

/// `1 rule`, `2 rules`.
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// `56%`. It rounds to neither 0% nor 100% unless that is exact.
pub fn percent(part: usize, whole: usize) -> String {
    match (part as f64 * 100.0 / whole.max(1) as f64).round() {
        0.0 if part > 0 => "under 1%".to_owned(),
        100.0 if part < whole => "over 99%".to_owned(),
        share => format!("{share}%"),
    }
}

/// `a, b and c`, or with more than `most` items `a, b and 7 more`.
pub fn list<T: Display>(items: &[T], most: usize) -> String {
    let shown = if items.len() > most { most - 1 } else { items.len() };
    let mut parts: Vec<String> = items[..shown].iter().map(T::to_string).collect();
    if shown < items.len() {
        parts.push(format!("{} more", number(items.len() - shown)));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// The first `most` characters of `text`.
pub fn shortened(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}

/// A user's text in backticks, cut to a length that suits a message.
pub fn code(text: impl AsRef<str>) -> String {
    format!("`{}`", shortened(text.as_ref(), 120))
}

/// The choice that `word` is likely a slip for: one within `slips` edits, ignoring case.
pub fn closest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>, slips: usize) -> Option<&'a str> {
    let word = word.to_lowercase();
    choices
        .into_iter()
        .filter(|choice| choice.len().abs_diff(word.len()) <= slips)
        .map(|choice| (strsim::osa_distance(&word, &choice.to_lowercase()), choice))
        .filter(|&(distance, _)| distance <= slips)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, choice)| choice)
}

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:~".contains(c);
    if !text.is_empty() && !text.starts_with('~') && text.chars().all(is_plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_counts_read_as_english() {
        assert_eq!(list(&["a"], 3), "a");
        assert_eq!(list(&["a", "b", "c"], 3), "a, b and c");
        assert_eq!(list(&["a", "b", "c", "d"], 3), "a, b and 2 more");
        assert_eq!(count(1_002_003, "rule"), "1,002,003 rules");
    }
}
