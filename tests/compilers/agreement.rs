//! Output, ending, heap digest and fuel are the interpreter's in every mode and under every switch.

use crate::{config, observed, run, scripts, with_engine};
use t8::{Config, DeoptStress, Ending, Engine, Mode, Rule};

fn assert_agrees(engine: &mut Engine, name: &str, text: &str, configs: impl IntoIterator<Item = Config>) {
    let expected = run(engine, text, &config(Mode::Interpreter));
    assert_eq!(expected.ending, Ending::Completed, "{name}");
    for config in configs {
        assert_eq!(observed(&run(engine, text, &config)), observed(&expected), "{name} under {config:?}");
    }
}

#[test]
fn every_mode_runs_its_tier_and_agrees() {
    with_engine(|engine| {
        for (name, text) in scripts("tests/compilers/programs") {
            assert_agrees(engine, &name, &text, Mode::ALL.iter().map(|&mode| config(mode)));
            for mode in [Mode::Baseline, Mode::Maglev, Mode::Turboprop, Mode::Turbofan] {
                assert!(run(engine, &text, &config(mode)).tier(mode.tier()).ran, "{name} never ran in {mode}");
            }
        }
    });
}

#[test]
fn fixed_bugs_stay_fixed() {
    with_engine(|engine| {
        for (name, text) in scripts("corpus/regressions") {
            assert_agrees(engine, &name, &text, Mode::ALL.iter().map(|&mode| config(mode)));
        }
    });
}

#[test]
fn every_switch_agrees() {
    let (maglev, turbofan) = (config(Mode::Maglev), config(Mode::Turbofan));
    let mut switched = vec![
        Config { few_registers: true, ..maglev.clone() },
        Config { keep_code: true, ..maglev.clone() },
        Config { keep_code: true, ..turbofan.clone() },
        Config { assert_types: true, ..turbofan.clone() },
        Config { deterministic: false, ..turbofan.clone() },
        Config { disabled: Rule::ALL.to_vec(), ..config(Mode::Baseline) },
    ];
    // Blame switches off the rules from some point in the pipeline onwards.
    for first in (0..Rule::ALL.len()).step_by(13) {
        switched
            .extend([&maglev, &turbofan].map(|base| Config { disabled: Rule::ALL[first..].to_vec(), ..base.clone() }));
    }
    with_engine(|engine| {
        for (name, text) in scripts("tests/compilers/programs") {
            assert_agrees(engine, &name, &text, switched.clone());
        }
    });
}

#[test]
fn every_guard_can_be_failed() {
    with_engine(|engine| {
        for (name, text) in scripts("tests/compilers/programs") {
            let stressed =
                |mode, gap| Config { deopt_stress: DeoptStress::Every(gap), check_frames: true, ..config(mode) };
            assert_agrees(engine, &name, &text, [1, 2, 3, 5, 7, 11, 17, 29].map(|gap| stressed(Mode::Maglev, gap)));
            assert_agrees(engine, &name, &text, [3, 7, 13].map(|gap| stressed(Mode::Turbofan, gap)));
        }
    });
}

#[test]
fn compiled_code_survives_a_collection_at_every_tick() {
    with_engine(|engine| {
        for (name, text) in
            scripts("tests/compilers/programs").iter().filter(|(name, _)| name != "numbers" && name != "stack-depth")
        {
            let modes = [Mode::Baseline, Mode::MaglevDeopt, Mode::TurbofanDeopt];
            assert_agrees(engine, name, text, modes.map(|mode| Config { gc_stress: true, ..config(mode) }));
        }
    });
}

#[test]
fn an_endless_loop_stops_at_the_same_point() {
    let text = "function step(n) { print(n); return n + 1; } for (let n = 0; ; ) n = step(n);";
    with_engine(|engine| {
        let mut printed = |mode| {
            let mut config = config(mode);
            config.limits.fuel = Some(1001);
            run(engine, text, &config).output
        };
        let expected = printed(Mode::Interpreter);
        assert_eq!(expected.lines().count(), 500);
        Mode::ALL.iter().for_each(|&mode| assert_eq!(printed(mode), expected, "{mode}"));
    });
}
