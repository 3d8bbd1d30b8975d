//! Grouping, the known list, `replay`, `merge` and JUnit.

use crate::support::{Folder, NEGATES_ZERO, OVERFLOWS, REPOSITORY, TIERDIFF};
use serde_json::Value;
use tierdiff_oracle::{Fault, Mode, check::Check, compare::Verdict, engine::Spec, program::Program};
use tierdiff_oracle::{store::Store, summary::Entry, triage::Triage};

fn ids(summary: &Value) -> Vec<&str> {
    let mut ids: Vec<_> =
        summary["findings"].as_array().unwrap().iter().map(|one| one["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}

#[test]
fn three_faults_give_three_findings_whatever_the_seed() {
    let folder = Folder::new();
    let faults = "--plant baseline-add-wraps --plant baseline-multiply-minus-zero --plant deopt-unsigned --modes interpreter,baseline,maglev-deopt";
    let runs =
        [1, 2].map(|seed| folder.run(&format!("fuzz --programs 300 --seed {seed} {faults} --json")).exits(1).json());
    assert_eq!(ids(&runs[0]), ids(&runs[1]));
    assert_eq!(ids(&runs[0]), folder.findings("reports"));
    let findings = runs[0]["findings"].as_array().unwrap();
    let mut passes: Vec<_> = findings.iter().map(|finding| finding["pass"].as_str().unwrap()).collect();
    passes.sort_unstable();
    assert_eq!(passes, ["deoptimiser", "sparkplug", "sparkplug"]);
    for finding in findings {
        assert!(finding["count"].as_u64() >= Some(1) && finding["first_seen_seconds"].is_f64());
        assert!(folder.read(finding["repro"].as_str().unwrap()).len() < 400);
    }
}

/// The findings of a run that meets `programs` in turn, with `faults` planted.
fn triaged(folder: &Folder, faults: &[Fault], programs: &[&str]) -> anyhow::Result<Vec<Entry>> {
    let spec = Spec { faults: faults.to_vec(), ..Spec::named("t8") };
    let t8 = spec.open(Mode::ALL, TIERDIFF.as_ref())?;
    let (triage, store) = (Triage::new(&*t8, &spec), Store::create(&folder.path("reports"))?);
    for &source in programs {
        let verdict = Check::default().run(&*t8, &Program::script(source))?.verdict;
        let Verdict::Different(difference) = verdict else { panic!("{source}") };
        triage.record(&difference, &store)?;
    }
    triage.finish(&store)?;
    let entries = triage.entries();
    assert_eq!((folder.findings("reports").len(), folder.list("reports/pending").len()), (entries.len(), 0));
    assert_eq!(entries.iter().map(|entry| entry.count).sum::<u64>(), programs.len() as u64);
    Ok(entries)
}

fn witness(fault: Fault) -> String {
    std::fs::read_to_string(format!("{REPOSITORY}/tests/witnesses/{}.js", fault.name())).unwrap()
}

#[test]
fn a_repro_that_a_common_cause_cures_is_kept_with_it_until_its_own_rule_is_blamed_again() {
    // Both need the same rule for loading a property.
    let faults = [Fault::StalePrototype, Fault::StoreAliasIgnored];
    let (folder, [common, rare]) = (Folder::new(), &faults.map(witness));
    let entries = triaged(&folder, &faults, &[common, common, common, rare]).unwrap();
    assert_eq!(entries.len(), 1);
    assert!(folder.list(&format!("reports/{}", entries[0].id)).iter().any(|name| name.starts_with("repro-")));
    assert_eq!(triaged(&Folder::new(), &faults, &[common, common, common, rare, rare]).unwrap().len(), 2);
}

#[test]
fn a_rule_that_feeds_a_fault_in_its_own_pass_makes_no_finding_in_either_order() {
    let fed = "function f(a) { for (let i = 0; i < 1; i++) a = a >> 2.25; return a; }
        for (var i = 0; i < 9; i++) print(f(-1));";
    let plain = &witness(Fault::UntagUnsigned);
    for programs in [[fed, fed, plain], [plain, fed, fed]] {
        let entries = triaged(&Folder::new(), &[Fault::UntagUnsigned], &programs).unwrap();
        assert!(entries.len() == 1 && entries[0].id.starts_with("phi-untagging-float64"), "{entries:?}");
    }
    assert_eq!(triaged(&Folder::new(), &[Fault::UntagUnsigned], &[fed]).unwrap().len(), 1);
}

#[test]
fn two_faults_in_one_pass_stay_apart() {
    for pair in Fault::ALL.windows(2).filter(|pair| pair[0].pass() == pair[1].pass()) {
        let entries = triaged(&Folder::new(), pair, &[&witness(pair[0]), &witness(pair[1])]).unwrap();
        assert_eq!(entries.len(), 2, "{pair:?}");
    }
}

#[test]
fn a_known_finding_is_green_hides_no_other_and_is_reported_when_fixed() {
    let folder = Folder::new();
    let path = folder.reduce(OVERFLOWS, "--plant baseline-add-wraps");
    let id = path.strip_prefix("reports/").unwrap();
    folder.write("reports/known.txt", format!("\u{feff}# filed\r\n\r\n{id}  see the tracker\r\n"));
    let known = "--known reports/known.txt --plant baseline-add-wraps";
    folder.run(&format!("check input.js {known}")).exits(0);
    folder.run(&format!("replay {path} {known}")).exits(0).says("reproduces");
    folder
        .run(&format!("fuzz --programs 100 --seed 1 --modes interpreter,baseline {known}"))
        .exits(0)
        .says("known: see the tracker");
    folder.write("other.js", NEGATES_ZERO);
    folder.run(&format!("check other.js {known} --plant negate-zero")).exits(1);
    let fixed = folder.run("fuzz --programs 20 --seed 1 --known reports/known.txt --out later").exits(0);
    fixed.says(&format!("{id} no longer reproduces; take it off the list"));
}

#[test]
fn replay_exits_as_git_bisect_expects() {
    let folder = Folder::new();
    let path = folder.reduce(NEGATES_ZERO, "--plant negate-zero");
    assert_eq!(folder.run(&format!("replay {path} --json")).exits(1).json()["reproduces"], true);
    folder.shell(&format!("cd {path} && tierdiff replay . ; tierdiff replay repro.js")).exits(1);
    folder.run(&format!("replay {path}/ --no-plant")).exits(0).says("does not reproduce");
    folder.write(&format!("{path}/repro.js"), "console.log('too cold to compile')");
    folder.run(&format!("replay {path}")).exits(125).says("no code of maglev ran");
}

#[test]
fn shards_add_up_to_one_run_and_merging_twice_changes_nothing() {
    let folder = Folder::new();
    let fuzz = "fuzz --programs 120 --seed 5 --modes interpreter,baseline --plant baseline-add-wraps --json";
    let whole = folder.run(&format!("{fuzz} --out whole")).exits(1).json();
    for part in 1..=3 {
        folder.run(&format!("{fuzz} --shard {part}/3 --out shard-{part}"));
    }
    for _ in 0..2 {
        let merged = folder.run("merge shard-1 shard-2 shard-3 --out merged --json").exits(0).json();
        assert_eq!((&merged["programs"], ids(&merged)), (&whole["programs"], ids(&whole)));
        assert_eq!(merged["findings"][0]["count"], whole["findings"][0]["count"]);
        assert!(merged["findings"][0]["repro"].as_str().unwrap().starts_with("merged/"));
    }
    folder.shell("rm -r shard-?").exits(0);
    folder.run(&format!("replay merged/{}", ids(&whole)[0])).exits(1);
}

#[test]
fn a_newer_format_is_refused_by_name_and_the_rest_is_still_reported() {
    let folder = Folder::new();
    let newer = folder.reduce(OVERFLOWS, "--plant baseline-add-wraps");
    let other = folder.reduce(NEGATES_ZERO, "--plant negate-zero");
    folder.write(&format!("{newer}/finding.json"), r#"{"format": 2}"#);
    for words in [&format!("replay {newer}"), &format!("file {newer}"), "merge reports --out merged", "report reports"]
    {
        folder.run(words).exits(2).says(&format!("{newer}/finding.json has format 2"));
    }
    assert!(folder.read("reports/index.html").contains(other.strip_prefix("reports/").unwrap()));
    folder.write("later/summary.json", r#"{"format": 2}"#);
    folder.run("fuzz --out later").exits(2).says("summary.json has format 2");
}

#[test]
fn junit_keeps_a_programs_text_as_text() {
    let folder = Folder::new();
    let path = folder.reduce(OVERFLOWS, "--plant baseline-add-wraps");
    let text = "]]></failure><x a=\"&amp;\">";
    folder.write(&format!("{path}/repro.js"), format!("{OVERFLOWS}// {text} \u{1}\n"));
    folder.run("merge reports --out merged --junit junit.xml").exits(0);
    let xml = folder.read("junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failures: Vec<_> = document.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert!(failures.len() == 1 && failures[0].text().unwrap().contains(text), "{xml}");
    folder.write("cold.js", "let let");
    folder.run("check cold.js --junit junit.xml").exits(3);
    assert!(folder.read("junit.xml").contains("errors=\"1\""));
}
