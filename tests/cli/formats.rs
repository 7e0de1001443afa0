use serde_json::{Value, json};

use crate::support::{BINARY, Run, Sandbox};

const OLD: &str = "User-agent: *\nDisallow: /cart/\nDisallow: /drafts/\n";
const NEW: &str = "User-agent: *\nDisallow: /cart/\nDisallow: /admin\nDisallow: /a%20b/\nDisallow: /cart/\n\nUser-agent: GPTBot\nAllow: /\n";
const CONFIG: &str = "robots: public/robots.txt\nexpect:\n  - crawlers: Googlebot\n    must-allow: [/administration]\n    must-block: [/a%20b/]\n";

fn site() -> Sandbox {
    let site = Sandbox::repository(&[("web/public/robots.txt", OLD), ("web/robotslint.yaml", CONFIG)]);
    site.write("web/public/robots.txt", NEW);
    site
}

/// From a subfolder, where paths for people and paths for CI differ.
fn render(site: &Sandbox, flags: &str) -> Run {
    Run::of(
        site.command(BINARY).current_dir(site.path("web")).args(["--base", "HEAD"]).args(flags.split(' ')),
        b"",
    )
}

#[test]
fn each_format_keeps_its_shape_and_the_exit_code() {
    let site = site();
    for format in ["text", "concise", "json", "github", "gitlab", "junit", "markdown"] {
        let printed = render(&site, &format!("--format {format} --report {format}=report")).exits(1).stdout;
        assert_eq!(printed, site.read("web/report"));
        insta::assert_snapshot!(format, printed);
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let site = site();
    let coloured = render(&site, "--color always").says("\x1B[").stdout;
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), render(&site, "--color auto").stdout);
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let object = |properties: Value| json!({ "type": "object", "required": properties.as_object().unwrap().keys().collect::<Vec<_>>(), "properties": properties });
    let list = |item: Value| json!({ "type": "array", "minItems": 1, "items": item });
    let (word, place) =
        (json!({ "type": "string", "minLength": 1 }), json!({ "type": "integer", "minimum": 1 }));
    let text = object(json!({ "text": word }));
    let region =
        object(json!({ "startLine": place, "startColumn": place, "endLine": place, "endColumn": place }));
    let location = object(
        json!({ "artifactLocation": object(json!({ "uri": { "const": "web/public/robots.txt" } })), "region": region }),
    );
    let result = object(json!({
        "ruleId": word, "level": { "enum": ["error", "warning", "note"] }, "message": text,
        "locations": list(object(json!({ "physicalLocation": location }))), "partialFingerprints": { "minProperties": 1 },
    }));
    let rule = object(json!({ "id": word, "shortDescription": text, "fullDescription": text, "help": text }));
    let driver = object(json!({ "name": word, "rules": list(rule) }));
    let run = object(
        json!({ "tool": object(json!({ "driver": driver })), "results": list(result), "columnKind": word }),
    );
    let log = render(&site(), "--format sarif").exits(1).json();
    jsonschema::validate(
        &object(json!({ "$schema": word, "version": { "const": "2.1.0" }, "runs": list(run) })),
        &log,
    )
    .unwrap();
    for result in log["runs"][0]["results"].as_array().unwrap() {
        assert_eq!(
            log["runs"][0]["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
}

#[test]
fn junit_is_well_formed_and_its_counts_are_true() {
    let xml = render(&site(), "--format junit").stdout;
    let (mut reader, mut names) = (quick_xml::Reader::from_str(&xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) => {
                names.push((tag.name().as_ref().to_owned(), tag.attributes().map(Result::unwrap).count()))
            }
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| names.iter().filter(|(found, _)| found == name).count();
    assert!(
        xml.contains(&format!(
            "name=\"robotslint\" tests=\"{}\" failures=\"{}\"",
            count("testcase"),
            count("failure")
        )),
        "{xml}"
    );
}

#[test]
fn fingerprints_survive_a_move_to_another_line() {
    let site = site();
    let fingerprints = || {
        render(&site, "--format gitlab")
            .json()
            .as_array()
            .unwrap()
            .iter()
            .map(|issue| issue["fingerprint"].clone())
            .collect::<Vec<_>>()
    };
    let before = fingerprints();
    site.write("web/public/robots.txt", format!("# moved\n\n{NEW}"));
    assert_eq!(fingerprints(), before);
}

#[test]
fn thousands_of_findings_fit_a_screen_and_a_comment() {
    let rules: String = (0..3000).map(|n| format!("Disallow: /{}{n}\n", "page".repeat(n % 40))).collect();
    let site = Sandbox::with(&[("old.txt", OLD), ("robots.txt", &format!("User-agent: *\n{rules}"))]);
    assert!(site.run("--against old.txt").says("more of `undeclared-change`").stdout.lines().count() < 150);
    assert!(site.run("--against old.txt --format markdown").stdout.len() < 65_536);
    assert!(site.findings("--against old.txt").len() > 2000);
}

#[test]
fn a_mistake_in_the_expectations_reaches_machine_formats() {
    let site = Sandbox::with(&[("robots.txt", OLD), ("robotslint.yaml", "expects: []\n")]);
    site.run("--format github").exits(2).says("::error file=robotslint.yaml,line=1");
    assert_eq!(site.json("check")["summary"]["passed"], false);
    site.write("robotslint.yaml", "rules: {}\n");
    site.run("--report json=robots.txt").exits(2).says("input of this run");
}

#[test]
fn people_get_a_count_of_stories_and_programs_one_of_findings() {
    let site = site();
    for (format, opening) in [("text", "error["), ("github", "::error "), ("concise", ": error[")] {
        let run = render(&site, &format!("--format {format}"));
        let shown = run.stdout.matches(opening).count();
        run.says(&format!(": {shown} errors"));
    }
    let stories = render(&site, "--format github").stdout.matches("::error ").count();
    render(&site, "--format markdown").says(&format!("robotslint failed: {stories} errors"));
    assert!(render(&site, "--format json").json()["summary"]["errors"].as_u64().unwrap() > stories as u64);
}
