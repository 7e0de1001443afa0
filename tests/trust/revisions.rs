//! What git is asked, and what its answers are taken for.

use crate::support::Sandbox;
use crate::{GUARDED, OPEN, each};

fn changed(path: &str) -> Sandbox {
    let sandbox = Sandbox::repository(&[(path, OPEN)]);
    sandbox.write(path, GUARDED);
    sandbox
}

#[test]
fn a_revision_is_never_an_option() {
    let sandbox = changed("robots.txt");
    let lines = [
        "check --base=--output=planted",
        "check --base=--help",
        "check --against=git:--output=planted",
        "diff git:--output=planted:robots.txt robots.txt",
        "diff git:HEAD:--output=planted robots.txt",
        "accept --reason Meant --base=-p",
        "check --base=HEAD:robots.txt",
        "check --base=",
    ];
    each(lines, |line| drop(sandbox.run(line).exits(2).says("has no ")));
    sandbox.run_with(&["check", "--base", "HEAD\nHEAD"], b"").exits(2).says("control character");
    assert!(!sandbox.path("planted").exists());
}

#[test]
fn a_path_is_never_an_option_or_a_pattern() {
    each(["--output=x/robots.txt", "-p/robots.txt", "my site 1/robots.txt", "[a]é/robots.txt"], |path| {
        assert_eq!(changed(path).findings("check --base HEAD"), ["undeclared-change:error@2"]);
    });
}

#[test]
fn a_file_that_the_clone_lacks_is_not_a_new_file() {
    let sandbox = changed("robots.txt");
    let id = sandbox.command("git").args(["rev-parse", "HEAD:robots.txt"]).output().unwrap().stdout;
    let (folder, name) = str::from_utf8(&id).unwrap().trim().split_at(2);
    std::fs::remove_file(sandbox.path(&format!(".git/objects/{folder}/{name}"))).unwrap();
    sandbox.run("check --base HEAD").exits(2).says("this clone lacks");
}

#[test]
fn the_repository_of_the_file_is_asked_and_not_that_of_the_current_folder() {
    let sandbox = Sandbox::with(&[("site/robots.txt", OPEN)]);
    for step in ["init", "add --all", "commit --message=first"] {
        sandbox.git(&["-C", "site"].into_iter().chain(step.split(' ')).collect::<Vec<_>>());
    }
    sandbox.write("site/robots.txt", GUARDED);
    assert_eq!(sandbox.findings("check --base HEAD"), ["undeclared-change:error@2"]);
    let path = sandbox.path("site/robots.txt").display().to_string();
    Sandbox::repository(&[])
        .run_with(&["check", "--base=HEAD", &path], b"")
        .exits(1)
        .says("undeclared-change");
}

#[test]
fn a_folder_that_poses_as_a_repository_runs_nothing() {
    let settings =
        "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = \"touch ran; false\"\n";
    let site = Sandbox::repository(&[
        ("web/robots.txt", "User-agent: *\nDisallow:\n"),
        ("web/HEAD", "ref: refs/heads/main\n"),
        ("web/config", settings),
        ("web/objects/keep", ""),
        ("web/refs/keep", ""),
    ]);
    site.run("check web --base HEAD").exits(0);
    assert!(!site.path("web/ran").exists());
}
