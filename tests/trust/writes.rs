//! Nothing is lost when a write fails or a reader leaves.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{BINARY, Run, Sandbox};
use crate::{FORMATS, GUARDED, OPEN, each};

const MISSPELT: &str = "# café\r\nUser-agent: *\r\nDisalow: /admin/ # staff\r\n\r\n# end";
const YAML: &str = "# ours\r\nurls: []\r\n";

fn site() -> Sandbox {
    Sandbox::with(&[("robots.txt", MISSPELT), ("old.txt", OPEN), ("robotslint.yaml", YAML)])
}

#[test]
fn a_failed_or_interrupted_write_leaves_the_old_files() {
    let lines = ["check --fix", "accept --against old.txt --reason Meant", "init --config new.yaml"];
    // With no room for a byte, the first write kills the process or, if that signal is ignored, fails.
    each(lines.into_iter().flat_map(|line| [(line, true), (line, false)]), |(line, survives)| {
        let (sandbox, trap) = (site(), if survives { "trap '' XFSZ;" } else { "" });
        let script = format!("{trap} ulimit -c 0; ulimit -f 0; \"$0\" {line}; exit $?");
        let run = Run::of(sandbox.command("sh").args(["-c", &script, BINARY]), b"");
        if survives {
            run.exits(2).says("cannot write");
            assert_eq!(sandbox.path("").read_dir().unwrap().count(), 3);
        } else {
            assert!(run.code > 128, "{run:?}");
        }
        assert_eq!([sandbox.read("robots.txt"), sandbox.read("robotslint.yaml")], [MISSPELT, YAML]);
        assert!(!sandbox.path("new.yaml").exists());
    });
}

#[test]
fn an_edit_keeps_permissions_links_and_every_other_byte() {
    let sandbox = site();
    fs::rename(sandbox.path("robots.txt"), sandbox.path("real.txt")).unwrap();
    symlink("real.txt", sandbox.path("robots.txt")).unwrap();
    let modes = [("real.txt", 0o751), ("robotslint.yaml", 0o600)];
    for (name, mode) in modes {
        fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
    }
    sandbox.run("check --fix").exits(0);
    sandbox.run("accept --against old.txt --reason Meant").exits(0);
    assert_eq!(sandbox.read("real.txt"), MISSPELT.replace("Disalow", "Disallow"));
    assert!(sandbox.read("robotslint.yaml").starts_with(&format!("{YAML}\r\naccept:\r\n")));
    assert!(sandbox.path("robots.txt").is_symlink());
    for (name, mode) in modes {
        assert_eq!(sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let cases = [
        ("check old.txt", 0),
        ("check --against old.txt", 1),
        ("check missing.txt", 2),
        ("diff old.txt robots.txt", 1),
        ("test robots.txt /admin/ --format json", 1),
        ("explain --all", 0),
        ("completions bash", 0),
        ("--help", 0),
    ];
    each(cases, |(line, code)| {
        let (sandbox, (reader, writer)) = (site(), std::io::pipe().unwrap());
        drop(reader);
        let mut command = sandbox.command(BINARY);
        let status =
            command.args(line.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(code));
    });
}

#[test]
fn a_report_that_cannot_be_written_is_trouble() {
    let sandbox = Sandbox::with(&[("robots.txt", GUARDED), ("robotslint.yaml", YAML)]);
    each(["missing/report.json", ".", "robots.txt", "robotslint.yaml"], |path| {
        sandbox.run(&format!("check --report json={path}")).exits(2).says("cannot write the report");
    });
    assert_eq!(sandbox.read("robots.txt"), GUARDED);
    let full = ["-c", "trap '' XFSZ; ulimit -f 0; \"$0\" check > report.txt", BINARY];
    Run::of(sandbox.command("sh").args(full), b"").exits(2).says("cannot write the output");
}

#[test]
fn a_report_never_overwrites_a_list_of_urls() {
    let sandbox = Sandbox::with(&[("robots.txt", GUARDED), ("a.txt", "/\n")]);
    sandbox.run("check --urls a.txt --report json=a.txt").exits(2);
    assert_eq!(sandbox.read("a.txt"), "/\n");
}

#[test]
fn output_is_the_same_from_run_to_run() {
    let groups = |step: usize| -> String {
        let group = |n| {
            format!("User-agent: Bot{n}\nDisallow: /p{}\nDisalow: /*.css\nAllow: /p{n}/*?a\n\n", n % step)
        };
        (0..30).map(group).chain([GUARDED.to_owned()]).collect()
    };
    let yaml =
        "urls: a.txt\nexpect: [{crawlers: all, must-allow: [/p1, /p2/*], must-block: [/p3/, /admin]}]\n";
    let urls: String = (0..60).map(|n| format!("/p{n}x/a.css\n/p{n}ages\n")).collect();
    let files =
        [("robots.txt", &*groups(7)), ("old.txt", &groups(5)), ("robotslint.yaml", yaml), ("a.txt", &urls)];
    let checks = FORMATS.map(|format| format!("check --against old.txt --verbose --format {format}"));
    let others = [
        "diff old.txt robots.txt --urls a.txt --verbose",
        "crawlers robots.txt",
        "test robots.txt --crawler all /p1",
        "accept --against old.txt --reason Meant",
        "check --unsafe-fixes",
    ];
    each(checks.iter().map(String::as_str).chain(others), |line| {
        let outcome = || {
            let sandbox = Sandbox::with(&files);
            (sandbox.run(line), sandbox.read("robots.txt"), sandbox.read("robotslint.yaml"))
        };
        let first = outcome();
        assert!(first.0.code < 2, "{first:?}");
        (0..2).for_each(|_| assert_eq!(outcome(), first));
    });
}
