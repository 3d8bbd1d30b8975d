use crate::compile;
use t8_bytecode_generator::ErrorKind;

/// What opens a level, what is innermost, and what closes a level.
const NESTINGS: &[(&str, &str, &str)] = &[
    ("(", "a", ")"),
    ("[", "a", "]"),
    ("x = {a:", "a", "}"),
    ("{", "a", "}"),
    ("f(", "a", ")"),
    ("async(", "a", ")"),
    ("!", "a", ""),
    ("new ", "a", ""),
    ("a = ", "a", ""),
    ("a ** ", "a", ""),
    ("a ? b : ", "a", ""),
    ("", "a", ".b"),
    ("", "a", "?.()"),
    ("(", "a", ".b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b.b)"),
    ("(a || b && c | d ^ e & f == g < h << i + j * ", "a", ")"),
    ("`${", "a", "}`"),
    ("a => ", "a", ""),
    ("(a = ", "a", ") => a"),
    ("[a = ", "a", "] = a"),
    ("function f() {", "a", "}"),
    ("(class { m() {", "a", "} })"),
    ("(class { x = ", "a", "})"),
    ("(class extends ", "a", " {})"),
    ("if (a) b; else ", "a", ""),
    ("for (const a of b) ", "a", ""),
    ("try {", "a", "} catch {} finally {}"),
    ("switch (a) { case 1: ", "a", "}"),
    ("with (a) ", "a", ""),
];

/// The engine promises the front end this much stack.
fn on_small_stack(work: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn deep_nesting_compiles_or_is_refused_and_never_overflows_the_stack() {
    on_small_stack(|| {
        for (open, inner, close) in NESTINGS {
            let nest = |depth| [open.repeat(depth), inner.to_string(), close.repeat(depth)].concat();
            assert!(compile(&nest(100)).is_ok(), "{open}{inner}{close}");
            assert_eq!(compile(&nest(20_000)).unwrap_err().kind, ErrorKind::Limit, "{open}{inner}{close}");
            let depths: Vec<usize> = (0..=4000).step_by(50).collect();
            let deepest = depths[depths.partition_point(|&depth| compile(&nest(depth)).is_ok()) - 1];
            let eagerly = t8_bytecode_generator::Options { lazy: false, natives: false };
            let source = std::rc::Rc::new(t8_bytecode::Source::new("", nest(deepest).into_bytes()));
            t8_bytecode_generator::compile_script(&source, eagerly).unwrap();
        }
    });
}

#[test]
fn long_chains_of_operators_are_not_nesting() {
    on_small_stack(|| {
        for operator in ["+", "-", "&&", "??", ","] {
            assert!(compile(&vec!["a"; 100_000].join(operator)).is_ok(), "{operator}");
        }
    });
}

#[test]
fn a_frame_that_is_too_large_is_refused() {
    let arguments = vec!["0"; 70_000].join(",");
    assert_eq!(compile(&format!("f({arguments})")).unwrap_err().kind, ErrorKind::Limit);
    assert!(compile(&format!("f([a,{arguments}])")).is_ok());
}
