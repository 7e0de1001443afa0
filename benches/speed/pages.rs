//! Reading pages: from a build, by a crawl, and for many sites at once.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::folder::Folder;
use crate::inputs::ORIGIN;
use crate::measure::{heading, ms, race, timed};
use crate::server::Server;

const ROBOTS: &str = "User-agent: *\nDisallow: /_sources/\n";

/// By default Python's manual, from Debian's python3.11-doc.
fn real_site() -> String {
    std::env::var("BENCH_SITE").unwrap_or_else(|_| "/usr/share/doc/python3.11/html".into())
}

/// Adds the files below `folder`, by the paths of their URLs.
fn load(folder: &Path, prefix: &str, files: &mut HashMap<String, Arc<[u8]>>) {
    for entry in folder.read_dir().expect("BENCH_SITE is a folder of pages").map(Result::unwrap) {
        let path = format!("{prefix}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            load(&entry.path(), &path, files);
        } else if let Ok(bytes) = std::fs::read(entry.path()) {
            let bytes = Arc::<[u8]>::from(bytes);
            files.insert(path.trim_suffix("index.html").to_owned(), bytes.clone());
            files.insert(path, bytes);
        }
    }
}

pub fn build() {
    heading(&["A build with its links", "robotslint", "Memory", "hyperlink", "Speed-up"]);
    let (folder, site) = (Folder::new("build"), real_site());
    folder.write("robots.txt", ROBOTS);
    let arguments = format!("check robots.txt --offline --urls {site}");
    let memory = folder.memory(&arguments);
    let [ours, theirs] = race([&|| folder.time(&arguments), &|| folder.time_peer("hyperlink", &site)]);
    println!("| A real site | {} | {memory} | {} | {:.1}x |", ms(ours), ms(theirs), theirs / ours);
}

fn folder_to_crawl(name: &str, server: &Server) -> Folder {
    let folder = Folder::new(name);
    folder.write("robots.txt", ROBOTS);
    folder.write("robotslint.yaml", format!("crawl: {{from: '{}', limit: 50000}}\n", server.origin));
    folder
}

/// The requests are counted, to show that the two do the same work.
pub fn crawl() {
    heading(&["A crawl", "robotslint", "Requests", "Memory", "wget2", "Requests", "Speed-up"]);
    let mut files = HashMap::from([("/robots.txt".to_owned(), ROBOTS.as_bytes().into())]);
    load(real_site().as_ref(), "", &mut files);
    let server = Server::start(move |path| files.get(path).cloned());
    let folder = folder_to_crawl("crawl", &server);
    let arguments = format!("--quiet --recursive --level=0 --delete-after --no-proxy {}/", server.origin);
    let wget2 = || folder.time_peer("wget2", &arguments);

    wget2();
    let their_requests = server.take_requests();
    let (memory, our_requests) = (folder.memory("check"), server.take_requests());
    let [ours, theirs] = race([&|| folder.time("check"), &wget2]);
    println!(
        "| A real site | {} | {our_requests} | {memory} | {} | {their_requests} | {:.1}x |",
        ms(ours),
        ms(theirs),
        theirs / ours
    );
}

/// Each page is 10 kB. It links to ten pages below it in a tree, and to twenty others.
fn generated_page(path: &str, pages: usize) -> Option<Arc<[u8]>> {
    let number: usize = if path == "/" { 0 } else { path.rsplit_once("/page-")?.1.parse().ok()? };
    let below = (1..=10).map(|child| number * 10 + child).filter(|&child| child < pages);
    let others = (1..=20).map(|step| (number + step * 7919) % pages);
    let link = |page: usize| format!("<a href=\"/part-{}/page-{page}\">Page {page}</a>", page % 20);
    let (links, text) = (below.chain(others).map(link).collect::<String>(), "<p>Some words.</p>".repeat(500));
    Some(
        format!("<!doctype html><title>Page</title><script src=/app.js></script>{links}{text}")
            .into_bytes()
            .into(),
    )
}

pub fn large_crawl() {
    heading(&["A large crawl", "Requests", "Time", "Memory"]);
    for pages in [5_000, 50_000] {
        let server = Server::start(move |path| generated_page(path, pages));
        let (folder, mut memory) = (folder_to_crawl("large crawl", &server), String::new());
        let seconds = timed(|| memory = folder.memory("check"));
        println!("| {pages} pages | {} | {} | {memory} |", server.take_requests(), ms(seconds));
    }
}

pub fn many_sites() {
    heading(&["Sites that share a sitemap of 50,000 images", "Time", "Memory"]);
    let entry = |n| {
        let image = format!("<image:image><image:loc>{ORIGIN}/images/{n}.jpg</image:loc></image:image>");
        format!("<url><loc>{ORIGIN}/products/{n}</loc>{image}</url>\n")
    };
    let sitemap = format!("<urlset>\n{}</urlset>\n", (0..50_000).map(entry).collect::<String>());
    for sites in [20, 200] {
        let (folder, mut memory) = (Folder::new("many sites"), String::new());
        folder.write("sitemap.xml", &sitemap);
        for site in 0..sites {
            folder.write(
                &format!("sites/{site}/robots.txt"),
                format!("User-agent: *\nDisallow: /cart-{site}/\n"),
            );
            folder.write(&format!("sites/{site}/robotslint.yaml"), "urls: [../../sitemap.xml]\n");
        }
        let seconds = timed(|| memory = folder.memory("check --offline"));
        println!("| {sites} sites | {} | {memory} |", ms(seconds));
    }
}
