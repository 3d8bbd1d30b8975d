//! A check for tests and fuzzers: preparsing must change nothing.

use crate::{Options, Result, compile_function, compile_module, compile_script};
use std::rc::Rc;
use t8_bytecode::{Constant, FunctionTemplate, Listing, Source};

/// Everything about each function of a program, compiled to the last one.
fn listings(source: &Rc<Source>, is_module: bool, options: Options) -> Result<Vec<String>> {
    let mut pending: Vec<Rc<FunctionTemplate>> = if is_module {
        let module = compile_module(source, options)?;
        module.functions.into_iter().map(|(_, function)| function).chain([module.body]).collect()
    } else {
        vec![compile_script(source, options)?]
    };
    let mut listings = Vec::new();
    while let Some(function) = pending.pop() {
        let bytecode = compile_function(&function)?;
        let FunctionTemplate { length, kind, strict, span, .. } = &*function;
        let mut listing =
            format!("{kind:?} {length} {strict} {span:?}\n{}", Listing { function: &function, bytecode: &bytecode });
        for constant in &bytecode.constants {
            match constant {
                Constant::Function(inner) => pending.push(inner.clone()),
                Constant::Scope(scope) => {
                    listing += &format!(
                        "{:?}\n",
                        (scope.level, scope.is_extensible, &scope.variables, &scope.mapped_parameters)
                    );
                }
                other => listing += &format!("{other:?}\n"),
            }
        }
        listings.push(listing);
    }
    Ok(listings)
}

/// Compiles any text as a script and as a module, lazily and eagerly. Both ways must give the same early error, or
/// the same bytecode for every function; if not, this describes the first difference.
pub fn lazy_agrees_with_eager(text: &[u8]) -> std::result::Result<(), String> {
    let source = Rc::new(Source::new("", text));
    for is_module in [false, true] {
        match [true, false].map(|lazy| listings(&source, is_module, Options { lazy, natives: true })) {
            [Ok(lazy), Ok(eager)] => {
                if let Some((lazy, eager)) = lazy.iter().zip(&eager).find(|(lazy, eager)| lazy != eager) {
                    return Err(format!("lazily:\n{lazy}\neagerly:\n{eager}"));
                }
            }
            // Of several functions past a limit, either may be compiled first.
            [Err(lazy), Err(eager)]
                if lazy == eager || lazy.kind == crate::ErrorKind::Limit && eager.kind == lazy.kind => {}
            [lazy, eager] => return Err(format!("lazily: {:?}\neagerly: {:?}", lazy.err(), eager.err())),
        }
    }
    Ok(())
}
