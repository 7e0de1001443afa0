//! The items of `accept`.

use super::{ConfigReader, items};
use crate::common::side::Side;
use crate::common::words::code;
use crate::config::yaml::Node;
use crate::config::{Accept, Located, Selector, keys};
use crate::robots::Directive;
use crate::robots::Key;

const EXAMPLE: &str = "write lines of robots.txt, as in `removed: \"Disallow: /old/\"`";

impl ConfigReader<'_> {
    pub(super) fn accept(&mut self, node: &Node) {
        let Some([added, removed, crawlers, reason]) = self.fields(node, &keys::ACCEPT) else { return };
        if items(added).is_empty() && items(removed).is_empty() {
            return self.error(&node.span, "an `accept` entry needs `added` or `removed`", EXAMPLE);
        }
        if let Some(empty) = crawlers.filter(|node| node.items().is_empty()) {
            self.error(&empty.span, "this list of crawlers is empty", "remove the key to mean every crawler");
        }
        let mut selectors = Vec::new();
        for name in self.texts(crawlers) {
            selectors.extend(self.checked(&name.span, Selector::parse(&name.value)));
        }
        selectors.sort();
        selectors.dedup();
        let crawlers: std::sync::Arc<[Selector]> = selectors.into();
        let words: Vec<&str> = reason.and_then(Node::text).unwrap_or_default().split_whitespace().collect();
        let reason: std::sync::Arc<str> = words.join(" ").into();
        for (side, lines) in [(Side::New, added), (Side::Old, removed)] {
            for Located { value, span } in self.texts(lines) {
                let directive = Directive::of(&value);
                if !directive.key.is_rule()
                    && directive.key != Key::UserAgent
                    && !crate::preferences::is_preference(&directive)
                {
                    self.error(
                        &span,
                        format!("{} is no Allow, Disallow, User-agent or preference line", code(value)),
                        EXAMPLE,
                    );
                }
                self.config.accepts.push(Accept {
                    side,
                    directive,
                    crawlers: crawlers.clone(),
                    reason: reason.clone(),
                    span,
                });
            }
        }
    }
}
