//! Finds the few HTML tags that name what a page needs.
//!
//! It follows the standard's tokenizer, but copies nothing and only steps over other tags, which makes it
//! several times faster than a general one. A property test holds it to html5gum.

use std::borrow::Cow;

use html5gum::{Token, Tokenizer};
use memchr::{memchr, memmem};

/// The elements that matter, either for what they name or for how their content is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Audio,
    Base,
    Img,
    Link,
    Meta,
    Noscript,
    Script,
    Source,
    Style,
    Svg,
    Template,
    Video,
    /// Its content is text, however much it looks like markup.
    TextOnly,
}

impl Element {
    fn named(name: &[u8]) -> Option<Self> {
        let mut buffer = [0; "noscript".len()];
        let lower = buffer.get_mut(..name.len())?;
        for (lower, byte) in lower.iter_mut().zip(name) {
            *lower = byte.to_ascii_lowercase();
        }
        Some(match &*lower {
            b"audio" => Self::Audio,
            b"base" => Self::Base,
            b"img" => Self::Img,
            b"link" => Self::Link,
            b"meta" => Self::Meta,
            b"noscript" => Self::Noscript,
            b"script" => Self::Script,
            b"source" => Self::Source,
            b"style" => Self::Style,
            b"svg" => Self::Svg,
            b"template" => Self::Template,
            b"video" => Self::Video,
            b"iframe" | b"noembed" | b"noframes" | b"textarea" | b"title" | b"xmp" => Self::TextOnly,
            _ => return None,
        })
    }
}

#[derive(Debug)]
pub enum Tag<'a> {
    Start(StartTag<'a>),
    End(Element),
}

#[derive(Debug)]
pub struct StartTag<'a> {
    pub element: Element,
    /// From `<` to `>`.
    source: &'a [u8],
    attributes: &'a [u8],
    /// The content of a script or a style.
    pub text: &'a [u8],
}

impl<'a> StartTag<'a> {
    /// The value of the first attribute with this name, which is in lower case.
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, [u8]>> {
        let mut cursor = Cursor(self.attributes);
        let found = std::iter::from_fn(|| cursor.attribute())
            .find(|attribute| attribute.name.eq_ignore_ascii_case(name.as_bytes()))?;
        if !found.value.contains(&b'&') {
            return Some(found.value.into());
        }
        // html5gum knows the two thousand entities, and when one counts without its semicolon.
        Tokenizer::new(self.source).flatten().find_map(|token| match token {
            Token::StartTag(mut tag) => Some(tag.attributes.remove(name.as_bytes())?.value.0.into()),
            _ => None,
        })
    }
}

struct Attribute<'a> {
    name: &'a [u8],
    value: &'a [u8],
}

/// The text that is still to be read.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, length: usize) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(length.min(self.0.len()));
        taken
    }

    fn take_until(&mut self, stops: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().position(|&byte| stops(byte)).unwrap_or(usize::MAX))
    }

    /// Takes the text before `end`, and steps over that too.
    fn take_through(&mut self, end: u8) -> &'a [u8] {
        // Tags often follow each other at once, and then a search costs more than a look.
        let length = if self.0.first() == Some(&end) { Some(0) } else { memchr(end, self.0) };
        let taken = self.take(length.unwrap_or(usize::MAX));
        self.take(1);
        taken
    }

    fn skip_spaces(&mut self) {
        self.0 = self.0.trim_ascii_start();
    }

    /// The next attribute of a tag. `None` leaves the cursor at the tag's `>`, or at the end of the text.
    fn attribute(&mut self) -> Option<Attribute<'a>> {
        self.take_until(|byte| !byte.is_ascii_whitespace() && byte != b'/');
        let [first, rest @ ..] = self.0 else { return None };
        if *first == b'>' {
            return None;
        }
        // A name may start with `=`.
        let name = self.take(1 + Cursor(rest).take_until(|byte| ends_name(byte) || byte == b'=').len());
        self.skip_spaces();
        if self.0.first() != Some(&b'=') {
            return Some(Attribute { name, value: b"" });
        }
        self.take(1);
        self.skip_spaces();
        let value = match self.0.first() {
            Some(&quote @ (b'"' | b'\'')) => {
                self.take(1);
                self.take_through(quote)
            }
            _ => self.take_until(|byte| byte.is_ascii_whitespace() || byte == b'>'),
        };
        Some(Attribute { name, value })
    }

    /// Steps past the `>` of the tag whose name was just read. `None` if the text ends first.
    fn finish_tag(&mut self) -> Option<()> {
        while self.0.first()? != &b'>' {
            self.attribute();
        }
        self.take(1);
        Some(())
    }

    /// What has been read since the cursor stood at `earlier`.
    fn since(&self, earlier: &'a [u8]) -> &'a [u8] {
        &earlier[..earlier.len() - self.0.len()]
    }
}

fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == b'/' || byte == b'>'
}

/// The tags of a page, in order.
pub struct Tags<'a> {
    cursor: Cursor<'a>,
    is_in_svg: bool,
}

impl<'a> Tags<'a> {
    pub fn of(html: &'a [u8]) -> Self {
        Self { cursor: Cursor(html), is_in_svg: false }
    }

