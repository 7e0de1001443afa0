//! Puts html5gum's tokens together into tags, reusing one buffer for all of them.

use std::convert::Infallible;
use std::range::Range;

use html5gum::{Emitter, Error, State, Tokenizer};

pub enum Tag<'a> {
    Start(&'a StartTag),
    /// With its name.
    End(&'a [u8]),
}

/// Names are in lower case, and entities are decoded.
#[derive(Default)]
pub struct StartTag {
    pub name: Vec<u8>,
    /// The content of an element that holds only text, such as a script or a style.
    pub text: Vec<u8>,
    is_self_closing: bool,
    attributes: Vec<Attribute>,
    /// The name and the value of each attribute, end to end.
    buffer: Vec<u8>,
}

struct Attribute {
    name: Range<usize>,
    value_end: usize,
}

impl StartTag {
    /// The value of the first attribute with this name.
    pub fn attribute(&self, name: &str) -> Option<&[u8]> {
        let found =
            self.attributes.iter().find(|attribute| &self.buffer[attribute.name] == name.as_bytes())?;
        Some(&self.buffer[found.name.end..found.value_end])
    }

    /// An attribute whose letter case and outer spaces mean nothing. It is empty if it is missing.
    pub fn keyword(&self, name: &str) -> String {
        String::from_utf8_lossy(self.attribute(name).unwrap_or_default().trim_ascii()).to_ascii_lowercase()
    }
}

/// Calls `visit` with each tag of a page, in order.
pub fn for_each_tag(html: &[u8], visit: impl FnMut(Tag<'_>)) {
    let emitter = TagEmitter {
        visit,
        start: StartTag::default(),
        end: Vec::new(),
        is_end_tag: false,
        awaits_text: false,
        open_svgs: 0,
    };
    let Ok(()) = Tokenizer::new_with_emitter(html, emitter).finish();
}

struct TagEmitter<F> {
    visit: F,
    /// The last start tag.
    start: StartTag,
    /// The name of the last end tag.
    end: Vec<u8>,
    is_end_tag: bool,
    /// Whether `start` is held back until its text has been read.
    awaits_text: bool,
    open_svgs: usize,
}

impl<F: FnMut(Tag<'_>)> TagEmitter<F> {
    /// How the content of the element that has just started is read, if it is not markup.
    fn text_state(&self) -> Option<State> {
        let is_in_svg = self.open_svgs > 0;
        match &self.start.name[..] {
            // HTML ignores the slash of `<script/>`, but in SVG it closes the element.
            _ if is_in_svg && self.start.is_self_closing => None,
            b"script" => Some(State::ScriptData),
            b"style" | b"iframe" | b"noembed" | b"noframes" | b"xmp" => Some(State::RawText),
            b"title" | b"textarea" if !is_in_svg => Some(State::RcData),
            _ => None,
        }
    }

    fn finish_text(&mut self) {
        if std::mem::take(&mut self.awaits_text) {
            (self.visit)(Tag::Start(&self.start));
        }
    }
}

impl<F: FnMut(Tag<'_>)> Emitter for TagEmitter<F> {
    type Token = Infallible;

    fn init_start_tag(&mut self) {
        self.is_end_tag = false;
        self.start.is_self_closing = false;
        self.start.name.clear();
        self.start.text.clear();
        self.start.attributes.clear();
        self.start.buffer.clear();
    }

    fn init_end_tag(&mut self) {
        self.is_end_tag = true;
        self.end.clear();
    }

    fn push_tag_name(&mut self, part: &[u8]) {
        if self.is_end_tag { &mut self.end } else { &mut self.start.name }.extend_from_slice(part);
    }

    fn set_self_closing(&mut self) {
        self.start.is_self_closing = true;
    }

    fn init_attribute(&mut self) {
        // The attributes of an end tag must not pass for those of the start tag.
        if self.is_end_tag {
            self.finish_text();
        }
        let at = self.start.buffer.len();
        self.start.attributes.push(Attribute { name: (at..at).into(), value_end: at });
    }

    fn push_attribute_name(&mut self, part: &[u8]) {
        self.push_attribute_value(part);
        if let Some(attribute) = self.start.attributes.last_mut() {
            attribute.name.end = attribute.value_end;
        }
    }

    fn push_attribute_value(&mut self, part: &[u8]) {
        self.start.buffer.extend_from_slice(part);
        if let Some(attribute) = self.start.attributes.last_mut() {
            attribute.value_end = self.start.buffer.len();
        }
    }

    fn emit_string(&mut self, part: &[u8]) {
        if self.awaits_text {
            self.start.text.extend_from_slice(part);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        if self.is_end_tag {
            self.finish_text();
            self.open_svgs = self.open_svgs.saturating_sub(usize::from(self.end == b"svg"));
            (self.visit)(Tag::End(&self.end));
            return None;
        }
        self.open_svgs += usize::from(self.start.name == b"svg" && !self.start.is_self_closing);
        let state = self.text_state();
        self.awaits_text = state.is_some();
        if !self.awaits_text {
            (self.visit)(Tag::Start(&self.start));
        }
        state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.end == self.start.name
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.open_svgs > 0
    }

    fn emit_eof(&mut self) {
        self.finish_text();
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    // Errors, comments, doctypes and processing instructions name no URL.
    fn emit_error(&mut self, _: Error) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn set_force_quirks(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The `src` of each tag that has one.
    fn sources(html: &str) -> String {
        let mut found = Vec::new();
        for_each_tag(html.as_bytes(), |tag| {
            if let Tag::Start(tag) = tag {
                found.extend_from_slice(tag.attribute("src").unwrap_or_default());
            }
        });
        String::from_utf8(found).unwrap()
    }

    #[test]
    fn a_drawing_never_hides_the_rest_of_a_page() {
        for drawing in [
            "<svg><title/><style/><script/></svg>",
            "<svg><svg></svg><title/></svg>",
            "<svg><svg/><title>never closed</svg>",
            "<svg><![CDATA[ > <img src=x> ]]></svg>",
            "</svg></svg><svg><title/>",
        ] {
            assert_eq!(sources(&format!("{drawing}<img src=a>")), "a", "{drawing}");
        }
    }

    #[test]
    fn outside_a_drawing_a_slash_closes_nothing() {
        assert_eq!(sources("<svg></svg><title/><img src=a>"), "");
        assert_eq!(sources("<svg/><script/><img src=a>"), "");
    }

    #[test]
    fn an_attribute_belongs_to_its_own_tag() {
        assert_eq!(sources("<script></script src=x><img SRC=a src=x><script src=b>never closed"), "ab");
    }
}
