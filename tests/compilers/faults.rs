//! Each planted fault has a witness: a program that it makes wrong, and that switching its rule off makes right.
#![cfg(feature = "faults")]

use crate::{config, path, run, with_engine};
use t8::{Config, DeoptStress, Ending, Fault, Mode, Tier};

#[test]
fn each_fault_has_a_witness() {
    with_engine(|engine| {
        let mut wrong = Vec::new();
        for &fault in Fault::ALL {
            let text = std::fs::read_to_string(path(&format!("tests/witnesses/{}.js", fault.name()))).unwrap();
            let mode = match fault.tier() {
                Tier::Sparkplug => Mode::Baseline,
                Tier::Maglev => Mode::Maglev,
                _ => Mode::Turbofan,
            };
            let planted = Config { faults: vec![fault], ..config(mode) };
            let cured = Config { disabled: vec![fault.rule()], ..planted.clone() };
            let [expected, sound, planted, cured] = [config(Mode::Interpreter), config(mode), planted, cured]
                .map(|config| run(engine, &text, &config).output);
            if [&sound, &cured] != [&expected; 2] || planted == expected {
                wrong.push(format!(
                    "{}: {expected:?}, and {sound:?} sound, {planted:?} planted, {cured:?} cured",
                    fault.name()
                ));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}

#[test]
fn a_third_of_the_faults_need_three_conditions() {
    assert!(3 * Fault::ALL.iter().filter(|fault| fault.conditions() >= 3).count() >= Fault::ALL.len());
}

#[test]
fn the_frame_oracle_sees_a_wrong_value_that_is_never_printed() {
    let text = "function f(a, b) { const negative = a - 100; return (b + 1) | negative; } for (let i = 0; i < 40; i++) print(f(i, i));";
    let planted =
        Config { faults: vec![Fault::DeoptUnsigned], deopt_stress: DeoptStress::Seeded, ..config(Mode::Maglev) };
    let [expected, unchecked, checked] = with_engine(|engine| {
        [config(Mode::Interpreter), planted.clone(), Config { check_frames: true, ..planted }]
            .map(|config| run(engine, text, &config))
    });
    assert_eq!(crate::observed(&unchecked), crate::observed(&expected));
    let Ending::Assertion { message, .. } = checked.ending else { panic!("{:?}", checked.ending) };
    assert!(message.contains("in `f` left 42949672") && message.contains("where the interpreter has -"), "{message}");
}

#[test]
fn kept_code_meets_the_surprise_after_the_one_that_deoptimised_it() {
    let text = "function f(a) { return 1 / -a; } function calls() { for (let i = 1; i < 9; i++) f(i); f('1'); return f(0); } print(calls());";
    let planted =
        Config { faults: vec![Fault::NegateZero], helper_prefix: Some("calls".to_owned()), ..config(Mode::Maglev) };
    let [discarded, kept] = with_engine(|engine| {
        [planted.clone(), Config { keep_code: true, ..planted }].map(|config| run(engine, text, &config).output)
    });
    assert_eq!([discarded, kept], ["-Infinity\n", "Infinity\n"]);
}
