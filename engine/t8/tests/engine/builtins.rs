//! Fast paths and the collector change nothing that a built-in does, and no argument makes one panic.

use t8::{Config, Mode};

fn assert_same_lines(text: &str, expected: &Config, actual: &Config) {
    let [expected, actual] = [expected, actual].map(|config| crate::output(text, config));
    assert!(expected.lines().count() > 100);
    expected.lines().zip(actual.lines()).for_each(|(expected, actual)| assert_eq!(actual, expected));
    assert_eq!(actual.len(), expected.len());
}

fn sweep(rounds: u32) -> String {
    format!("var ROUNDS = {rounds};\n{}", include_str!("sweep.js"))
}

#[test]
fn every_built_in_agrees_with_its_reference() {
    assert_same_lines(&sweep(60), &Config::new(Mode::Reference), &Config::new(Mode::Interpreter));
}

#[test]
fn every_built_in_survives_a_collection_at_each_tick() {
    let plain = Config::new(Mode::Interpreter);
    assert_same_lines(&sweep(1), &plain, &Config { gc_stress: true, ..plain.clone() });
}

#[test]
fn strings_and_elements_match_a_simple_model() {
    for mode in [Mode::Reference, Mode::Interpreter, Mode::Tiered] {
        assert_eq!(crate::output(include_str!("model.js"), &Config::new(mode)), "ok\n");
    }
}

#[test]
fn a_parameter_and_its_element_of_arguments_are_one_variable() {
    let text = "(function (a, b) { a = 3; arguments[1] = 4; print(arguments[0], b, [].join.call(arguments),
        Math.min.apply(null, arguments), ...arguments) })(1, 2)";
    for &mode in Mode::ALL {
        assert_eq!(crate::output(text, &Config::new(mode)), "3 4 3,4 3 3 4\n", "{mode}");
    }
}

#[test]
fn a_weak_map_keeps_a_chain_of_keys_and_maps_alive() {
    let text = "var root = {}, maps = [new WeakMap], key = root;
        for (var i = 0; i < 100; i++) { var next = { key: {}, map: new WeakMap }; maps.pop().set(key, next); key = next.key; maps.push(next.map);
            var first = first || new WeakMap([[root, next]]) }
        for (var i = 0; i < 3e5; i++) next = [i, {}];
        for (var count = 0, link = { key: root, map: first }; link = link.map.get(link.key);) count++;
        print(count)";
    assert_eq!(crate::output(text, &Config::new(Mode::Interpreter)), "100\n");
}
