//! Bringing a function into a realm: compiling it at its first call, and turning its constants into values.
#![allow(unsafe_code)]

use crate::{Chars, Frame, FunctionInfo, Gc, GcArray, Header, JsResult, Kind, Shared, Value, Vm};
use std::rc::Rc;
use t8_bytecode::{Bytecode, Constant, FunctionTemplate};

extern "C" fn link_and_enter(vm: &mut Vm, frame: Frame) -> JsResult {
    let function = frame.shared();
    vm.link(function)?;
    function.entry.get()(vm, frame)
}

impl Vm {
    pub(crate) fn new_shared(&self, template: Rc<FunctionTemplate>) -> Gc<Shared> {
        self.heap.allocate(Shared {
            header: Header::new(Kind::Internal, 0, 0),
            entry: (link_and_enter as crate::Entry).into(),
            realm: self.realm(),
            budget: i32::MAX.into(),
            frame_size: 0.into(),
            parameter_count: 0.into(),
            uses_actual_arguments: false.into(),
            closures: 0.into(),
            caught: 0.into(),
            strict: template.strict,
            kind: template.kind,
            instructions: std::ptr::null::<t8_bytecode::Instruction>().into(),
            constants: self.empty_list().into(),
            // SAFETY: an empty array is one of any type.
            feedback: unsafe { GcArray::<u64>::from_address(self.empty_list().address()) }.into(),
            closure_shape: self.closure_shape(template.kind),
            baseline: None.into(),
            optimised: None.into(),
            osr: None.into(),
            info: self.external(FunctionInfo { template, profile: Default::default() }),
        })
    }

    pub(crate) fn bytecode_of(&self, template: &Rc<FunctionTemplate>) -> JsResult<Rc<Bytecode>> {
        if let Some(bytecode) = template.bytecode.get() {
            return Ok(bytecode.clone());
        }
        let bytecode = crate::language::compile_function(self, template)?;
        Ok(template.bytecode.get_or_init(|| bytecode).clone())
    }

    /// Gives a function its bytecode, constants and feedback vector, unless it has them.
    pub fn link(&mut self, function: Gc<Shared>) -> JsResult<()> {
        if function.is_linked() {
            return Ok(());
        }
        let bytecode = self.bytecode_of(&function.info.template)?;
        if self.config.trace.bytecode {
            self.write_output(
                &t8_bytecode::Listing { function: &function.info.template, bytecode: &bytecode }.to_string(),
            )?;
        }
        function.constants.set(self.in_realm(function.realm, |vm| vm.link_constants(&bytecode.constants))?);
        function.feedback.set(GcArray::new(&self.heap, bytecode.feedback_words as usize, 0));
        self.attach_memory(function.info, size_of_val(&*bytecode.instructions) + 8 * bytecode.positions.len());
        self.linked.get_mut().push(function);
        function.instructions.set(bytecode.instructions.as_ptr());
        function.frame_size.set(bytecode.frame_size);
        function.parameter_count.set(bytecode.parameter_count);
        function.uses_actual_arguments.set(bytecode.uses_actual_arguments);
        function.entry.set(self.hooks.interpret);
        (self.hooks.linked)(self, function);
        Ok(())
    }

    fn link_constants(&self, constants: &[Constant]) -> JsResult<GcArray<Value>> {
        let values = GcArray::new(&self.heap, constants.len(), Value::HOLE);
        for (index, constant) in constants.iter().enumerate() {
            values.set(index, self.link_constant(constant)?);
        }
        Ok(values)
    }

    fn link_constant(&self, constant: &Constant) -> JsResult {
        let string = |text: &[u16]| Value::from(self.intern_chars(Chars::Utf16(text)));
        Ok(match constant {
            Constant::Number(number) => Value::number(*number),
            Constant::String(text) => string(text),
            Constant::BigInt { digits, radix } => {
                self.new_bigint(&num_bigint::BigInt::parse_bytes(digits.as_bytes(), *radix).unwrap_or_default())?.into()
            }
            Constant::Undefined => Value::UNDEFINED,
            Constant::Null => Value::NULL,
            Constant::Boolean(boolean) => Value::boolean(*boolean),
            Constant::Hole => Value::HOLE,
            Constant::List(items) => self.link_constants(items)?.into(),
            Constant::Keys(keys) => self.new_list(&keys.iter().map(|key| string(key)).collect::<Vec<_>>()).into(),
            // SAFETY: the cell starts with a header.
            Constant::Function(template) => unsafe {
                Value::from_bits(self.new_shared(template.clone()).address() as u64)
            },
            Constant::Scope(scope) => self.external(scope.clone()).into(),
        })
    }
}
