use proptest::prelude::*;

use super::{URLS, naive_allows, robots, rules, seeded};
use crate::checks::lints;
use crate::common::file::File;
use crate::config::Config;
use crate::edit::fix::{FixSelection, fix};
use crate::finding::{Check, Safety};
use crate::site::{Evidence, Site};
use crate::{Crawler, Robots};

const LINE: &str = "(User-agent|User-agent|useragent|User_agent)(: | )(\\*|Googlebot|GPTBot)|Crawl-delay: 1|\
                    (Allow|Disallow|Disallow|Disalow|Dissallw)(: |: | )(/|/|/|)(a|b|/|\\*){1,2}(|| # c)";

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn safe_fixes_keep_googles_verdicts_and_all_fixes_settle(lines in prop::collection::vec(LINE, 0..9), unsafe_too: bool) {
        let file = File::new("robots.txt", None, lines.join("\n").into());
        let up_to = if unsafe_too { Safety::Unsafe } else { Safety::Safe };
        let fix = |file| fix(&Config::default(), file, &Evidence::default(), FixSelection { up_to, only: &[] }).unwrap();
        let fixed = fix(file.clone()).file;
        prop_assert_eq!(fix(fixed.clone()).edits, 0);
        let [before, after] = [file, fixed].map(|file| Robots::new(file).policy(&Crawler::named("Googlebot")));
        prop_assert!(unsafe_too || URLS.iter().all(|url| before.allows(url) == after.allows(url)));
    }

    #[test]
    fn all_redundant_rules_can_go_at_once(rules in rules(7)) {
        let config = Config::default();
        let findings = lints::run(&Site::alone(&config, robots(&rules)).unwrap(), &Evidence::default(), &[]);
        let is_redundant = |at: usize| findings.iter().any(|finding| finding.check == Check::RedundantRule && finding.place.line() == Some(at + 2));
        let kept: Vec<_> = (0..rules.len()).filter(|&at| !is_redundant(at)).map(|at| rules[at].clone()).collect();
        prop_assert!(URLS.iter().all(|url| naive_allows(&kept, url) == naive_allows(&rules, url)));
    }
}
