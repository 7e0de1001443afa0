//! The same text as other programs save it.

use std::io::Write;

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

/// Little-endian, with a BOM.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// With a BOM, other line ends, stray spaces and empty lines.
pub fn resaved(text: &str) -> Vec<Vec<u8>> {
    let ends = ["\r\n", "\r", "  \n", "\n\n"].map(|end| text.replace('\n', end));
    let others =
        [text.to_owned(), format!("\u{FEFF}{text}"), format!("\n{text}\n\n"), text.trim_end().to_owned()];
    others.into_iter().chain(ends).map(String::into_bytes).collect()
}
