//! The URLs that are still to be fetched, the most telling first.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

/// How many URLs of one shape are fetched before every other shape has had its turn.
const FEW: usize = 3;

/// How much a URL matters to the check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Priority {
    /// The old file and the new one give it different verdicts.
    Changed,
    Unchanged,
    /// Every file blocks it, so it is not fetched.
    Blocked,
}

/// What a URL is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Page,
    Stylesheet,
    Sitemap,
}

#[derive(Clone, Debug)]
pub struct CrawlRequest {
    /// With its query.
    pub path: String,
    pub resource: Resource,
    /// How many redirects led here.
    pub redirects: usize,
    pub retries: usize,
}

impl CrawlRequest {
    pub fn new(path: &str, resource: Resource) -> Self {
        Self { path: path.to_owned(), resource, redirects: 0, retries: 0 }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    priority: Priority,
    round: usize,
    arrival: usize,
}

pub struct Frontier<'a> {
    priority: &'a dyn Fn(&str) -> Priority,
    /// How many changed URLs of one shape come first. An endless calendar may have changed too.
    most_changed: usize,
    seen: HashSet<String>,
    shapes: HashMap<(Priority, String), usize>,
    waiting: BTreeMap<Rank, CrawlRequest>,
    arrivals: usize,
}

impl<'a> Frontier<'a> {
    pub fn new(priority: &'a dyn Fn(&str) -> Priority, limit: usize) -> Self {
        Self {
            priority,
            most_changed: limit.div_ceil(2),
            seen: HashSet::default(),
            shapes: HashMap::default(),
            waiting: BTreeMap::new(),
            arrivals: 0,
        }
    }

    /// Whether `path` is met for the first time. After this, [`Self::offer`] passes over it.
    pub fn mark(&mut self, path: &str) -> bool {
        !self.seen.contains(path) && self.seen.insert(path.to_owned())
    }

    /// Queues a URL, unless it was met before or is blocked.
    pub fn offer(&mut self, path: &str, resource: Resource) {
        if self.mark(path) {
            self.push(CrawlRequest::new(path, resource));
        }
    }

    /// Queues a request even if its URL was met before, unless it is blocked.
    pub fn push(&mut self, request: CrawlRequest) {
        let priority = (self.priority)(&request.path);
        if priority == Priority::Blocked {
            return;
        }
        let alike = self.shapes.entry((priority, shape(&request.path))).or_default();
        let priority = if *alike < self.most_changed { priority } else { Priority::Unchanged };
        self.waiting.insert(Rank { priority, round: *alike / FEW, arrival: self.arrivals }, request);
        *alike += 1;
        self.arrivals += 1;
    }

    pub fn pop(&mut self) -> Option<CrawlRequest> {
        self.waiting.pop_first().map(|(_, request)| request)
    }

    pub fn len(&self) -> usize {
        self.waiting.len()
    }
}

/// Equal for the URLs that one template probably serves: the first folders, the depth, and the query's names.
///
/// Each part is capped, so that paths or filters that nest without end have few shapes.
fn shape(url: &str) -> String {
    const FOLDERS: usize = 2;
    const DEPTH: usize = 4;
    const NAMES: usize = 2;
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    let mut folders: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let depth = folders.len().min(DEPTH);
    folders.truncate(FOLDERS.min(depth.saturating_sub(1)));
    folders.retain(|folder| !folder.contains(|character: char| character.is_ascii_digit()));
    let mut names: Vec<&str> = query.split('&').filter_map(|pair| Some(pair.split_once('=')?.0)).collect();
    names.sort_unstable();
    names.dedup();
    names.truncate(NAMES);
    format!("{} {depth} {}", folders.join("/"), names.join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(limit: usize, offered: &str) -> String {
        let priority = |path: &str| match path {
            _ if path.starts_with("/new/") => Priority::Changed,
            _ if path.starts_with("/cart") => Priority::Blocked,
            _ => Priority::Unchanged,
        };
        let mut frontier = Frontier::new(&priority, limit);
        offered.split(' ').for_each(|path| frontier.offer(path, Resource::Page));
        Vec::from_iter(std::iter::from_fn(|| Some(frontier.pop()?.path))).join(" ")
    }

    #[test]
    fn what_changes_comes_first_and_then_a_few_of_each_shape() {
        assert_eq!(
            order(500, "/day/1 /day/2 /day/3 /day/4 /day/1 /cart /help/a /new/a"),
            "/new/a /day/1 /day/2 /day/3 /help/a /day/4"
        );
    }

    #[test]
    fn one_shape_that_changes_leaves_half_of_the_limit() {
        assert_eq!(order(6, "/new/1 /new/2 /new/3 /new/4 /help"), "/new/1 /new/2 /new/3 /help /new/4");
    }

    #[test]
    fn the_urls_of_one_template_have_one_shape() {
        for (a, b) in [
            ("/calendar/2027/01", "/calendar/2031/12/"),
            ("/a/a/a/a/a", "/a/a/a/a/a/a/a"),
            ("/shop?size=m&color=red", "/shop?color=blue&size=s&sort=up"),
            ("/about", "/my-first-post/"),
        ] {
            assert_eq!(shape(a), shape(b));
        }
        for (a, b) in [("/en/blog/a", "/en/shop/a"), ("/shop", "/shop?page=2"), ("/shop", "/shop/mug")] {
            assert_ne!(shape(a), shape(b));
        }
    }
}
