//! Each planted fault has a witness: a program that it makes wrong, and that switching its rule off makes right.
#![cfg(feature = "faults")]

use crate::{config, path, run, with_engine};
use t8::{Config, Fault, Mode, Tier};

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
                wrong.push(format!("{}: {expected:?}, and {sound:?} sound, {planted:?} planted, {cured:?} cured", fault.name()));
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    });
}
