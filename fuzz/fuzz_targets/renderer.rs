//! Whatever two files and a URL list hold, every format renders, and none lets a control character through.
#![no_main]

use std::process::ExitCode;

use robotslint_fuzz::{Folder, TROUBLE, parts};

const FORMATS: [&str; 8] = ["text", "concise", "json", "github", "sarif", "gitlab", "junit", "markdown"];
const EXPECTATIONS: &[u8] = b"expect: [{crawlers: all, must-allow: [/, /shop/*], must-block: [/admin/]}]";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [new, old, urls] = parts(input);
    let urls = if urls.is_empty() { b"/" } else { urls };
    let folder = Folder::with(&[
        ("robots.txt", new),
        ("old.txt", old),
        ("urls", urls),
        ("robotslint.yaml", EXPECTATIONS),
    ]);
    folder.run("diff @old.txt @robots.txt");
    let reports = FORMATS.map(|format| format!("--report {format}=@{format}")).join(" ");
    let check = "check --config @robotslint.yaml --against @old.txt --urls @urls --offline --verbose";
    if folder.run(&format!("{check} {reports}")) == ExitCode::from(TROUBLE) {
        return;
    }
    for format in FORMATS {
        let text = String::from_utf8(folder.read(format)).expect("UTF-8");
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{format}: {text:?}");
        assert!(!text.contains("##["), "{format}: {text}");
        if ["json", "sarif", "gitlab"].contains(&format) {
            serde_json::from_str::<serde_json::Value>(&text).expect("JSON");
        }
    }
});
