//! Users' text in GitHub's and GitLab's Markdown, where it must make no markup, link or mention.

use quick_xml::escape::partial_escape;

use crate::common::words::shortened;
use crate::report::safe;

const LONGEST_SPAN: usize = 200;

pub fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for c in partial_escape(safe::line(text)).chars() {
        match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            // A space of no width keeps these from starting a mention, a reference or a link.
            '@' | '#' => escaped.extend([c.to_string().as_str(), "&#8203;"]),
            '/' if escaped.ends_with(':') => escaped.push_str("&#8203;/"),
            '.' if escaped
                .get(escaped.len().saturating_sub(3)..)
                .is_some_and(|end| end.eq_ignore_ascii_case("www")) =>
            {
                escaped.push_str("&#8203;.")
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn code(text: &str) -> String {
    let text = shortened(text, LONGEST_SPAN);
    if text.is_empty() || text.contains(['`', '|', '<']) {
        format!("<code>{}</code>", plain(&text))
    } else {
        format!("`{}`", safe::line(&text))
    }
}

/// A message, whose backticks mark code. Both halves are escaped, so a stray backtick does no harm.
pub fn message(text: &str) -> String {
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return plain(text);
    }
    pieces
        .iter()
        .enumerate()
        .map(|(at, piece)| if at % 2 == 0 { plain(piece) } else { code(piece) })
        .collect()
}

pub fn block(language: &str, text: &str) -> String {
    let text: String = text.lines().map(|line| safe::line(line).into_owned() + "\n").collect();
    if text.contains(['`', '<']) {
        format!("<pre lang=\"{language}\">\n{}</pre>\n", partial_escape(text).replace('`', "&#96;"))
    } else {
        format!("```{language}\n{text}```\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(plain("<b>[a](b) *c* | @d"), "&lt;b&gt;\\[a\\](b) \\*c\\* \\| @&#8203;d");
        assert_eq!(message("`/a*` or `/b|<i>`"), "`/a*` or <code>/b\\|&lt;i&gt;</code>");
        assert_eq!(message("`/a`*b*`"), "\\`/a\\`\\*b\\*\\`");
        assert_eq!(
            block("diff", "```\n</pre>"),
            "<pre lang=\"diff\">\n&#96;&#96;&#96;\n&lt;/pre&gt;\n</pre>\n"
        );
    }
}
