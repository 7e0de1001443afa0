//! The images and logos in a page's structured data.

use serde_json::Value;

const IMAGE_KEYS: [&str; 4] = ["image", "logo", "thumbnail", "thumbnailUrl"];

/// Malformed JSON names no image, since a crawler cannot read it either.
pub fn images(json: &[u8], mut found: impl FnMut(&str)) {
    if let Ok(value) = serde_json::from_str(&String::from_utf8_lossy(json)) {
        search(&value, Role::Other, &mut found);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Image,
    Other,
}

/// serde_json limits the depth.
fn search(value: &Value, role: Role, found: &mut impl FnMut(&str)) {
    match value {
        Value::String(url) if role == Role::Image => found(url),
        Value::Array(items) => items.iter().for_each(|item| search(item, role, found)),
        Value::Object(object) => {
            let is_image = role == Role::Image || value["@type"] == "ImageObject";
            // Beside a `contentUrl`, `url` may be a page about the image.
            let own_url = if object.contains_key("contentUrl") { "contentUrl" } else { "url" };
            for (key, inner) in object.iter().filter(|(key, _)| *key != "@context") {
                let names_image = IMAGE_KEYS.contains(&key.as_str()) || is_image && key == own_url;
                search(inner, if names_image { Role::Image } else { Role::Other }, found);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_urls_of_images_are_found() {
        let json = br##"{"@context": {"image": "schema:image"}, "url": "/page", "@graph": [
            {"image": ["/a", {"url": "/b", "caption": "text"}, {"@id": "/page#c"}]},
            {"@type": "ImageObject", "@id": "/page#c", "contentUrl": "/c", "url": "/about-c"},
            {"publisher": {"logo": "/d", "url": "/"}}]}"##;
        let mut found = Vec::new();
        super::images(json, |url| found.push(url.to_owned()));
        assert_eq!(found, ["/a", "/b", "/c", "/d"]);
    }
}
