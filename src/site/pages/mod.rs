//! What a site's pages need, and which of it robots.txt blocks. No I/O.
//!
//! A [`Document`] is what one page or stylesheet refers to. [`Pages`] gathers documents and keeps each
//! reference once. [`Needs`] is the part of that which belongs to one site, and judges it under a robots.txt.

mod address;
mod blockage;
mod collection;
mod css;
mod cure;
mod document;
mod emitter;
mod html;
mod indexing;
mod json;
mod kind;
mod needs;
mod noindex;
mod reference;

pub use address::SiteAddress;
pub use blockage::{Blockage, Severity, blockages};
pub use collection::{Build, Pages};
pub use document::{Document, Problem};
#[cfg(feature = "cli")]
pub use html::is_html;
pub use indexing::{ReadPage, SitemapFault};
pub use kind::UrlKind;
pub use needs::{BlockedNeed, Needs};
pub use reference::{Reference, ReferenceKind, ReferenceRole};
