use crate::compile;
use expect_test::expect;
use t8_bytecode::Source;

fn error_of(text: &str) -> String {
    let error = compile(text).expect_err(text);
    let (line, column) = Source::new("", text.as_bytes()).line_and_column(error.position);
    format!("{line}:{column} {error}\n")
}

#[test]
fn the_preparser_finds_errors_in_functions_that_are_never_called() {
    assert_eq!(error_of("function never() {\n  let a;\n  let a;\n}"), "3:7 Identifier 'a' has already been declared\n");
}

#[test]
fn errors_name_their_cause_and_place() {
    let texts = [
        "var x = ;",
        "f(",
        "'abc",
        "/* abc",
        "`${a}",
        "1_",
        "'\\u{110000}'",
        "/(/",
        "({ a = 1 })",
        "[...a, b] = c",
        "a ?? b || c",
        "-a ** b",
        "a: { continue a }",
        "function f(a, a) { 'use strict' }",
        "class A { m() { () => this.#b } }",
        "class A { constructor() { super() } }",
        "async (a = await 1) => a",
        "{ let a; { var a } }",
        "import a from 'a'",
    ];
    expect![[r#"
        1:9 Unexpected token ';'
        1:3 Unexpected end of input
        1:1 Invalid or unexpected token
        1:1 Unterminated comment
        1:5 Unterminated template literal
        1:2 Numeric separators are only allowed between two digits
        1:2 Invalid Unicode escape sequence
        1:1 Invalid regular expression: /(/: unterminated group
        1:6 Invalid shorthand property initializer
        1:5 Rest element must be last element
        1:6 ?? cannot be mixed with && or || without parentheses
        1:4 A unary operator before ** needs parentheses
        1:15 Label 'a' does not denote an iteration statement
        1:15 Duplicate parameter name not allowed in this context
        1:28 Private field '#b' must be declared in an enclosing class
        1:27 'super' keyword unexpected here
        1:18 Unexpected number
        1:16 Identifier 'a' has already been declared
        1:1 Cannot use import statement outside a module
    "#]]
    .assert_eq(&texts.map(error_of).concat());
}

#[test]
fn a_file_as_an_editor_saves_it_has_the_same_lines() {
    let clean = error_of("//\nlet é;\n  é é");
    assert_eq!(clean, "3:5 Unexpected identifier 'é'\n");
    assert_eq!(error_of("\u{FEFF}#!/usr/bin/env t8\r\nlet é;\r\n  é é"), clean);
}
