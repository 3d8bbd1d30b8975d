//! Reduction and blame.

use crate::support::{Folder, NEGATES_ZERO, OVERFLOWS, REPOSITORY, blocks, finish, signal, wait_until};
use serde_json::json;
use tierdiff_oracle::Fault;

/// `witness`, among all the seeds.
fn buried(witness: &str) -> String {
    let seeds = std::fs::read_dir(format!("{REPOSITORY}/corpus/seeds")).unwrap();
    let seeds = seeds
        .map(|seed| format!("(function () {{\n{}}})();\n", std::fs::read_to_string(seed.unwrap().path()).unwrap()));
    let mut parts: Vec<String> = seeds.collect();
    parts.sort();
    parts.insert(parts.len() / 2, format!("(function () {{\ntry {{\n{witness}}} finally {{}}\n}})();\n"));
    parts.concat()
}

#[test]
fn a_buried_bug_becomes_a_small_repro_whose_commands_show_it() {
    let folder = Folder::new();
    let finding = folder.reduce(&buried(NEGATES_ZERO), "--plant negate-zero");
    assert_eq!(folder.list(&finding), ["finding.json", "original.js", "regression.js", "report.md", "repro.js"]);
    let repro = folder.read(format!("{finding}/repro.js"));
    assert!(repro.len() <= 150, "{repro}");
    let report = folder.read(format!("{finding}/report.md"));
    let outputs: Vec<String> = blocks(&report, "sh").iter().map(|command| folder.shell(command).stdout).collect();
    assert_eq!(outputs, blocks(&report, "text"));
    assert_ne!(outputs[0], outputs[1]);
    for name in ["repro", "regression"] {
        folder.run(&format!("check {finding}/{name}.js")).exits(0);
        folder.run(&format!("check {finding}/{name}.js --plant negate-zero")).exits(1);
    }
}

#[test]
fn blame_names_the_rule_the_function_the_line_and_the_rewrite() {
    let folder = Folder::new();
    let path = folder.reduce(NEGATES_ZERO, "--plant negate-zero");
    let finding = folder.read_json(format!("{path}/finding.json"));
    assert_eq!((&finding["rule"], &finding["tier"]), (&json!("graph-builder/negation"), &json!("maglev")));
    assert!(finding["modes"].as_array().unwrap().contains(&json!("turbofan")));
    let (rewrite, repro) = (&finding["rewrite"], folder.read(format!("{path}/repro.js")));
    assert!(repro.lines().nth(rewrite["line"].as_u64().unwrap() as usize - 1).unwrap().contains('-'), "{rewrite}");
    assert_ne!(rewrite["before"], rewrite["after"]);
    assert_eq!(blocks(&folder.read(format!("{path}/report.md")), "diff").len(), 2);
}

#[test]
fn a_wrong_type_is_blamed_on_the_rule_that_gave_it() {
    let source = "function f(a) { return ((a | 0) >> 1) < 0; }\nfor (var i = 20; i > -5; i--) console.log(f(i));";
    assert!(Folder::new().reduce(source, "--plant typer-shift-range").contains("typer-shift"));
}

#[test]
fn it_does_not_slip_to_another_bug_that_is_easier_to_reach() {
    let source = "function f(a, b) { return -a % b; }\nfor (var i = 1; i < 30; i++) console.log(1 / f(i, 20));";
    assert!(Folder::new().reduce(source, "--plant modulus-minus-zero --plant negate-zero").contains("int32-modulus"));
}

#[test]
fn it_does_not_slip_to_a_bug_in_a_rule_that_the_program_happens_to_need() {
    let source = "function pick(a, b) { return b; }
        function f(a) { return (pick(-8, a) + a) % 4; }
        for (var i = 20; i > -5; i--) console.log(1 / (pick(1, f(i * 2))));";
    let faults = "--plant modulus-minus-zero --plant inlined-missing-argument";
    assert!(Folder::new().reduce(source, faults).contains("int32-modulus"));
}

#[test]
fn each_witness_is_blamed_on_the_rule_that_its_fault_spoils() {
    for fault in Fault::ALL {
        let (folder, name) = (Folder::new(), fault.name());
        let source = std::fs::read_to_string(format!("{REPOSITORY}/tests/witnesses/{name}.js")).unwrap();
        let finding = folder.read_json(format!("{}/finding.json", folder.reduce(&source, &format!("--plant {name}"))));
        assert_eq!((&finding["rule"], &finding["tier"]), (&json!(fault.rule()), &json!(fault.tier())), "{name}");
    }
}

