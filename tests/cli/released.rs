//! What users stored with a released commit opens, and means the same. Each folder holds one commit's files.

use crate::support::Sandbox;

#[test]
fn the_files_of_each_release_open_and_mean_the_same() {
    let releases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released");
    for release in ["2327b3d", "8986df2"] {
        let site = Sandbox::with(&[]);
        for file in releases.join(release).read_dir().unwrap().map(Result::unwrap) {
            site.write(&file.file_name().to_string_lossy(), std::fs::read(file.path()).unwrap());
        }
        let now = site.run("check --against old.txt --format json").exits(0).json();
        assert_keeps(&serde_json::from_str(&site.read("report.json")).unwrap(), &now, "");
    }
}

/// Every field of `then` is in `now`. Wording, and the crawlers in a set, may differ.
fn assert_keeps(then: &serde_json::Value, now: &serde_json::Value, path: &str) {
    use serde_json::Value;
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| assert_keeps(value, now.get(key).unwrap(), key))
        }
        Value::Array(names) if path == "crawlers" => {
            assert!(names.iter().all(|name| now.as_array().unwrap().contains(name)))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| assert_keeps(item, &now[at], path))
        }
        Value::String(_) if ["message", "help"].contains(&path) => assert!(now.is_string()),
        _ => assert_eq!(then, now, "{path}"),
    }
}
