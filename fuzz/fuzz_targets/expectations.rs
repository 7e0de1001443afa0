//! Any bytes are refused or read as expectations. `accept` then leaves the file whole, or one that reads.
#![no_main]

use std::process::ExitCode;

use robotslint_fuzz::{Folder, TROUBLE};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = Folder::with(&[
        ("robotslint.yaml", input),
        ("old.txt", b"User-agent: *\nDisallow: /old/\n"),
        ("robots.txt", b"User-agent: *\nDisallow: /admin\n"),
    ]);
    let run = |command: &str| {
        folder.run(&format!("{command} --config @robotslint.yaml --against @old.txt --offline"))
    };
    if run("check") == ExitCode::from(TROUBLE) {
        return;
    }
    if run("accept --reason meant") == ExitCode::SUCCESS {
        assert_ne!(run("check"), ExitCode::from(TROUBLE));
    } else {
        assert_eq!(folder.read("robotslint.yaml"), input);
    }
});
