//! Source text in; early errors, scopes, trees and bytecode out.

mod early_errors;
mod laziness;
mod limits;
mod stages;

use std::rc::Rc;
use t8_bytecode::{FunctionTemplate, Source};
use t8_bytecode_generator::{Options, Result, compile_script};

fn compile(text: &str) -> Result<Rc<FunctionTemplate>> {
    compile_script(&Rc::new(Source::new("test.js", text.as_bytes())), Options::default())
}
