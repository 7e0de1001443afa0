//! Who may crawl, by purpose.

use std::sync::Arc;

use maud::{Html, html};

use crate::common::file::File;
use crate::common::grouping;
use crate::common::words::{list, number};
use crate::prover::access::{self, Access};
use crate::prover::{Proof, Prover};
use crate::report::safe;
use crate::robots::crawlers::{Crawler, POLICY_TOKEN, STAR};
use crate::robots::{CrawlerScope, Policy, Robots, allows};

const MOST_NAMED: usize = 4;

/// Each purpose of the catalogue, its heading, and what such crawlers do.
const PURPOSES: [(Option<&str>, &str, &str); 9] = [
    (Some("search"), "Search engines", "List pages in search results"),
    (Some("ai-search"), "AI search", "Cite pages in AI answers"),
    (Some("ai-training"), "AI training", "Collect text to train models"),
    (Some("user-fetch"), "Assistants", "Fetch a page when a person asks"),
    (Some("social"), "Link previews", "Show a card for a shared link"),
    (Some("ads"), "Advertising", "Check pages for ads"),
    (Some("seo"), "SEO tools", "Map links for marketers"),
    (Some("archive"), "Archives", "Keep copies of pages"),
    (None, "Others", "All remaining crawlers"),
];

/// [`Access`], with a site that is all but closed told apart from one with a few private folders.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Admission {
    Everything,
    Part,
    HomeOnly,
    PartWithoutHome,
    Nothing,
    Undecided,
}

impl Admission {
    fn of(policy: &Policy, prover: &Prover) -> Proof<Self> {
        Ok(match Access::of(policy, prover)? {
            Access::Everything => Self::Everything,
            Access::Nothing => Self::Nothing,
            Access::Part if !allows(policy.decide("/")) => Self::PartWithoutHome,
            Access::Part if access::closing_rule(policy, prover)?.is_some() => Self::HomeOnly,
            Access::Part => Self::Part,
        })
    }

    fn label(self) -> Html {
        let (class, words) = match self {
            Self::Everything => ("all", "The whole site"),
            Self::Part => ("part", "Part of the site"),
            Self::HomeOnly => ("little", "No page but the home page"),
            Self::PartWithoutHome => ("little", "Part, and not the home page"),
            Self::Nothing => ("none", "Shut out"),
            Self::Undecided => ("unknown", "Could not be decided"),
        };
        html! { b.admission.(class) { (words) } }
    }
}

/// `name` is that of the generated file, where `file` is its snapshot.
pub fn of(file: &Arc<File>, name: &str) -> Html {
    let (robots, prover) = (Robots::new(file.clone()), Prover::default());
    let Ok(scope) = CrawlerScope::of(&[&robots], []) else { return html! {} };
    let mut all: Vec<(&Crawler, Admission)> = Vec::new();
    for class in scope.classes(|crawler| robots.policy_key(crawler)) {
        let admission = Admission::of(&robots.policy(class[0]), &prover).unwrap_or(Admission::Undecided);
        all.extend(
            class
                .into_iter()
                .filter(|crawler| crawler.token() != POLICY_TOKEN)
                .map(|crawler| (crawler, admission)),
        );
    }
    all.sort_by_key(|(crawler, _)| (crawler.token() != STAR, crawler.prominence()));
    html! {
        section {
            h2 { "Who may crawl" }
            p.aside { "As " (safe::line(name)) " has it. The file is a request, and not every crawler obeys." }
            ul.card {
                @for (purpose, heading, job) in PURPOSES {
                    @let own = all.iter().filter(|(crawler, _)| crawler.purpose() == purpose);
                    li.purpose {
                        p { b { (heading) } " " span.aside { (job) } }
                        div {
                            @let groups = grouping::by_key(own, |(_, admission)| *admission);
                            @for alike in &groups {
                                @let crawlers: Vec<&Crawler> = alike.iter().map(|(crawler, _)| *crawler).collect();
                                (group(&crawlers, alike[0].1, groups.len() == 1))
                            }
                        }
                    }
                }
            }
        }
    }
}

fn group(crawlers: &[&Crawler], admission: Admission, is_everyone: bool) -> Html {
    let is_unbound = |crawler: &&&Crawler| {
        crawler.facts().and_then(|facts| facts.obeys).is_some_and(|obeys| obeys != "yes")
    };
    let unbound: Vec<&&Crawler> = crawlers.iter().filter(is_unbound).collect();
    html! {
        p {
            (admission.label()) " "
            span.aside {
                (safe::line(&names(crawlers, is_everyone)))
                @if admission == Admission::Nothing && !unbound.is_empty() {
                    ". " (list(&unbound, MOST_NAMED)) " may come anyway."
                }
            }
        }
    }
}

/// A whole purpose goes by its operators, which are better known than their crawlers.
fn names(crawlers: &[&Crawler], is_everyone: bool) -> String {
    let operators =
        grouping::by_key(crawlers.iter().filter_map(|crawler| crawler.facts()?.operator), |name| *name);
    let operators: Vec<&str> = operators.iter().map(|alike| alike[0]).collect();
    if crawlers[0].token() == STAR {
        "Any crawler that has no rules of its own".into()
    } else if is_everyone && operators.len() > 1 {
        format!("All {}, from {}", number(crawlers.len()), list(&operators, MOST_NAMED))
    } else {
        list(crawlers, MOST_NAMED)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_purpose_has_a_row() {
        for purpose in crate::robots::crawlers::PURPOSES {
            assert!(super::PURPOSES.iter().any(|(shown, ..)| *shown == Some(purpose)), "{purpose}");
        }
    }
}
