//! The exit statuses and the JSON that scripts rely on.

use crate::support::{Folder, HOT, NEGATES_ZERO, REPOSITORY, blocks, finish, has};
use serde_json::json;

const MAIN_MODES: [&str; 6] = ["interpreter", "baseline", "maglev", "turbofan", "maglev-deopt", "turbofan-deopt"];

#[test]
fn a_clean_campaign_exits_0_and_proves_that_each_tier_ran() {
    let folder = Folder::new();
    let summary = folder.run("fuzz --programs 100 --seed 1 --json").exits(0).json();
    assert_eq!(summary, folder.read_json("reports/summary.json"));
    assert_eq!((&summary["format"], &summary["engine"]["name"]), (&json!(1), &json!("t8")));
    assert_eq!((&summary["programs"], &summary["findings"]), (&json!(100), &json!([])));
    assert!(summary["completed"].as_u64().unwrap() >= 90 && summary["seconds"].is_f64());
    assert!(summary["inconclusive"].is_object());
    for mode in MAIN_MODES {
        assert!(summary["modes"][mode]["ran"].as_u64().unwrap() >= 90, "{mode}");
        assert!(!mode.ends_with("deopt") || summary["modes"][mode]["deopts"].as_u64().unwrap() > 0, "{mode}");
    }
}

#[test]
fn a_campaign_that_compares_nothing_exits_3() {
    Folder::new().run("fuzz --programs 0").exits(3).says("no program was run");
    let folder = Folder::new();
    let mut summary = folder.run("fuzz --programs 20 --seed 1 --json").exits(0).json();
    summary["modes"]["turbofan"]["ran"] = 9.into();
    folder.write("idle/runs/1.json", summary.to_string());
    folder.run("report idle").exits(0);
    assert!(folder.read("idle/summary.md").contains("under half of the programs in turbofan"));
}

#[test]
fn check_names_the_tier_and_the_pass() {
    let folder = Folder::with("a.js", NEGATES_ZERO);
    folder.run("check a.js").exits(0).says("consistent");
    let outcome = folder.run("check a.js --plant negate-zero --json").exits(1).says("--Infinity\n+Infinity");
    let finding = &outcome.json()["findings"][0];
    assert_eq!((&finding["kind"], &finding["pass"]), (&json!("mismatch"), &json!("graph-builder")));
    assert_eq!((&finding["modes"][0], &finding["repro"]), (&json!("maglev"), &json!(null)));
    assert_eq!(folder.list(""), ["a.js"]);
    folder.run("check a.js --plant negate-zero --modes interpreter,baseline").exits(0);
}

#[test]
fn check_exits_3_and_names_the_tiers_that_never_ran() {
    let folder = Folder::with("cold.js", "console.log(1)");
    folder
        .run("check cold.js --modes interpreter,maglev")
        .exits(3)
        .says("no compiled code ran")
        .says("never ran: maglev");
    folder.run("check cold.js").exits(0).says("never ran: maglev");
}

#[test]
fn over_several_files_check_goes_on_and_exits_with_the_gravest_status() {
    let folder = Folder::with("js/good.js", HOT);
    folder.write("js/syntax.js", "let let");
    folder.run("check js").exits(3).says("good.js: consistent");
    folder.write("js/binary.js", b"\xff\0\x01");
    folder.run("check js").exits(2).says("good.js: consistent");
    folder.write("js/wrong.js", NEGATES_ZERO);
    folder.run("check js --plant negate-zero").exits(1).says("4 files: 1 with a new finding, 2 not compared");
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    let folder = Folder::with("a.js", HOT);
    folder.write("known.txt", "# filed\nsome-id\n");
    for (words, cause) in [
        ("check missing.js", "missing.js"),
        ("check a.js --engine no-such-engine", "no-such-engine"),
        ("check a.js --modes interpreter,fast", "fast"),
        ("check a.js --modes maglev", "two modes"),
        ("check a.js --plant nothing", "tierdiff faults"),
        ("check a.js --known known.txt", "known.txt:2"),
        ("fuzz --shard 5/4", "I/N"),
        ("fuzz --time soon", "--time"),
        ("fuzz --jobs 0", "--jobs"),
        ("fuzz --out a.js", "a.js"),
        ("gen --programs 2", "--out"),
        ("reduce a.js", "nothing to reduce"),
        ("replay a.js", "not a finding"),
        ("report .", "no runs and no findings"),
        ("merge missing --out merged", "missing"),
    ] {
        assert_eq!(folder.run(words).exits(2).says(cause).stdout, "", "{words}");
    }
}

#[test]
fn gen_repeats_itself_for_a_seed_and_prints_a_new_one() {
    let folder = Folder::new();
    let drawn = folder.run("gen").exits(0);
    let seed = drawn.stderr.trim().strip_prefix("seed ").unwrap();
    assert_eq!(folder.run(&format!("gen --seed {seed}")).stdout, drawn.stdout);
    folder.run("gen --seed 1 --programs 3 --out made").exits(0);
    assert_eq!(folder.list("made").len(), 3);
    folder.run("check made").exits(0);
}

#[test]
fn modes_and_faults_are_listed() {
    let folder = Folder::new();
    let modes = folder.run("modes --json").exits(0).json();
    assert!(MAIN_MODES.iter().all(|name| modes["modes"].as_array().unwrap().iter().any(|mode| mode["name"] == *name)));
    let faults = folder.run("faults --json").exits(0).json();
    let faults = faults["faults"].as_array().unwrap();
    assert!(faults.len() >= 12);
    assert!(faults.iter().all(|fault| ["name", "tier", "pass", "about"].iter().all(|key| fault[key].is_string())));
}

#[test]
fn the_corpus_is_consistent() {
    Folder::new().run(&format!("check '{REPOSITORY}/corpus'")).exits(0);
}

#[test]
fn help_has_examples_and_completions_name_the_commands() {
    let folder = Folder::new();
    for command in
        ["", "fuzz", "check", "reduce", "replay", "gen", "report", "merge", "bisect", "file", "run", "explain"]
    {
        folder.run(&format!("{command} --help")).exits(0).says("Example");
    }
    folder.run("completions zsh").exits(0).says("--engine-arg");
    folder.shell("tierdiff completions bash | bash -n").exits(0);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::with("a.js", HOT);
    for words in
        ["gen --seed 1", "faults", "modes --json", "check a.js", "completions fish", "fuzz --programs 20 --seed 1"]
    {
        let mut child = folder.start(words);
        drop((child.stdout.take(), child.stderr.take()));
        finish(child).exits(0);
    }
}

#[test]
fn colour_is_for_terminals_without_no_color() {
    let folder = Folder::with("a.js", NEGATES_ZERO);
    let check = "tierdiff reduce a.js --plant negate-zero";
    let is_coloured = |script: &str| {
        let output = folder.command(script).env_remove("NO_COLOR").env("TERM", "xterm").output().unwrap();
        [output.stdout, output.stderr].concat().contains(&0x1b)
    };
    assert!(!is_coloured(check));
    if has("script --version") {
        assert!(is_coloured(&format!("script -qc '{check}' /dev/null")));
        assert!(!is_coloured(&format!("NO_COLOR=1 script -qc '{check}' /dev/null")));
    }
}

#[test]
fn the_commands_in_the_docs_run() {
    for page in ["commands", "findings", "explain"] {
        let examples = blocks(&std::fs::read_to_string(format!("{REPOSITORY}/docs/{page}.md")).unwrap(), "sh");
        assert!(!examples.is_empty());
        Folder::new().shell(&format!("set -e\n{}", examples.concat())).exits(0);
    }
}
