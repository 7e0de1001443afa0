//! The gate does not pass what it could not check, whatever the input or the network.
#![allow(clippy::unwrap_used, reason = "a failure is a failed test")]

#[path = "../support/mod.rs"]
mod support;

mod accept_layout;
#[cfg(unix)]
mod confinement;
mod encodings;
#[cfg(target_os = "linux")]
mod limits;
mod mistakes;
mod network;
mod revisions;
mod saved_files;
#[cfg(unix)]
mod text;
#[cfg(target_os = "linux")]
mod tls;
mod url_sources;
#[cfg(unix)]
mod writes;

const OPEN: &str = "User-agent: *\nDisallow:\n";
const GUARDED: &str = "User-agent: *\nDisallow: /admin/\n";
const FORMATS: [&str; 9] =
    ["text", "concise", "json", "github", "sarif", "gitlab", "junit", "markdown", "html"];

/// Runs every case, so that one failure does not hide the next.
#[track_caller]
fn each<T>(cases: impl IntoIterator<Item = T>, test: impl Fn(T)) {
    let fails = |case| std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(case))).is_err();
    let failed: Vec<usize> =
        cases.into_iter().map(fails).enumerate().filter_map(|(at, failed)| failed.then_some(at)).collect();
    assert!(failed.is_empty(), "these cases failed, counting from 0: {failed:?}");
}
