//! The section that Cloudflare puts in front of a site's own file.

use std::sync::Arc;

use super::{READ_LIMIT, Robots};
use crate::common::file::{self, File, Place, Span};
use crate::robots::Line;
use crate::robots::pattern::Dialect;

pub const SECTION_NOTE: &str =
    "this rule is in the section that Cloudflare puts in front of your file; change it there";

const SECTIONS: [&str; 2] = ["cloudflare managed content", "cloudflare bot preference sync"];

/// A live file's section, joined to another file.
#[derive(Debug)]
pub struct CdnSection {
    live: Arc<File>,
    length: usize,
    pub joined: Vec<u8>,
}

impl CdnSection {
    pub fn place(&self, own: &Arc<File>, span: Span) -> Place {
        if span.start < self.length {
            return Place::new(&self.live, span);
        }
        let shift = |offset: usize| offset - self.length + own.start();
        Place::new(own, shift(span.start)..shift(span.end))
    }
}

/// Where the last section ends, if only comments stand before and between the sections.
fn section_end(file: &File) -> Option<usize> {
    let bytes = &file.bytes[..file.bytes.len().min(READ_LIMIT)];
    let (mut end, mut inside) = (None, false);
    for span in file::lines(bytes, file.start()) {
        let text = file.text(span.clone()).to_ascii_lowercase();
        let is_marker = |word| text.trim().strip_prefix(word).is_some_and(|name| SECTIONS.contains(&name));
        if is_marker("# begin ") {
            inside = true;
        } else if inside && is_marker("# end ") {
            (end, inside) = (Some(span.end), false);
        } else if !inside && Line::read(bytes, span, Dialect::Google).is_some() {
            break;
        }
    }
    end
}

impl Robots {
    /// This file as it would be served behind the section of `live`. `None` if `live` has no section, or
    /// if this file was itself read with it in front.
    pub(crate) fn behind_section_of(&self, live: &Self) -> Option<Self> {
        let section = &live.file.bytes[..section_end(&live.file)?];
        if self.file.bytes.starts_with(section) {
            return None;
        }
        // Whether Cloudflare keeps the origin's BOM is unconfirmed, so it fails no build.
        let joined = [section, b"\n", &self.file.bytes[self.file.start()..]].concat();
        let section = CdnSection { live: live.file.clone(), length: section.len() + 1, joined };
        Some(Self { section: Some(section), ..Self::new(self.file.clone()) })
    }

    /// The site's own file, from one that was served.
    #[cfg(feature = "cli")]
    pub(crate) fn without_section(&self) -> Option<Self> {
        Some(Self::new(self.file.with_bytes(self.file.bytes[section_end(&self.file)?..].to_vec())))
    }

    pub(crate) fn has_section(&self) -> bool {
        section_end(&self.file).is_some()
    }

    pub(crate) fn is_behind_section(&self) -> bool {
        self.section.is_some()
    }

    /// Whether `span` lies in a Cloudflare section.
    pub(crate) fn is_in_section(&self, span: &Span) -> bool {
        let end = self.section.as_ref().map(|section| section.length).or_else(|| section_end(&self.file));
        end.is_some_and(|end| span.start < end)
    }
}
