//! `file`, against a stand-in for `gh`, and the text of a report.

use crate::support::{Folder, OVERFLOWS, blocks};

/// Logs its arguments, lists the issues in `issues.json`, and keeps the body that it is given.
const GH: &str = r#"#!/bin/sh
echo "$@" >>gh.log
case "$1 $2" in
"issue list") cat issues.json ;;
"repo view") echo '{"isPrivate": false}' ;;
"issue create") cp "${5#--body-file=}" body.md && echo https://example.invalid/issues/7 ;;
esac
"#;

fn with_gh() -> (Folder, String) {
    let folder = Folder::new();
    folder.write("issues.json", "[]");
    // Copied by another process, since a file that this one has open for writing cannot be run.
    folder.write("gh", GH);
    folder.shell("mkdir bin && cp gh bin && chmod +x bin/gh").exits(0);
    let path = folder.reduce(OVERFLOWS, "--plant baseline-add-wraps");
    (folder, path)
}

#[test]
fn without_a_repo_the_issue_is_only_printed_and_stands_alone() {
    let (folder, path) = with_gh();
    let issue = folder.run(&format!("file '{}'", folder.path(&path).display())).exits(0).stdout;
    assert!(!folder.path("gh.log").exists());
    assert!(!issue.contains(folder.path("").to_str().unwrap()), "{issue}");
    let elsewhere = Folder::with("repro.js", &blocks(&issue, "js")[0]);
    let outputs: Vec<String> = blocks(&issue, "sh").iter().map(|command| elsewhere.shell(command).stdout).collect();
    assert_eq!(outputs, blocks(&issue, "text"));
}

#[test]
fn a_finding_is_filed_once() {
    let (folder, path) = with_gh();
    for _ in 0..2 {
        folder.run(&format!("file {path} --repo a/b")).exits(0).says("issues/7");
    }
    assert_eq!(folder.read("body.md"), folder.run(&format!("file {path}")).stdout);
    let id = path.strip_prefix("reports/").unwrap();
    folder.write("issues.json", format!(r#"[{{"title": "Wrong [{id}]", "url": "https://example.invalid/issues/3"}}]"#));
    folder.run(&format!("file {path} --repo c/d")).exits(0).says("already filed").says("issues/3");
    assert_eq!(folder.read("gh.log").matches("issue create").count(), 1);
}

#[test]
fn a_crash_is_not_filed_in_public() {
    let (folder, path) = with_gh();
    let mut finding = folder.read_json(format!("{path}/finding.json"));
    finding["kind"] = "crash".into();
    finding["actual"]["ending"] = serde_json::json!({ "crashed": { "signature": null, "log": "signal: 11" } });
    folder.write(&format!("{path}/finding.json"), finding.to_string());
    folder.run(&format!("file {path}")).exits(0).says("privately");
    folder.run(&format!("file {path} --repo a/b")).exits(2).says("privately");
    assert!(!folder.read("gh.log").contains("issue create"));
}

#[test]
fn program_text_and_paths_stay_text_in_a_report() {
    let folder = Folder::new();
    let path = folder.reduce(OVERFLOWS, "--plant baseline-add-wraps");
    let source = format!("{OVERFLOWS}/*\n```\n```sh\ntouch owned\n````\n*/\n");
    folder.write(&format!("{path}/repro.js"), &source);
    let out = "-it's $(touch owned)";
    folder.command("tierdiff merge reports --out=\"$OUT\"").env("OUT", out).output().unwrap();
    let report = folder.read(format!("{out}/{}/report.md", folder.findings(out)[0]));
    assert_eq!(blocks(&report, "js")[0], source);
    let outputs: Vec<String> = blocks(&report, "sh").iter().map(|command| folder.shell(command).stdout).collect();
    assert_eq!(outputs, ["2147483648\n", "-2147483648\n"]);
    assert!(!folder.path("owned").exists());
}
