//! The JSON Schema of the expectations file, for editors.

use serde_json::{Map, Value, json};

use super::keys::{self, KeySpec, Shape};
use crate::finding::{Check, CheckFlag};
use crate::robots::crawlers::{MAIN_SEARCH, PURPOSES, STAR};

/// YAML reads some text, such as the crawler `008`, as a number.
const SCALAR: [&str; 3] = ["string", "number", "boolean"];

pub fn schema() -> Value {
    let mut root = object(properties(&keys::ROOT));
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "robotslint expectations".into();
    root
}

fn properties(keys: &[KeySpec]) -> Map<String, Value> {
    let mut properties = Map::new();
    for key in keys {
        let mut value = shape(&key.shape);
        value["description"] = key.about.into();
        properties.insert(key.name.to_owned(), value);
    }
    properties
}

/// Editors complete from `properties`. The patterns take the other spellings that the reader does.
fn object(properties: Map<String, Value>) -> Value {
    let patterns: Map<String, Value> =
        properties.iter().map(|(name, value)| (keys::spellings(name), value.clone())).collect();
    json!({ "type": "object", "additionalProperties": false, "properties": properties, "patternProperties": patterns })
}

fn shape(shape: &Shape) -> Value {
    match shape {
        Shape::Text => json!({ "anyOf": [{ "type": SCALAR }, { "type": "null" }] }),
        Shape::Texts => one_or_more(json!({ "type": SCALAR })),
        Shape::Paths => {
            one_or_more(json!({ "type": "string", "pattern": "^\\s*([/*{]|[hH][tT][tT][pP][sS]?://)" }))
        }
        Shape::Crawlers => {
            let mut names: Vec<String> =
                ["all", STAR].into_iter().chain(MAIN_SEARCH).map(String::from).collect();
            names.extend(PURPOSES.map(|purpose| format!("all:{purpose}")));
            one_or_more(json!({ "type": SCALAR, "examples": names }))
        }
        Shape::CheckName => one_of_the_words(&optional_checks().map(Check::name).collect::<Vec<_>>()),
        Shape::Levels => {
            let level = one_of_the_words(&["error", "warning", "note", "off"]);
            one_or_more(object(
                optional_checks().map(|check| (check.name().to_owned(), level.clone())).collect(),
            ))
        }
        Shape::Crawl => {
            json!({ "anyOf": [{ "type": ["string", "null"] }, object(properties(&keys::CRAWL))] })
        }
        Shape::Signals => json!({ "type": ["object", "null"], "additionalProperties": { "type": SCALAR } }),
        Shape::Items { keys, needs } => {
            let mut item = object(properties(keys));
            item["allOf"] = needs.iter().map(|names| has_any_key(names)).collect();
            one_or_more(item)
        }
    }
}

fn optional_checks() -> impl Iterator<Item = Check> {
    Check::ALL.iter().copied().filter(|check| !check.has(CheckFlag::Mandatory))
}

fn one_or_more(item: Value) -> Value {
    json!({ "anyOf": [item, { "type": ["array", "null"], "items": item }] })
}

fn any_spelling(names: &[&str]) -> String {
    names.iter().map(|name| keys::spellings(name)).collect::<Vec<_>>().join("|")
}

fn one_of_the_words(words: &[&str]) -> Value {
    json!({ "type": "string", "pattern": any_spelling(words), "examples": words })
}

/// As `required`, but in any spelling: not every key is something else.
fn has_any_key(names: &[&str]) -> Value {
    json!({ "not": { "propertyNames": { "not": { "pattern": any_spelling(names) } } } })
}
