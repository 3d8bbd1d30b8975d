//! `passes/PASS.js` in, and the graph of its function `f` after that pass out, as `passes/PASS.txt`.
//!
//! Run with `UPDATE_EXPECT=1` to write the snapshots.

use crate::{config, path, run, scripts, with_engine};
use t8::{Happening, Mode, Stage};

#[test]
fn each_pass_gives_its_snapshot() {
    with_engine(|engine| {
        for (pass, text) in scripts("tests/compilers/passes") {
            let mut config = config(Mode::Turbofan);
            config.trace.record = true;
            // The typer changes nothing, so its snapshot shows the checks of what it claims.
            config.assert_types = pass == "typer";
            let mut events = run(engine, &text, &config).events.into_iter();
            let Some(Happening::Compiled { stages, .. }) =
                events.find(|event| event.function == "f").map(|event| event.what)
            else {
                panic!("{pass}: f was not compiled");
            };
            let fired = |stage: &&Stage| stage.rewrites.iter().any(|(rule, _)| rule.pass().name() == pass);
            let stage = stages.iter().find(fired).unwrap_or_else(|| panic!("{pass} rewrote nothing"));
            let rules: String =
                stage.rewrites.iter().map(|(rule, count)| format!("{} × {count}\n", rule.name())).collect();
            expect_test::expect_file![path(&format!("tests/compilers/passes/{pass}.txt"))]
                .assert_eq(&format!("{rules}\n{}", stage.text()));
        }
    });
}
