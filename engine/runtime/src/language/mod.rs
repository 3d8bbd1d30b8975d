//! The parts of the language that bytecode reaches through `CallRuntime`.

use crate::{JsResult, Value, Vm};
use std::rc::Rc;
use t8_bytecode::{Bytecode, FunctionTemplate, Intrinsic};

/// Compiles a lazily parsed function.
pub(crate) fn compile_function(vm: &Vm, _template: &Rc<FunctionTemplate>) -> JsResult<Rc<Bytecode>> {
    Err(vm.syntax_error("the bytecode generator is not there yet"))
}

pub fn call_intrinsic(vm: &mut Vm, intrinsic: Intrinsic, _arguments: &[Value]) -> JsResult {
    Err(vm.type_error(format!("{intrinsic:?} is not there yet")))
}
