//! The URLs in a page's JSON: structured data and import maps.
//!
//! Malformed JSON names none, since a crawler cannot read it either.

use serde_json::Value;

use super::ReferenceKind;

const IMAGE_KEYS: [&str; 4] = ["image", "logo", "thumbnail", "thumbnailUrl"];

fn parse(json: &[u8]) -> Value {
    serde_json::from_str(&String::from_utf8_lossy(json)).unwrap_or_default()
}

/// The modules of an import map. An entry that ends with a slash is only a prefix.
pub fn imports(json: &[u8], found: impl FnMut(&str)) {
    let map = parse(json);
    let scopes = map["scopes"].as_object().into_iter().flat_map(|scopes| scopes.values());
    let tables = [&map["imports"]].into_iter().chain(scopes).filter_map(Value::as_object);
    let urls = tables.flat_map(|table| table.values()).filter_map(Value::as_str);
    urls.filter(|url| !url.ends_with('/')).for_each(found);
}

/// The images, logos and videos of JSON-LD.
pub fn media(json: &[u8], mut found: impl FnMut(ReferenceKind, &str)) {
    search(&parse(json), None, &mut found);
}

/// `kind` is what the key above `value` names. serde_json limits the depth.
fn search(value: &Value, kind: Option<ReferenceKind>, found: &mut impl FnMut(ReferenceKind, &str)) {
    match value {
        Value::String(url) if let Some(kind) = kind => found(kind, url),
        Value::Array(items) => items.iter().for_each(|item| search(item, kind, found)),
        Value::Object(object) => {
            let is_image = kind == Some(ReferenceKind::Image) || value["@type"] == "ImageObject";
            // Beside a `contentUrl`, `url` may be a page about the image.
            let own_url = if object.contains_key("contentUrl") { "contentUrl" } else { "url" };
            for (key, inner) in object {
                let kind = match key.as_str() {
                    "@context" => continue,
                    "contentUrl" if value["@type"] == "VideoObject" => Some(ReferenceKind::Video),
                    key if IMAGE_KEYS.contains(&key) || is_image && key == own_url => {
                        Some(ReferenceKind::Image)
                    }
                    _ => None,
                };
                search(inner, kind, found);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_urls_of_images_and_videos_are_found() {
        let json = br##"{"@context": {"image": "schema:image"}, "url": "/page", "@graph": [
            {"image": ["/a", {"url": "/b", "caption": "text"}, {"@id": "/page#c"}]},
            {"@type": "ImageObject", "@id": "/page#c", "contentUrl": "/c", "url": "/about-c"},
            {"publisher": {"logo": "/d", "url": "/"}},
            {"@type": "VideoObject", "contentUrl": "/e", "url": "/about-e"}]}"##;
        let mut found = Vec::new();
        super::media(json, |kind, url| found.push(format!("{kind:?} {url}")));
        assert_eq!(found, ["Image /a", "Image /b", "Image /c", "Image /d", "Video /e"]);
    }

    #[test]
    fn an_import_map_names_modules_in_every_scope() {
        let json = br#"{"imports": {"a": "/a.js", "lib/": "/lib/"}, "scopes": {"/old/": {"a": "/b.js"}}}"#;
        let mut found = Vec::new();
        super::imports(json, |url| found.push(url.to_owned()));
        assert_eq!(found, ["/a.js", "/b.js"]);
    }
}
