//! Where a campaign's programs come from: the generator, its corpus, and the user's seeds.

use crate::support::Folder;

#[test]
fn nearly_every_generated_program_completes() {
    let summary =
        Folder::new().run("fuzz --seed 1 --programs 1500 --modes reference,interpreter --json").exits(0).json();
    assert!(summary["completed"].as_u64() >= Some(1470), "{summary}");
}

#[test]
fn a_corpus_keeps_what_was_new_and_counts_each_rule() {
    let folder = Folder::new();
    folder.run("fuzz --seed 1 --programs 400 --modes interpreter,maglev --corpus corpus").exits(0);
    let kept = folder.list("corpus").iter().filter(|name| name.ends_with(".input")).count();
    assert!((10..300).contains(&kept), "{kept}");
    let table = folder.read("corpus/rules.tsv");
    let row = table.lines().find(|row| row.ends_with("\t(@Int @[+ -] @Int)")).unwrap();
    let counts: Vec<u64> = row.split('\t').take(3).map(|count| count.parse().unwrap()).collect();
    assert!(counts[0] >= counts[1] && counts[1] > counts[2] && counts[2] > 0, "{row}");
}

#[test]
fn a_cold_seed_is_made_hot_and_cut_off_from_its_host() {
    let seed = "load('harness.js');\nfunction seeded(a) { return 1 / -a; }\n%OptimizeFunctionOnNextCall(seeded);\n\
        assertEquals(-1, seeded(1));\nassert.throws(TypeError, () => null.x);\n";
    let folder = Folder::with("seeds/test.js", seed);
    folder.write("seeds/broken.js", "function (");
    let words = "fuzz --seed 1 --programs 100 --modes interpreter,maglev --seeds seeds --json";
    let summary = folder.run(words).exits(0).says("1 seeds are left out").json();
    assert!(summary["modes"]["maglev"]["ran"].as_u64() >= Some(95), "{summary}");
    assert_eq!(folder.read("seeds/test.js"), seed);
}
