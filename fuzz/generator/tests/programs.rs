//! What generated programs are made of. How they run is tested in the root package's `tests/generated.rs`.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use t8_bytecode::{Constant, FunctionTemplate, Instruction, Source};
use t8_bytecode_generator::{Options, compile_function, compile_script};
use tierdiff_generator::{Dialect, Focus, HELPERS, Program, favour, fresh_input, generate, mutate, rng_for, templates};

fn sample(index: u64, dialect: &Dialect) -> Program {
    generate(&fresh_input(&mut rng_for(1, index)), dialect)
}

fn whole_language() -> Dialect {
    Dialect { one_engine: true, approximate: true, missing: [].into(), ..Dialect::default() }
}

fn own_part(program: &Program) -> String {
    program.source().split_off(HELPERS.len() + 1)
}

/// Compiles every function of `source`, and adds the names of its bytecodes.
fn compile(source: &str, names: &mut BTreeSet<&'static str>) {
    fn visit(template: &Rc<FunctionTemplate>, names: &mut BTreeSet<&'static str>) {
        let bytecode = compile_function(template).expect("the script had no early error");
        names.extend(bytecode.instructions.iter().map(Instruction::name));
        for constant in &bytecode.constants {
            if let Constant::Function(inner) = constant {
                visit(inner, names);
            }
        }
    }
    match compile_script(&Rc::new(Source::new("program.js", source.as_bytes())), Options::default()) {
        Ok(script) => visit(&script, names),
        Err(error) => panic!("{error}\n{source}"),
    }
}

#[test]
fn programs_are_valid_and_use_every_rule_and_every_bytecode() {
    let dialect = whole_language();
    let (mut rules, mut bytecodes) = (HashSet::new(), BTreeSet::new());
    for index in 0..12_000 {
        let mut input = fresh_input(&mut rng_for(1, index));
        let unused = (0..templates().len()).filter(|rule| !rules.contains(rule));
        unused.take(20).enumerate().for_each(|(place, rule)| favour(&mut input, place, rule));
        let program = generate(&input, &dialect);
        let before = rules.len();
        rules.extend(program.rules());
        if index < 2000 || rules.len() > before {
            compile(&own_part(&program), &mut bytecodes);
        } else if rules.len() == templates().len() {
            break;
        }
    }
    let unused: Vec<_> = templates().enumerate().filter(|rule| !rules.contains(&rule.0)).collect();
    assert_eq!(unused, []);
    let never: Vec<_> = Instruction::NAMES.iter().filter(|name| !bytecodes.contains(*name)).collect();
    assert!(never.is_empty(), "no rule produces {never:?}");
}

#[test]
fn the_median_program_has_forty_lines_of_its_own() {
    let mut lines: Vec<usize> =
        (0..501).map(|index| own_part(&sample(index, &Dialect::default())).lines().count()).collect();
    lines.sort();
    assert!(lines[250] >= 40, "{}", lines[250]);
}

#[test]
fn short_and_uniform_inputs_give_small_valid_programs() {
    for byte in 0..=255 {
        for length in [0, 1, 150, 5000] {
            let source = own_part(&generate(&vec![byte; length], &whole_language()));
            assert!(source.len() < 200_000, "{length} times {byte}");
            compile(&source, &mut BTreeSet::new());
        }
    }
}

#[test]
fn a_row_of_drills_comes_apart_into_valid_programs() {
    let row = (0..).map(|index| sample(index, &whole_language())).find(|program| program.drills().len() > 1).unwrap();
    let whole = row.source();
    for drill in row.drills() {
        compile(&own_part(&drill), &mut BTreeSet::new());
        assert!(drill.source().len() < whole.len() && drill.source().lines().all(|line| whole.contains(line)));
    }
    assert_eq!(row.with_drills(|_| true).source(), whole);
    assert!(row.with_drills(|_| false).rules().is_empty());
}

#[test]
fn missing_features_are_left_out() {
    let dialect = Dialect { missing: Dialect::probes(), ..Dialect::default() };
    for index in 0..300 {
        let source = sample(index, &dialect).source();
        assert!(!["BigInt", "?.", "await ", ".at("].iter().any(|feature| source.contains(feature)), "{source}");
    }
}

#[test]
fn a_favourite_rule_is_used_more_often() {
    let rule = templates().position(|text| text == "(1 / @Any)").expect("a rule that every program may use");
    let uses = |is_favoured: bool| {
        let has_it = |&index: &u64| {
            let mut input = fresh_input(&mut rng_for(3, index));
            if is_favoured {
                favour(&mut input, 0, rule);
            }
            generate(&input, &Dialect::default()).rules().contains(&rule)
        };
        (0..300).filter(has_it).count()
    };
    assert!(uses(true) > 2 * uses(false), "{} and {}", uses(true), uses(false));
}

#[test]
fn a_mutant_is_a_different_valid_program_that_keeps_most_of_its_parent() {
    let (dialect, mut rng) = (Dialect::default(), rng_for(2, 0));
    let (mut changed, mut kept, mut lines) = (0, 0, 0);
    for _ in 0..100 {
        let (parent, donor) = (fresh_input(&mut rng), fresh_input(&mut rng));
        let before = own_part(&generate(&parent, &dialect));
        let after = own_part(&generate(&mutate(&parent, Some(&donor), &dialect, &mut rng), &dialect));
        compile(&after, &mut BTreeSet::new());
        changed += usize::from(before != after);
        lines += before.lines().count();
        kept += before.lines().filter(|line| after.contains(line)).count();
    }
    assert!(changed > 85 && kept * 2 > lines, "{changed} changed, {kept} of {lines} lines kept");
}

#[test]
fn only_a_row_with_a_barrier_drill_asks_for_collections() {
    let mut met = Vec::new();
    for program in (0..400).map(|index| sample(index, &Dialect::default())) {
        let expected = match (program.drills().len(), own_part(&program).contains("var kept = null;")) {
            (0, _) => Focus::Functions,
            (_, false) => Focus::Drills,
            (_, true) => Focus::Barriers,
        };
        assert_eq!(program.focus(), expected);
        met.push(expected);
    }
    assert!([Focus::Functions, Focus::Drills, Focus::Barriers].iter().all(|focus| met.contains(focus)));
}
