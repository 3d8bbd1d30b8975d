//! Each budget ends a run that spends it, and no script can catch that.

use t8::{Config, Ending, Limit, Limits, Mode};

fn assert_each_ends(limit: Limit, limits: Limits, programs: &[&str]) {
    for program in programs {
        let text = format!("try {{ {program} }} catch {{}} finally {{ print('went on') }}");
        let report = crate::run(&text, &Config { limits, ..Config::new(Mode::Tiered) });
        assert_eq!(report.ending, Ending::Limit(limit), "{program}");
        assert!(!report.output.contains("went on"), "{program}");
    }
}

#[test]
fn fuel_runs_out_at_the_same_point_in_every_mode() {
    let text = "function step(n) { if (n % 1000 == 0) print(n) } for (var n = 0;; n++) step(n)";
    let limits = Limits { fuel: Some(10_000), ..Limits::default() };
    for &mode in Mode::ALL {
        let report = crate::run(text, &Config { limits, ..Config::new(mode) });
        assert_eq!(
            (report.ending, &*report.output),
            (Ending::Limit(Limit::Fuel), "0\n1000\n2000\n3000\n4000\n"),
            "{mode}"
        );
    }
}

const ENDLESS_BUILT_INS: &[&str] = &[
    "/(a+)+b/.test('a'.repeat(60))",
    "[].indexOf.call({ length: 2 ** 53 }, 1)",
    "Array(2 ** 32 - 1).reverse()",
    "Array(2 ** 32 - 1).join('')",
    "new Set({ [Symbol.iterator]: () => ({ next: Object }) })",
];

#[test]
fn work_inside_built_ins_is_counted() {
    assert_each_ends(Limit::Work, Limits { work: Some(100_000), ..Limits::default() }, ENDLESS_BUILT_INS);
}

#[test]
fn the_clock_stops_loops_and_built_ins() {
    let limits = Limits { milliseconds: Some(20), ..Limits::default() };
    assert_each_ends(Limit::Time, limits, &["for (;;);"]);
    assert_each_ends(Limit::Time, limits, ENDLESS_BUILT_INS);
}

#[test]
fn the_heap_is_bounded_with_what_it_holds_outside() {
    assert_each_ends(
        Limit::Heap,
        Limits { heap_bytes: 8 << 20, ..Limits::default() },
        &[
            "for (var list;;) list = { list }",
            "for (var all = [];;) all.push(1)",
            "for (var all = new Map;;) all.set(all.size, 1)",
            "for (var all = [];;) all.push(new ArrayBuffer(1e6))",
            "for (var all = [];;) all.push(new SharedArrayBuffer(1e6))",
            "for (var all = [];;) all.push(RegExp('a'.repeat(1e4) + all.length))",
            "for (var all = [];;) all.push(Function(' '.repeat(1e5)))",
        ],
    );
}

#[test]
fn output_is_bounded() {
    assert_each_ends(Limit::Output, Limits { output_bytes: 1000, ..Limits::default() }, &["for (;;) print('line')"]);
}
