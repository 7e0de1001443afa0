//! The commands, through the real binary.
#![allow(clippy::unwrap_used, reason = "a failure in a helper is a failed test")]

mod accept;
mod baselines;
mod checks;
mod crawl;
mod diff;
mod docs;
mod editing;
mod expectations;
mod fixes;
mod fleet;
mod formats;
mod gate;
mod generated;
mod history;
mod init;
mod known_urls;
mod pages;
mod policy;
mod released;
mod signals;
mod sites;
mod staged;
mod stories;
mod suggest;
#[path = "../support/mod.rs"]
mod support;
mod traffic;
mod verdicts;
mod verify;

const OPEN: &str = "User-agent: *\nDisallow:\n";
const CART: &str = "User-agent: *\nDisallow: /cart/\n";
const CART_AND_GUIDES: &str = "User-agent: *\nDisallow: /cart/\nDisallow: /guides/\n";
const BLOCK_CART: &str = "expect:\n  - crawlers: all\n    must-block: [/cart/]\n";

/// The fenced blocks of a Markdown text, each with the words after its opening fence.
fn fenced(markdown: &str) -> Vec<(&str, &str)> {
    let blocks = markdown.split("\n```").skip(1).step_by(2);
    blocks.map(|block| block.split_once('\n').unwrap_or((block, ""))).collect()
}
