//! The manual says what the binary does.

use std::path::{Path, PathBuf};

use crate::support::{BINARY, Run, Sandbox};
use crate::{OPEN, fenced};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let folders = ["docs", "docs/guides"]
        .into_iter()
        .flat_map(|folder| Path::new(ROOT).join(folder).read_dir().unwrap());
    let docs = folders.map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([Path::new(ROOT).join("README.md")])
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

fn assert_current(path: &Path, text: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        std::fs::write(path, text).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        text,
        "`INSTA_UPDATE=always cargo test` updates {path:?}"
    );
}

fn in_clone(arguments: &str) -> Run {
    Run::of(Sandbox::with(&[]).command(BINARY).current_dir(ROOT).args(arguments.split_whitespace()), b"")
}

#[test]
fn transcripts_are_real() {
    for (path, page) in pages() {
        let replayed = fenced(&page).into_iter().filter(|(info, _)| *info == "console").fold(
            page.clone(),
            |page, (_, transcript)| {
                let commands = transcript.lines().filter_map(|line| line.strip_prefix("$ robotslint "));
                let real: String = commands
                    .map(|arguments| format!("$ robotslint {arguments}\n{}", in_clone(arguments).text()))
                    .collect();
                page.replace(&format!("console\n{transcript}\n```"), &format!("console\n{real}```"))
            },
        );
        assert_current(&path, &replayed);
    }
}

#[test]
fn the_readmes_first_run_does_the_main_job() {
    let readme = std::fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    let command =
        readme.lines().find_map(|line| line.strip_prefix("robotslint ")?.split('#').next()).unwrap();
    in_clone(command).exits(1).says("expectation-failed").says("undeclared-change").says("overbroad-prefix");
}

#[test]
fn the_page_of_checks_is_generated() {
    assert_current(&Path::new(ROOT).join("docs/checks.md"), &in_clone("explain --all").stdout);
}

#[test]
fn expectations_in_the_manual_are_valid_and_fit_the_schema() {
    let schema = jsonschema::validator_for(&in_clone("schema").json()).unwrap();
    assert!(!schema.is_valid(&serde_json::json!({ "expect": [{ "crawlers": "all" }] })));
    for (_, page) in pages().filter(|(path, _)| !path.ends_with("checks.md")) {
        for (_, yaml) in fenced(&page).into_iter().filter(|(info, _)| *info == "yaml robotslint.yaml") {
            let site = Sandbox::with(&[
                ("robotslint.yaml", yaml),
                ("robots.txt", OPEN),
                ("public/sitemap.xml", "/"),
                ("dist/sitemap.xml", "/"),
                ("dist/index.html", "<title>Home</title>"),
            ]);
            let run = site.run("check robots.txt --config robotslint.yaml --offline");
            assert_ne!(run.never_says("invalid-config").never_says("stray-syntax").code, 2, "{yaml}");
            schema.validate(&serde_saphyr::from_str(yaml).unwrap()).unwrap();
        }
    }
}

#[test]
fn the_schema_takes_each_spelling_that_the_reader_does() {
    let schema = jsonschema::validator_for(&in_clone("schema").json()).unwrap();
    for (yaml, is_valid) in [
        ("Expect: [{Crawlers: all, MUST_ALLOW: /}]", true),
        ("rules: [{Assets_Blocked: Off}, {invalid-line: note}]", true),
        ("accept: {added: ['Allow: /a'], removed: 'Allow: /b', reason: }", true),
        ("expect: [{crawlers: 008, signals: {search: yes}, except: /a/}]", true),
        ("accept: [{reason: None}]", false),
        ("rules: {undecided: off}", false),
        ("expects: []", false),
    ] {
        let site = Sandbox::with(&[("robotslint.yaml", yaml), ("robots.txt", OPEN)]);
        let value =
            serde_saphyr::from_str_with_options(yaml, serde_saphyr::options! { strict_booleans: true })
                .unwrap();
        assert_eq!([site.run("check").code != 2, schema.is_valid(&value)], [is_valid; 2], "{yaml}");
    }
}