    fn start_tag(&mut self) -> Option<StartTag<'a>> {
        let start = self.cursor.0;
        self.cursor.take(1);
        let name = self.cursor.take_until(ends_name);
        let after_name = self.cursor.0;
        self.cursor.finish_tag()?;
        let element = Element::named(name)?;
        let (source, attributes) = (self.cursor.since(start), self.cursor.since(after_name));
        // HTML ignores the slash of `<title/>`, but in SVG it closes the element.
        let is_closed = (self.is_in_svg || element == Element::Svg) && source.ends_with(b"/>");
        self.is_in_svg |= element == Element::Svg && !is_closed;
        let text_length = match element {
            _ if is_closed => 0,
            Element::Script => script_length(self.cursor.0),
            Element::Style | Element::TextOnly => text_length(self.cursor.0, name),
            _ => 0,
        };
        Some(StartTag { element, source, attributes, text: self.cursor.take(text_length) })
    }

    fn end_tag(&mut self) -> Option<Element> {
        self.cursor.take("</".len());
        let name = self.cursor.take_until(ends_name);
        self.cursor.finish_tag()?;
        let element = Element::named(name)?;
        self.is_in_svg &= element != Element::Svg;
        Some(element)
    }
}

impl<'a> Iterator for Tags<'a> {
    type Item = Tag<'a>;

    fn next(&mut self) -> Option<Tag<'a>> {
        loop {
            if self.cursor.0.first()? != &b'<' {
                self.cursor.take(memchr(b'<', self.cursor.0)?);
            }
            match &self.cursor.0[1..] {
                [letter, ..] if letter.is_ascii_alphabetic() => {
                    if let Some(tag) = self.start_tag() {
                        return Some(Tag::Start(tag));
                    }
                }
                [b'/', letter, ..] if letter.is_ascii_alphabetic() => {
                    if let Some(element) = self.end_tag() {
                        return Some(Tag::End(element));
                    }
                }
                [b'!', b'-', b'-', ..] => _ = self.cursor.take(comment_length(self.cursor.0)),
                [b'!' | b'?' | b'/', ..] => _ = self.cursor.take_through(b'>'),
                _ => _ = self.cursor.take(1),
            }
        }
    }
}

/// The length of the comment that `text` starts with. `<!-->` is a whole one, but `<!--!>` is not.
fn comment_length(text: &[u8]) -> usize {
    let closes = |&at: &usize| text[..at].ends_with(b"--") || text["<!--".len()..at].ends_with(b"--!");
    memchr::memchr_iter(b'>', text).find(closes).map_or(text.len(), |at| at + 1)
}

/// Whether `text` starts with this whole tag name.
fn starts_with_name(text: &[u8], name: &[u8]) -> bool {
    text.get(name.len()).is_some_and(|&next| ends_name(next)) && text[..name.len()].eq_ignore_ascii_case(name)
}

/// How much of `text` comes before the end tag of `name`.
fn text_length(text: &[u8], name: &[u8]) -> usize {
    memmem::find_iter(text, "</").find(|at| starts_with_name(&text[at + 2..], name)).unwrap_or(text.len())
}

/// As [`text_length`], but inside `<!--` a script may write out another, whose end tag is not its own.
fn script_length(text: &[u8]) -> usize {
    #[derive(PartialEq)]
    enum State {
        Code,
        Comment,
        InnerScript,
    }
    let mut state = State::Code;
    for at in memchr::memchr2_iter(b'<', b'>', text) {
        let rest = &text[at..];
        if starts_with_name(rest, b"</script") {
            if state != State::InnerScript {
                return at;
            }
            state = State::Comment;
        } else if text[..=at].ends_with(b"-->") {
            state = State::Code;
        } else if state == State::Code && rest.starts_with(b"<!--") {
            state = State::Comment;
        } else if state == State::Comment && starts_with_name(rest, b"<script") {
            state = State::InnerScript;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Seen = Vec<(Element, Option<Vec<u8>>)>;

    fn scanned(html: &str) -> Seen {
        let start = |tag| match tag {
            Tag::Start(tag) => Some((tag.element, tag.attribute("src").map(Cow::into_owned))),
            Tag::End(_) => None,
        };
        Tags::of(html.as_bytes()).filter_map(start).collect()
    }

    fn tokenized(html: &str) -> Seen {
        let mut emitter = html5gum::DefaultEmitter::default();
        emitter.naively_switch_states(true);
        let start = |token| match token {
            Token::StartTag(tag) => {
                Some((Element::named(&tag.name)?, tag.attributes.get(&b"src"[..]).map(|src| src.to_vec())))
            }
            _ => None,
        };
        Tokenizer::new_with_emitter(html, emitter).flatten().filter_map(start).collect()
    }

    #[test]
    fn any_jumble_of_markup_has_the_tags_that_html5gum_finds() {
        let pieces: Vec<&str> = "<img |<IMG src=|<a |<p|<script>|<script |</script>|</SCRIPT |<style>|</style>|<title>|\
            </title|<textarea>|</textarea>|<!--|-->|--!>|<!|<?|</|<|>|>|>|/|-|!|=|\"|'| |\n|src| src=|SRC = |x|é|\
            &amp;|&amp|&#47;|&eacute;|&copy=|<img src=a>|<img src='b'>"
            .split('|')
            .collect();
        let (mut random, mut tags) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let html: String =
                (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let found = scanned(&html);
            assert_eq!(found, tokenized(&html), "{html}");
            tags += found.len();
        }
        assert!(tags > 10_000, "{tags}");
    }

    #[test]
    fn a_slash_closes_an_element_only_in_svg() {
        let has_image = |html| scanned(html).iter().any(|(element, _)| *element == Element::Img);
        assert!(has_image("<svg><title/><style/></svg><img>"));
        assert!(!has_image("<svg></svg><title/><img>"));
        assert!(!has_image("<svg/><script/><img>"));
    }
}
