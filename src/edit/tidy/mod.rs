//! Shortens a file, and proves that it says the same to every crawler in every dialect.

mod dead_rules;
mod equal_groups;

use std::sync::Arc;

use crate::common::file::File;
use crate::edit::rewriting::proof::{Leeway, nothing_else_moved};
use crate::edit::rewriting::refusal::Refusal;
use crate::edit::rewriting::working_copy::WorkingCopy;
use crate::prover::Prover;
use crate::robots::CrawlerScope;
use crate::robots::crawlers::Crawler;
use crate::robots::pattern::Dialect;

pub struct Tidied {
    pub file: Arc<File>,
    pub dropped_rules: usize,
    pub merged_groups: usize,
}

pub fn tidy(file: &Arc<File>) -> Result<Tidied, Refusal> {
    let (mut copy, prover) = (WorkingCopy::new(file)?, Prover::default());
    let in_each_dialect =
        |crawler: Crawler| Dialect::ALL.map(|dialect| crawler.clone().with_dialect(dialect));
    let crawlers: Vec<Crawler> =
        CrawlerScope::of(&[&copy.original], [])?.crawlers.into_iter().flat_map(in_each_dialect).collect();
    let (mut dropped_rules, mut merged_groups) = (0, 0);
    // Groups can be equal once their dead rules are gone. Merging comes first since it leaves fewer rules to try.
    loop {
        let (patch, merged) = equal_groups::merge(&copy.robots);
        copy.apply(patch)?;
        let (patch, dropped) = dead_rules::drop(&copy.robots, &crawlers, &prover)?;
        copy.apply(patch)?;
        merged_groups += merged;
        dropped_rules += dropped;
        if merged + dropped == 0 {
            break;
        }
    }
    nothing_else_moved(&copy.original, &copy.robots, &crawlers, Leeway::Nothing, &prover)?;
    Ok(Tidied { file: copy.robots.file().clone(), dropped_rules, merged_groups })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tidied(text: &str) -> String {
        String::from_utf8(tidy(&File::new("robots.txt", None, text.into())).unwrap().file.bytes.clone())
            .unwrap()
    }

    #[test]
    fn headings_move_up_with_their_crawlers_and_file_wide_lines_stay() {
        assert_eq!(
            tidied("# One\nUser-agent: A\nDisallow: /a\n\n# Two\nUser-agent: B\nDisallow: /a\nSitemap: /s\n"),
            "# One\n# Two\nUser-agent: A\nUser-agent: B\nDisallow: /a\n\nSitemap: /s\n"
        );
    }

    #[test]
    fn a_dead_rule_leaves_its_comment() {
        assert_eq!(
            tidied("User-agent: *\nDisallow: /a\nDisallow: /ab # old\n\nAllow: /c\n"),
            "User-agent: *\nDisallow: /a\n# old\n"
        );
    }

    #[test]
    fn what_matters_to_one_reader_or_to_people_stays() {
        for text in [
            // Only Yandex, which counts no stars, needs the last rule.
            "User-agent: *\nAllow: /abc\nDisallow: /a***\nDisallow: /abcd\n",
            "User-agent: A\nAllow: /a\n\nUser-agent: B\nDisallow: /b\n",
            "User-agent: A\nDisallow: /a\n\nUser-agent: B\nDisallow: /a # by contract\n",
            "User-agent: A\nDisallow: /a\n\nUser-agent: B\nCrawl-delay: 1\nDisallow: /a\n",
            "User-agent: *\nAllow: /\nDisallow: /a\nDisallow: admin/\nDisalow: /a\n",
        ] {
            assert_eq!(tidied(text), text);
        }
    }
}
