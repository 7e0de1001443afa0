//! What a line was meant to say, however it is spelt.

use super::Key;
use crate::common::words;

/// The directives whose misspelling loses something.
pub const MAIN_DIRECTIVES: [&str; 5] = ["Disallow", "Allow", "User-agent", "Sitemap", "Crawl-delay"];

/// The main directive that `name` is a slip for.
pub fn meant_directive(name: &str) -> Option<&'static str> {
    // A path before the colon, or a line that `//` was meant to comment out.
    if name.contains(['/', '*']) {
        return None;
    }
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let typed = letters(name);
    MAIN_DIRECTIVES.into_iter().find(|directive| {
        let slips = if *directive == Key::Allow.name() { 1 } else { 2 };
        words::closest(&typed, [letters(directive).as_str()], slips).is_some()
    })
}

/// The directive and value that `text`, a line without its comment, seems to be.
pub fn intended(text: &str) -> Option<(&'static str, &str)> {
    let with_colon =
        text.split_once([':', '：']).and_then(|(name, value)| Some((meant_directive(name)?, value)));
    let (directive, value) = with_colon.or_else(|| {
        let (name, value) = text.split_at(text.find(|c: char| !c.is_alphabetic() && c != '-' && c != '_')?);
        Some((meant_directive(name)?, value.trim_start().trim_start_matches([';', '='])))
    })?;
    Some((directive, value.trim()))
}

#[cfg(test)]
mod tests {
    use super::intended;

    #[test]
    fn slips_are_read_as_meant() {
        assert_eq!(intended("Dissalow : /a"), Some(("Disallow", "/a")));
        assert_eq!(
            intended("Sitemap https://example.com/s.xml"),
            Some(("Sitemap", "https://example.com/s.xml"))
        );
        assert_eq!(intended("User_agent: *"), Some(("User-agent", "*")));
        assert_eq!(intended("Host: example.com"), None);
    }
}
