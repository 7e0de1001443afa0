//! Any bytes are a robots.txt that can be linted, and `--fix` changes no verdict for Googlebot.
#![no_main]

use std::process::ExitCode;

use robotslint::{Crawler, Robots};
use robotslint_fuzz::{Folder, TROUBLE};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::with(&[("robots.txt", input)]);
    assert_ne!(folder.run("check @robots.txt --offline --verbose --fix"), ExitCode::from(TROUBLE));

    let [before, after] = [input.to_vec(), folder.read("robots.txt")]
        .map(|bytes| Robots::parse(bytes).policy(&Crawler::named("Googlebot")));
    let text = String::from_utf8_lossy(input);
    for url in text.split_whitespace().filter(|word| word.starts_with('/') && *word != "/robots.txt") {
        assert_eq!(before.allows(url), after.allows(url), "{url}");
    }
});
