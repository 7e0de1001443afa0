//! A large access log.

use std::process::Command;

use crate::folder::Folder;
use crate::inputs;
use crate::measure::{heading, ms, race};

const LINES_IN_SAMPLE: usize = 10_000;

/// The real log of the data set, or generated lines of which an eighth are crawlers'.
fn sample() -> Vec<u8> {
    if let Some(data) = std::env::var_os("BENCH_DATA") {
        return Command::new("gzip")
            .current_dir(data)
            .args(["-dc", "access.log.gz"])
            .output()
            .unwrap()
            .stdout;
    }
    let urls = inputs::urls(b"User-agent: *\nDisallow: /blog/tags/\n", LINES_IN_SAMPLE);
    let line = |(number, path): (usize, &String)| {
        let agent = match number % 8 {
            0 => "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)".to_owned(),
            _ => format!(
                "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/{}.0 Safari/537.36",
                number % 500
            ),
        };
        let referrer = if number % 19 == 0 { "https://www.google.com/" } else { "https://example.com/" };
        format!(
            "192.0.2.7 - - [03/Jan/2027:10:00:00 +0000] \"GET {path} HTTP/1.1\" 200 512 \"{referrer}\" \"{agent}\"\n"
        )
    };
    inputs::paths(&urls).iter().enumerate().map(line).collect::<String>().into_bytes()
}

pub fn access_log() {
    const DIFF: &str = "diff old.txt robots.txt --urls access.log";
    const SUGGEST: &str = "suggest --urls access.log";
    heading(&[
        "An access log",
        "`diff --urls`",
        "Memory",
        "ripgrep for four names",
        "`diff` over ripgrep",
        "`suggest`",
        "Memory",
        "`suggest` over `diff`",
    ]);
    let (folder, sample) = (Folder::new("access log"), sample());
    folder.write("robotslint.yaml", "robots: robots.txt\n");
    folder.write("old.txt", "User-agent: *\nDisallow: /files/\n");
    folder.write("robots.txt", "User-agent: *\nDisallow: /blog/tags/\nDisallow: /*?flav=\n");
    for lines in [100_000, 1_000_000] {
        folder.write("access.log", sample.repeat(lines / LINES_IN_SAMPLE));
        let [diff_memory, suggest_memory] = [DIFF, SUGGEST].map(|arguments| folder.memory(arguments));
        let ripgrep = || folder.time_peer("rg", "--count Googlebot|bingbot|GPTBot|ClaudeBot access.log");
        let [diff, ripgrep, suggest] = race([&|| folder.time(DIFF), &ripgrep, &|| folder.time(SUGGEST)]);
        println!(
            "| {lines} lines | {} | {diff_memory} | {} | {:.1}x | {} | {suggest_memory} | {:.1}x |",
            ms(diff),
            ms(ripgrep),
            diff / ripgrep,
            ms(suggest),
            suggest / diff
        );
    }
    folder.remove("access.log");
}