#[test]
fn a_rule_that_only_decides_where_a_deopt_falls_is_not_blamed() {
    // The two mistakes cancel, unless a deopt falls between them.
    let source = "function f(a, o) { return o.x + o.y + o.z > 0 ? - -a : 1; }
        for (var i = 0; i < 6; i++) f(1, { x: 1, y: 2, z: 3 });
        for (var i = 0; i < 2; i++) console.log(1 / f(0, { x: 1, y: 2, z: 3 }));";
    for seed in [0, 100, 200, 300] {
        let path = Folder::new().reduce(source, &format!("--plant negate-zero --seed {seed}"));
        assert!(path.contains("graph-builder-negation"), "{path}");
    }
}

#[test]
fn a_deoptimiser_bug_is_left_with_one_deopt_point() {
    let folder = Folder::new();
    let source = "function f(a, b) { var c = a - 100; var d = b + 1; return c + d; }
        for (var i = 0; i < 90; i++) console.log(f(i, i));";
    let path = folder.reduce(source, "--plant deopt-unsigned");
    let finding = folder.read_json(format!("{path}/finding.json"));
    assert_eq!(finding["pass"], "deoptimiser");
    assert_eq!(finding["failing"]["deopt_at"].as_array().unwrap().len(), 1);
    for name in ["repro", "regression"] {
        folder.run(&format!("check {path}/{name}.js --plant deopt-unsigned")).exits(1);
    }
}

#[test]
fn a_difference_that_is_never_printed_is_made_visible() {
    let folder = Folder::new();
    let source = "function add(a, b) { return a + b; }\nvar state = { sum: add(2147483647, 1) };";
    let path = folder.reduce(source, "--plant baseline-add-wraps");
    let finding = folder.read_json(format!("{path}/finding.json"));
    assert_ne!(finding["expected"]["output"], finding["actual"]["output"]);
}

#[test]
fn a_large_loop_bound_is_lowered() {
    let folder = Folder::new();
    let source = "function f(a) { return -a; }\nfor (var i = 0; i < 300000; i++) f(7);\nconsole.log(1 / f(0));";
    let repro =
        folder.read(format!("{}/repro.js", folder.reduce(source, "--plant negate-zero --modes interpreter,maglev")));
    assert!(repro.split(|letter: char| !letter.is_ascii_digit()).all(|number| number.len() <= 2), "{repro}");
}

#[test]
fn a_finding_is_never_overwritten() {
    let folder = Folder::new();
    let path = folder.reduce(OVERFLOWS, "--plant baseline-add-wraps");
    let edited = format!("// mine\n{OVERFLOWS}");
    folder.write(&format!("{path}/repro.js"), &edited);
    let summary = folder.run(&format!("reduce {path}/repro.js --plant baseline-add-wraps --json")).exits(0).json();
    assert_eq!(folder.read(format!("{path}/repro.js")), edited);
    assert!(!folder.read(summary["findings"][0]["repro"].as_str().unwrap()).contains("mine"));
}

#[test]
fn stopped_early_it_leaves_the_best_repro_so_far() {
    // Each statement is needed and each run is slow, so the reduction lasts.
    let chain: String = (0..400).map(|at| format!("var v{} = v{at} + spin(); unused = {at};\n", at + 1)).collect();
    let source = format!(
        "function spin() {{ return 'ab'.repeat(20000).split('a').length - 20000; }}
        var unused, v0 = 2147483248;\n{chain}console.log(v400);"
    );
    let folder = Folder::with("slow.js", &source);
    let reduction = folder.start("reduce slow.js --plant baseline-add-wraps --modes interpreter,baseline --json -j1");
    wait_until(|| folder.list("reports/pending").iter().any(|name| name.ends_with(".js")));
    signal("INT", reduction.id());
    let summary = finish(reduction).exits(0).says("stopped early").json();
    let repro = summary["findings"][0]["repro"].as_str().unwrap();
    assert!(folder.read(repro).len() < source.len());
    folder.run(&format!("check {repro} --plant baseline-add-wraps --modes interpreter,baseline")).exits(1);
    assert_eq!(folder.list("reports/pending"), [""; 0]);
}

#[test]
fn a_repro_written_for_d8_is_checked_and_reduced() {
    let source = "// Flags: --allow-natives-syntax --expose-gc
        function f(a) { return -a; }
        %PrepareFunctionForOptimization(f); f(1); f(2); gc();
        %OptimizeFunctionOnNextCall(f); print(1 / f(0));";
    let folder = Folder::with("d8.js", source);
    folder.run("check d8.js").exits(0);
    let repro = folder.read(format!("{}/repro.js", folder.reduce(source, "--plant negate-zero")));
    assert!(repro.contains("%OptimizeFunctionOnNextCall") && !repro.contains("gc"), "{repro}");
    folder.write("asks.js", format!("{source} print(%GetOptimizationStatus(f));"));
    folder.run("check asks.js").exits(3).says("which one it is in");
}
