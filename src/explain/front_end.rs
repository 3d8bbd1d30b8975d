//! A program's scopes and bytecode, as the shell prints them.

use super::Row;
use anyhow::{Result, anyhow};
use std::rc::Rc;
use t8_bytecode::{Constant, FunctionTemplate, Listing, Source};
use t8_bytecode_generator::{compile_function, compile_module, compile_script};
use t8_syntax::{Goal, Options, SyntaxError, print};
use tierdiff_oracle::program::{Loading, Program};

pub fn scopes_and_bytecode(program: &Program) -> Result<(Vec<Row>, Vec<Row>)> {
    let rows = || -> Result<_, Box<SyntaxError>> {
        let options = Options { lazy: true, natives: true };
        let source = Rc::new(Source::new("program.js", program.source.as_bytes()));
        let (goal, functions) = if program.loading == Loading::Module {
            let module = compile_module(&source, options)?;
            (Goal::Module, module.functions.into_iter().map(|(_, function)| function).chain([module.body]).collect())
        } else {
            (Goal::Script, vec![compile_script(&source, options)?])
        };
        // A scope's first line ends with its position, as in `function f { // (14)`.
        let position = |line: &str| line.strip_suffix(')')?.rsplit_once("// (")?.1.parse().ok();
        let scopes = print::scopes(&source.text, goal, options)?;
        Ok((scopes.lines().map(|line| Row::new(line, position(line))).collect(), bytecode(functions)?))
    };
    t8::with_engine_stack(|| rows().map_err(|error| anyhow!("SyntaxError: {}", error.message)))
}

/// The listings of `unlisted` and of all the functions inside them, in the order of the source.
fn bytecode(mut unlisted: Vec<Rc<FunctionTemplate>>) -> Result<Vec<Row>, Box<SyntaxError>> {
    let mut listings = Vec::new();
    while let Some(function) = unlisted.pop() {
        let bytecode = compile_function(&function)?;
        functions_in(&bytecode.constants, &mut unlisted);
        // An instruction's line has its index, as in `26 S> @ 2 : LdaSmi [10]`.
        let index = |line: &str| line.split_once(" @ ")?.1.split_once(" : ")?.0.trim().parse().ok();
        let text = format!("{}\n", Listing { function: &function, bytecode: &bytecode });
        let rows = text.lines().map(|line| Row::new(line, index(line).and_then(|pc| bytecode.position_of(pc))));
        listings.push((function.span.start, rows.collect::<Vec<_>>()));
    }
    listings.sort_by_key(|listing| listing.0);
    Ok(listings.into_iter().flat_map(|listing| listing.1).collect())
}

fn functions_in(constants: &[Constant], found: &mut Vec<Rc<FunctionTemplate>>) {
    for constant in constants {
        match constant {
            Constant::Function(function) => found.push(function.clone()),
            Constant::List(items) => functions_in(items, found),
            _ => {}
        }
    }
}
