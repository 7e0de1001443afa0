//! Whole runs of `test` and `check`, beside a program that does the same or less.

use crate::folder::Folder;
use crate::inputs;
use crate::measure::{geometric_mean, heading, ms, race};
use crate::scaling::repository;

/// fastrobots is given paths, since it takes a full URL for one, and then finds no rule that starts with `/`.
pub fn million() {
    heading(&[
        "A million URLs",
        "`test --urls`, whole process",
        "Memory",
        "fastrobots, bare loop",
        "Speed-up",
    ]);
    let (arguments, mut ratios) = ("test robots.txt --crawler Googlebot --urls urls.txt", Vec::new());
    for (name, bytes) in inputs::files("bench") {
        let (folder, urls) = (Folder::new(&format!("million {name}")), inputs::urls(&bytes, 1_000_000));
        folder.write("urls.txt", urls.join("\n"));
        folder.write("paths.txt", inputs::paths(&urls).join("\n"));
        folder.write("robots.txt", bytes);
        folder.write("loop.py", include_str!("../fastrobots_loop.py"));
        let (memory, [ours]) = (folder.memory(arguments), race([&|| folder.time(arguments)]));
        let python = folder.command("python3", "loop.py robots.txt paths.txt Googlebot").output().unwrap();
        assert!(python.status.success(), "{}", String::from_utf8_lossy(&python.stderr));
        let theirs: f64 = String::from_utf8_lossy(&python.stdout).trim().parse().unwrap();
        println!("| {name} | {} | {memory} | {} | {:.1}x |", ms(ours), ms(theirs), theirs / ours);
        ratios.push(theirs / ours);
    }
    println!("| geometric mean | | | | {:.1}x |", geometric_mean(&ratios));
}

pub fn small_check() {
    const SMALL: &str =
        "User-agent: *\nDisallow: /cart/\nDisallow: /*?sort=\n\nSitemap: https://example.com/sitemap.xml\n";
    heading(&["`check`, whole process", "Lines", "robotslint", "`cat`", "Times as long"]);
    for (name, bytes) in [("a small file".into(), SMALL.into())].into_iter().chain(inputs::files("bench")) {
        let (folder, lines) =
            (Folder::new(&format!("check {name}")), String::from_utf8_lossy(&bytes).lines().count());
        folder.write("robots.txt", bytes);
        folder.commit();
        let [ours, cat] =
            race([&|| folder.time("check robots.txt"), &|| folder.time_peer("cat", "robots.txt")]);
        println!("| {name} | {lines} | {} | {} | {:.1}x |", ms(ours), ms(cat), ours / cat);
    }
}

/// The hook's usual case: a commit in a large repository that touches no site.
pub fn staged() {
    const FILES: usize = 100_000;
    heading(&["No site changed", "`check --staged`", "`git diff --cached --name-only`", "Times as long"]);
    let folder = Folder::new("staged");
    repository(&folder, FILES);
    for sites in [FILES / 500, 1] {
        for site in sites..FILES / 500 {
            folder.remove(&format!("sites/{site}/robots.txt"));
            folder.remove(&format!("sites/{site}/robotslint.yaml"));
        }
        folder.commit();
        folder.write("sites/0/src/0/0.js", sites.to_string());
        folder.git("add sites/0/src/0/0.js");
        let [ours, git] = race([&|| folder.time("check --staged"), &|| {
            folder.time_peer("git", "diff --cached --name-only")
        }]);
        println!("| {FILES} files, sites: {sites} | {} | {} | {:.1}x |", ms(ours), ms(git), ours / git);
    }
}
