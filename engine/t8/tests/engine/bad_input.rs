//! Nesting and sizes past what the engine takes are errors that a script can catch.

use t8::{Config, Mode};

fn assert_each_throws(name: &str, modes: &[Mode], programs: &[&str]) {
    for (program, &mode) in programs.iter().flat_map(|program| modes.iter().map(move |mode| (program, mode))) {
        let text = format!("try {{ {program} }} catch (error) {{ print(error.name) }}");
        assert_eq!(crate::output(&text, &Config::new(mode)).trim(), name, "{program} in {mode}");
    }
}

#[test]
fn deeply_nested_text_is_refused() {
    let openings = ["(", "[", "{", "a=>", "!", "a=", "`${", "new ", "function f(){", "if(0);else ", "class a extends "];
    let sources = openings.map(|opening| format!("eval({opening:?}.repeat(1e5))"));
    assert_each_throws("RangeError", &[Mode::Reference, Mode::Interpreter], &sources.each_ref().map(String::as_str));
    assert_each_throws("RangeError", &[Mode::Interpreter], &["JSON.parse('['.repeat(1e6))"]);
    assert_each_throws(
        "SyntaxError",
        &[Mode::Interpreter],
        &[
            "RegExp('(?:'.repeat(1e5) + ')'.repeat(1e5))",
            "RegExp('['.repeat(1e5) + ']'.repeat(1e5), 'v')",
            "RegExp('()'.repeat(1e5))",
        ],
    );
}

#[test]
fn long_chains_of_objects_overflow_no_native_stack() {
    let chains = [
        ("[]", "[o]", "JSON.stringify(o)"),
        ("[]", "[o]", "String(o)"),
        ("[]", "[o]", "o.flat(Infinity)"),
        ("{}", "new Proxy(o, {})", "o.x"),
        ("{}", "new Proxy(o, {})", "Object.keys(o)"),
        ("{}", "new Proxy({}, o)", "o.x = 1"),
        ("Object", "new Proxy(o, {})", "new o"),
        ("Object", "o.bind()", "o()"),
        ("Object", "o.bind()", "o instanceof o"),
        ("[1].values()", "o.drop(0)", "o.next()"),
        ("[1].values()", "o.drop(0)", "o.return()"),
        ("Object", "class extends o {}", "new o"),
    ];
    let programs = chains
        .map(|(first, link, usage)| format!("var o = {first}; for (var i = 0; i < 3e4; i++) o = {link}; {usage}"));
    assert_each_throws("RangeError", &[Mode::Interpreter], &programs.each_ref().map(String::as_str));

    let prototypes = "var o = { x: 1 }; for (var i = 0; i < 1e5; i++) o = Object.create(o);
        for (var key in o) print(key, o.x, o instanceof Object)";
    assert_eq!(crate::output(prototypes, &Config::new(Mode::Interpreter)), "x 1 true\n");
}

#[test]
fn endless_recursion_is_a_range_error_in_every_mode() {
    assert_each_throws(
        "RangeError",
        Mode::ALL,
        &[
            "(function f() { f() })()",
            "(function f() { new f })()",
            "({ get x() { return this.x } }).x",
            "`${{ toString() { return `${this}` } }}`",
            "(function f() { [0].map(f) })()",
            "(function* g() { yield* g() })().next()",
            "var o = {}; Object.setPrototypeOf(o, new Proxy(o, {})); o.x",
        ],
    );
}

#[test]
fn huge_values_are_range_errors() {
    assert_each_throws(
        "RangeError",
        &[Mode::Interpreter],
        &[
            "'x'.repeat(2 ** 28)",
            "'x'.padEnd(2 ** 40)",
            "for (var s = 'x';;) s += s",
            "Array(2 ** 32 - 1).join()",
            "var s = 'x'.repeat(2 ** 15); s.replaceAll('x', s)",
            "Array(2 ** 32)",
            "Array(2 ** 32 - 1).push(1)",
            "Array.from({ length: 2 ** 32 })",
            "Array(2 ** 25).fill(0).push(1)",
            "Math.max(...Array(2e5))",
            "/(a|ab)*x/.exec('a'.repeat(3e7))",
            "new ArrayBuffer(2 ** 31)",
            "new Float64Array(2 ** 32)",
            "1n << 2n ** 24n",
            "3n ** 2n ** 40n",
            "BigInt.asUintN(2 ** 53 - 1, -1n)",
            "BigInt('9'.repeat(1e7))",
            "Function('a,'.repeat(7e4) + 'a', '')",
        ],
    );
}

#[test]
fn objects_and_maps_have_a_largest_size() {
    assert_each_throws(
        "RangeError",
        &[Mode::Interpreter],
        &["var set = new Set; for (var i = 0;; i++) set.add(i)", "Array(2 ** 32 - 1).fill(0)"],
    );
}
