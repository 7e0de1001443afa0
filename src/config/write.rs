//! The items that commands and cures add to the expectations file.

use crate::common::side::Side;
use crate::common::yaml::{Field, Item, List};
use crate::finding::Check;
#[cfg(feature = "cli")]
use crate::preferences::{Label, Value};

pub fn expect_item(crawlers: &[String], must_allow: &[String], must_block: &[String]) -> Item {
    Item::of(List::Expect)
        .with("crawlers", Field::one_or_more(crawlers))
        .with("must-block", Field::Texts(must_block.to_vec()))
        .with("must-allow", Field::Texts(must_allow.to_vec()))
}

#[cfg(feature = "cli")]
pub fn signals_item(crawlers: &[String], values: &[(Label, Value)]) -> Item {
    let pairs = values.iter().map(|(label, value)| (label.to_string(), value.to_string()));
    Item::of(List::Expect)
        .with("crawlers", Field::one_or_more(crawlers))
        .with("signals", Field::Pairs(pairs.collect()))
}

pub fn ignore_item(check: Check, line: String, up_to: Option<usize>, reason: &str) -> Item {
    let mut item =
        Item::of(List::Ignore).with("rule", Field::Text(check.name().into())).with("line", Field::Text(line));
    if let Some(most) = up_to {
        item = item.with("up-to", Field::Number(most));
    }
    item.with("reason", Field::Text(reason.into()))
}

/// A line of robots.txt that one side alone has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AcceptLine {
    pub side: Side,
    pub text: String,
}

/// The `accept` entries for `lines`, each short enough to review on one line.
pub fn accept_items(crawlers: &[String], lines: &[AcceptLine], reason: &str) -> Vec<Item> {
    const USUAL_LINES: usize = 4;
    let item = |lines: &[AcceptLine]| {
        let mut item = Item::of(List::Accept);
        for side in [Side::New, Side::Old] {
            let texts = lines.iter().filter(|line| line.side == side).map(|line| line.text.clone());
            item = item.with(side.verb(), Field::one_or_more(&Vec::from_iter(texts)));
        }
        item.with("crawlers", Field::one_or_more(crawlers)).with("reason", Field::Text(reason.into()))
    };
    // Each entry repeats the names, so a long list of them is shared by more lines.
    lines.chunks(USUAL_LINES.max(crawlers.len())).map(item).collect()
}
