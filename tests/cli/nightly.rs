//! The nightly script.

use crate::support::{Folder, Outcome, REPOSITORY};

fn night(folder: &Folder, settings: &str, words: &str) -> Outcome {
    let common = "TIERDIFF=tierdiff NIGHTLY_TIME=1s NIGHTLY_SEEDS= GITHUB_STEP_SUMMARY=job.md";
    folder.shell(&format!("{common} {settings} '{REPOSITORY}/scripts/nightly' {words}"))
}

#[test]
fn a_night_is_red_with_a_fault_and_green_without_it_or_once_it_is_known() {
    let folder = Folder::new();
    // Not a time, which a busy machine would spend on fewer programs.
    folder.write("wrapper", "#!/bin/sh\n[ \"$1\" != fuzz ] || set -- \"$@\" --programs 160 --modes interpreter,baseline,maglev\nexec tierdiff \"$@\"\n");
    folder.shell("cp wrapper bounded && chmod +x bounded").exits(0);
    let settings = "TIERDIFF=./bounded NIGHTLY_TIME=10m";
    night(&folder, &format!("{settings} NIGHTLY_SEED=1"), "-- --plant baseline-add-wraps").exits(1);
    let ids = folder.findings("nightly/1/report");
    assert!(ids.len() == 1 && folder.read("job.md").contains(&ids[0]));
    assert!(folder.read("nightly/1/report/junit.xml").contains("failures=\"1\""));
    assert!(folder.read("nightly/1/report/index.html").contains(&ids[0]));
    folder.write("known.txt", format!("{} filed", ids[0]));
    let known = format!("{settings} NIGHTLY_KNOWN=known.txt");
    night(&folder, &format!("{known} NIGHTLY_SEED=2"), "-- --plant baseline-add-wraps").exits(0).says("known: filed");
    night(&folder, &format!("{known} NIGHTLY_SEED=3"), "").exits(0);
    assert!(folder.read("nightly/3/report/summary.md").contains("no longer reproduces"));
    assert!(folder.list("nightly/corpus").len() > 10);
}

#[test]
fn a_shard_that_never_ran_makes_the_night_red() {
    let folder = Folder::new();
    let settings = "NIGHTLY_SEED=1 NIGHTLY_SHARDS=2 NIGHTLY_REPLAY=";
    night(&folder, settings, "shard 1").exits(0);
    night(&folder, settings, "merge").exits(2).says("shard-2 failed or did not finish");
}
