//! Files, errors, exit statuses and the REPL.

use crate::{assert_has_in_order, t8, t8_in};
use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status, stdout and stderr of a run in a folder of these files.
fn run_among(files: &[(&str, &[u8])], arguments: &[&str]) -> (i32, String, String) {
    let directory = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(directory.path().join(name), bytes).unwrap());
    let output = t8_in(directory.path(), arguments);
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn files_as_editors_save_them_run_in_order_in_one_realm() {
    let files: [(&str, &[u8]); 3] = [
        ("é a.js", "\u{FEFF}#!/usr/bin/env t8\r\nlet text = `a\r\nb`".as_bytes()),
        ("empty.js", b""),
        ("-b.js", b"print(text)"),
    ];
    let (status, printed, _) = run_among(&files, &["é a.js", "empty.js", "-e", "text += '!'", "--", "-b.js"]);
    assert_eq!((status, &*printed), (0, "a\nb!\n"));
}

#[test]
fn a_file_that_is_no_javascript_gets_a_message_that_says_so() {
    let cases: [(&str, &[u8], i32, &str); 6] = [
        ("latin.js", b"print(1);\nprint('caf\xe9')", 2, "not UTF-8 (line 2"),
        ("wide.js", b"\xff\xfe1\0", 2, "UTF-16"),
        ("binary.js", b"\x7fELF\x02\0\0\0\xff", 2, "binary"),
        ("typed.ts", b"let a: number = 1", 1, "TypeScript"),
        ("page.jsx", b"let a = <b/>", 1, "JSX"),
        ("module.js", b"import a from './a.js'", 1, "outside a module"),
    ];
    for (name, bytes, expected, cause) in cases {
        let (status, printed, error) = run_among(&[(name, bytes)], &[name]);
        assert_eq!((status, &*printed), (expected, ""), "{name}");
        assert_has_in_order(&error, &[name, cause]);
    }
    assert_eq!(run_among(&[], &["missing.js"]).0, 2);
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 31).unwrap();
    let (status, _, error) = run_among(&[], &[file.path().to_str().unwrap()]);
    assert!(status == 2 && error.contains("longer than 2 GB"), "{error}");
}

#[test]
fn flags_are_spelt_as_for_d8() {
    let flags = ["--allow_natives_syntax", "--expose_gc", "--turbofan", "--maglev", "--no-opt", "--max_opt=2"];
    assert_eq!(t8(&[&flags[..], &["-e", "%NeverOptimizeFunction(print); gc(); print('a_b')"]].concat()), "a_b\n");
}

#[test]
fn an_uncaught_exception_shows_its_lines() {
    let source = b"function inner(o) {\n  return o.x.y;\n}\ninner({});";
    for mode in t8::Mode::ALL {
        let (status, _, error) = run_among(&[("a.js", source)], &["--mode", mode.name(), "a.js"]);
        assert_eq!(status, 1);
        let parts = [
            "a.js:2:14: TypeError",
            "  return o.x.y;\n             ^",
            "at inner (a.js:2:14)",
            "(a.js:4:",
            "inner({});",
        ];
        assert_has_in_order(&error, &parts);
    }
    assert_eq!(run_among(&[], &["-e", "Promise.reject(1)"]).0, 1);
    assert_eq!(run_among(&[], &["-e", "try { quit(7) } finally { print(1) }"]), (7, String::new(), String::new()));
}

#[test]
fn modules_import_files_and_await() {
    let files: [(&str, &[u8]); 3] = [
        ("a.mjs", b"import n from './n.json' with { type: 'json' }; print((await import('./b.js')).twice(n))"),
        ("b.js", b"export const twice = (n) => 2 * n"),
        ("n.json", b"21"),
    ];
    assert_eq!(run_among(&files, &["a.mjs"]).1, "42\n");
}

#[test]
fn jobs_run_before_timers_and_timers_in_order() {
    let code = "setTimeout(print, 200, 'c'); setTimeout(print, 0, 'b'); clearTimeout(setTimeout(print)); queueMicrotask(() => print('a'))";
    assert_eq!(t8(&["-e", code]), "a\nb\nc\n");
}

#[test]
fn the_repl_takes_several_lines_and_goes_on_after_an_error() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_t8"));
    let mut repl = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    repl.stdin.take().unwrap().write_all(b"function f() {\n  return [1, { a: 'b' }];\n}\nnull.x\nf()\n").unwrap();
    let output = repl.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_has_in_order(&String::from_utf8_lossy(&output.stdout), &["undefined\n", "[1, {a: \"b\"}]\n"]);
    assert_has_in_order(&String::from_utf8_lossy(&output.stderr), &["TypeError"]);
}

/// The shell's VM lies at a low address, unlike that of a worker or of any other test.
#[test]
fn every_mode_allocates_and_collects_in_the_shell() {
    let program = "function link(next, value) { return { next, pair: [value, value + 0.5] } }
        let list = null, sum = 0;
        for (let i = 0; i < 100000; i++) { list = link(i % 100 ? list : null, i); sum += list.pair[1] }
        print(sum)";
    for mode in t8::Mode::ALL.iter().filter(|mode| mode.tier().is_available()).map(|mode| mode.name()) {
        assert_eq!(t8(&["--mode", mode, "-e", program]), "5000000000\n", "{mode}");
    }
}
