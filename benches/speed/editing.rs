//! The commands that rewrite robots.txt.

use crate::folder::Folder;
use crate::inputs;
use crate::measure::{heading, ms, race};

/// After each rule come nine copies of it, in folders of their own.
fn with_ten_times_the_rules(robots: &str) -> String {
    let mut lines = Vec::new();
    for line in robots.lines() {
        lines.push(line.to_owned());
        if let Some((key @ ("Allow" | "Disallow"), value)) = line.split_once(':')
            && value.trim().starts_with(['/', '*'])
        {
            lines.extend((1..10).map(|copy| format!("{key}: /copy{copy}{}", value.trim())));
        }
    }
    lines.join("\n")
}

pub fn block_and_tidy() {
    heading(&["Command", "File", "As it is", "Ten times the rules", "Growth"]);
    for arguments in ["block /drafts/ --reason Unfinished", "tidy robots.txt"] {
        for (name, bytes) in inputs::files("bench") {
            let (folder, text) =
                (Folder::new(&format!("editing {name}")), String::from_utf8_lossy_owned(bytes));
            let larger = with_ten_times_the_rules(&text);
            let edit = |robots: &str| {
                folder.write("robots.txt", robots);
                folder.write("robotslint.yaml", "robots: robots.txt\n");
                folder.time(arguments)
            };
            let [small, large] = race([&|| edit(&text), &|| edit(&larger)]);
            println!("| `{arguments}` | {name} | {} | {} | {:.1}x |", ms(small), ms(large), large / small);
        }
    }
}
