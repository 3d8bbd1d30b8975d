use crate::compile;
use t8_bytecode_generator::lazy_agrees_with_eager;

/// `S` stands for a statement, `E` for an expression and `N` for a name.
const STATEMENTS: &[&str] = &[
    "E;",
    "var N = E;",
    "let N = E;",
    "const [N = E, ...N] = E;",
    "{ S S }",
    "function N(N) { S S }",
    "function* N(N = E) { S yield E }",
    "async function N({ N }) { 'use strict'; S await E }",
    "class N extends E { #p = E; static { S } [E]() { S super.m(this.#p) } }",
    "for (let N = E; E; E) { S }",
    "for (const N of E) { S }",
    "try { S } catch (N) { S } finally { S }",
    "switch (E) { case E: S default: S }",
    "with (E) { S }",
];
const EXPRESSIONS: &[&str] = &[
    "N",
    "this",
    "arguments",
    "(N = E)",
    "N++",
    "eval(E)",
    "E + E",
    "(N => E)",
    "((N = E) => { S })",
    "(function N() { S S })",
    "[function () { S }]",
    "({ m() { S return super.m } })",
    "(class extends E { x = E; constructor() { (() => super(E))(); S } })",
];

fn expand(pattern: &str, depth: u32, random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for character in pattern.chars() {
        let choices: &[&str] = match character {
            'S' if depth > 0 => STATEMENTS,
            'E' if depth > 0 => EXPRESSIONS,
            'S' => &["a;", "b = c;"],
            'E' | 'N' => &["a", "b", "c", "d", "e", "f"],
            _ => {
                text.push(character);
                continue;
            }
        };
        text += &expand(choices[random.usize(..choices.len())], depth.saturating_sub(1), random);
    }
    text
}

#[test]
fn lazy_and_eager_parsing_give_the_same_bytecode() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut valid = 0;
    for _ in 0..2000 {
        let text = expand("function outer(N) { S S }", 4, &mut random);
        valid += usize::from(compile(&text).is_ok());
        lazy_agrees_with_eager(text.as_bytes()).unwrap_or_else(|difference| panic!("{text}\n{difference}"));
    }
    assert!(valid > 200, "only {valid} programs were valid");
}

#[test]
fn damaged_programs_fail_alike() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let mut text = expand("S", 3, &mut random).into_bytes();
        let at = random.usize(..text.len());
        match random.u8(..3) {
            0 => text.truncate(at),
            1 => text[at] = random.u8(..),
            _ => text.insert(at, random.choice(*b"`'/\\#.,=(){}[]\n0").unwrap()),
        }
        lazy_agrees_with_eager(&text).unwrap_or_else(|difference| panic!("{}\n{difference}", text.escape_ascii()));
    }
}
