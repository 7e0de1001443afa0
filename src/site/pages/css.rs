//! The imports, fonts and images that CSS names.

use super::ReferenceKind;

/// Calls `found` with each URL as it was written, but for its escapes.
pub fn read(css: &[u8], mut found: impl FnMut(ReferenceKind, &[u8])) {
    let mut rest = css;
    // The at-rule whose prelude is being read.
    let mut at_rule: &[u8] = b"";
    // How deep in the brackets of an `image-set()`, where a plain string is a URL.
    let mut image_set_depth = 0_usize;
    while let [first, tail @ ..] = rest {
        let mut url = None;
        match first {
            b'/' if let [b'*', comment @ ..] = tail => {
                rest = memchr::memmem::find(comment, b"*/").map_or(&[], |end| &comment[end + 2..]);
            }
            b'"' | b'\'' => {
                rest = tail;
                let text = take_text(&mut rest, *first);
                if at_rule.eq_ignore_ascii_case(b"@import") || image_set_depth == 1 {
                    url = Some(text);
                }
            }
            b'\\' => rest = tail.get(1..).unwrap_or_default(),
            b'@' => at_rule = take_word(&mut rest),
            _ if is_in_word(*first) => {
                let word = take_word(&mut rest);
                if let [b'(', argument @ ..] = rest {
                    if word.eq_ignore_ascii_case(b"url") {
                        rest = argument;
                        url = Some(take_url(&mut rest));
                    } else if word.to_ascii_lowercase().ends_with(b"image-set") {
                        (rest, image_set_depth) = (argument, 1);
                    }
                }
            }
            _ => {
                match first {
                    b';' | b'{' | b'}' => (at_rule, image_set_depth) = (b"", 0),
                    b'(' if image_set_depth > 0 => image_set_depth += 1,
                    b')' => image_set_depth = image_set_depth.saturating_sub(1),
                    _ => {}
                }
                rest = tail;
            }
        }
        match url {
            Some(url) if at_rule.eq_ignore_ascii_case(b"@import") => {
                found(ReferenceKind::Stylesheet, &url);
                at_rule = b"";
            }
            // Other at-rules, such as `@namespace` and `@supports`, do not fetch the URL that they name.
            Some(url) if at_rule.is_empty() && !is_for_internet_explorer(&url) => {
                found(ReferenceKind::StyleFile, &url)
            }
            _ => {}
        }
    }
}

/// No crawler asks for these, and their customary `?#iefix` would meet every rule against queries.
fn is_for_internet_explorer(url: &[u8]) -> bool {
    let path = url.split(|byte| matches!(byte, b'?' | b'#')).next().unwrap_or_default();
    path.ends_with(b".eot") || path.ends_with(b".htc")
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | 0x80..)
}

/// Takes the first byte, and the word that follows it.
fn take_word<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let word;
    (word, *rest) = rest.split_at(1 + rest[1..].iter().take_while(|&&byte| is_in_word(byte)).count());
    word
}

/// Takes what follows `url(`, with its closing bracket.
fn take_url(rest: &mut &[u8]) -> Vec<u8> {
    let [quote @ (b'"' | b'\''), quoted @ ..] = rest.trim_ascii_start() else {
        *rest = rest.trim_ascii_start();
        return take_text(rest, b')');
    };
    *rest = quoted;
    let url = take_text(rest, *quote);
    *rest = rest.trim_ascii_start().strip_prefix(b")").unwrap_or(rest);
    url
}

/// Takes the text up to `end` and resolves its escapes. A line end stops a string that was left open.
fn take_text(rest: &mut &[u8], end: u8) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        match byte {
            _ if byte == end => break,
            b'\n' if end != b')' => break,
            b'\\' => take_escape(rest, &mut text),
            _ => text.push(byte),
        }
    }
    text
}

/// Takes what follows a backslash: up to six hex digits and a space, or any one byte.
fn take_escape(rest: &mut &[u8], text: &mut Vec<u8>) {
    let digits: Vec<u32> = rest.iter().take(6).map_while(|&byte| char::from(byte).to_digit(16)).collect();
    if digits.is_empty() {
        *rest = rest.strip_prefix(b"\r").filter(|after| after.starts_with(b"\n")).unwrap_or(rest);
        text.extend(rest.split_off_first());
        return;
    }
    let code = digits.iter().fold(0, |code, digit| code * 16 + digit);
    text.extend(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).encode_utf8(&mut [0; 4]).bytes());
    *rest = &rest[digits.len()..];
    *rest = rest.strip_prefix(b" ").unwrap_or(rest);
}

#[cfg(test)]
mod tests {
    fn urls(css: &str) -> String {
        let mut found = Vec::new();
        super::read(css.as_bytes(), |kind, url| {
            found.push(format!("{kind:?} {}", String::from_utf8_lossy(url).trim()))
        });
        found.join(", ")
    }

    #[test]
    fn imports_fonts_and_images_are_found() {
        let cases = [
            ("@import 'a.css' layer(x);@IMPORT url(b.css);", "Stylesheet a.css, Stylesheet b.css"),
            ("@font-face{src:url(a.eot?#iefix),URL( \"a.woff2\" ) format('woff2')}", "StyleFile a.woff2"),
            ("@media print{p{background:url(\n a\\(1\\).png\n)}}", "StyleFile a(1).png"),
            ("p{background:url('caf\\e9 .png')}", "StyleFile café.png"),
            (
                "p{b:image-set(url('a') 1x,'b' type('image/png'),'c');content:'d'}",
                "StyleFile a, StyleFile b, StyleFile c",
            ),
            (".it\\'s{b:url(a)} p{content:'open\n} q{b:url(b)}", "StyleFile a, StyleFile b"),
        ];
        for (css, expected) in cases {
            assert_eq!(urls(css), expected, "{css}");
        }
    }

    #[test]
    fn comments_strings_and_namespaces_name_nothing() {
        let css = "/* url(a) */ @namespace url(b); @supports (mask: url(c)) {} p{content:'url(d)';x:my-url(e)} /* url(f)";
        assert_eq!(urls(css), "");
    }
}
