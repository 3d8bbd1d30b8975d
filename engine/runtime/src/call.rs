//! `[[Call]]` and `[[Construct]]`.
#![allow(unsafe_code)]

use crate::{Args, Closure, Frame, JsResult, Kind, Native, Obj, Value, Vm, WellKnown};
use t8_bytecode::{FunctionKind, Reg};

impl Vm {
    /// Call.
    #[inline]
    pub fn call(&mut self, callee: Value, this: Value, arguments: &[Value]) -> JsResult {
        let frame = self.push_call(callee, Value::UNDEFINED, this, arguments)?;
        self.call_frame(frame)
    }

    /// Construct; `new_target` is a constructor.
    pub fn construct(&mut self, callee: Value, arguments: &[Value], new_target: Value) -> JsResult<Obj> {
        let frame = self.push_call(callee, new_target, Value::HOLE, arguments)?;
        Ok(self.construct_frame(frame)?.as_object().expect("constructors give objects"))
    }

    #[inline]
    pub(crate) fn push_call(
        &mut self,
        callee: Value,
        new_target: Value,
        this: Value,
        arguments: &[Value],
    ) -> JsResult<Frame> {
        let frame = self.stack_top;
        if frame.offset(arguments.len()) > self.stack_limit {
            return Err(self.stack_overflow());
        }
        frame.prepare(callee, new_target, this, arguments);
        Ok(frame)
    }

    /// Runs the call that has been written at the top of the stack.
    #[inline(always)]
    pub fn call_frame(&mut self, frame: Frame) -> JsResult {
        if frame.get(Reg::CALLEE).kind() == Some(Kind::Closure) && Some(frame.shared().realm) == self.realm.get() {
            frame.shared().entry.get()(self, frame)
        } else {
            self.call_other(frame)
        }
    }

    pub(crate) fn call_other(&mut self, frame: Frame) -> JsResult {
        let callee = frame.get(Reg::CALLEE);
        let Some(function) = callee.as_object().filter(|_| callee.is_callable()) else {
            return Err(self.not_callable(callee));
        };
        if function.kind() == Kind::Closure {
            return self.in_realm(frame.shared().realm, |vm| frame.shared().entry.get()(vm, frame));
        }
        let args = Args { frame, count: frame.argument_count() };
        let top = frame.offset(usize::from(Reg::HEADER_SIZE) + args.count);
        if top > self.stack_limit {
            return Err(self.stack_overflow());
        }
        self.stack_top = top;
        // The collector scans the slot, which still holds the context of an earlier call.
        frame.set(Reg::CONTEXT, Value::UNDEFINED);
        let result = if function.kind() == Kind::Native {
            // SAFETY: the kind names the payload.
            let native = unsafe { function.data_unchecked::<Native>() };
            self.in_realm(native.realm, |vm| (native.function)(vm, args))
        } else {
            function.shape().class.exotic.expect("other callable objects are exotic").call(self, args)
        };
        self.stack_top = frame;
        result
    }

    /// Runs the `new` that has been written at the top of the stack.
    #[inline]
    pub fn construct_frame(&mut self, frame: Frame) -> JsResult {
        let callee = frame.get(Reg::CALLEE);
        if !callee.is_constructor() {
            return Err(self.type_error(format!("{} is not a constructor", self.describe(callee))));
        }
        let Some(closure) = callee.data::<Closure>() else {
            frame.set(Reg::THIS, Value::UNDEFINED);
            return self.call_other(frame);
        };
        let derived = closure.shared.kind == FunctionKind::DerivedConstructor;
        let this = if derived { Value::HOLE } else { self.new_receiver(frame)?.into() };
        frame.set(Reg::THIS, this);
        let result = self.call_frame(frame)?;
        self.construct_result(result, this)
    }

    #[inline]
    fn new_receiver(&mut self, frame: Frame) -> JsResult<Obj> {
        let new_target = frame.get(Reg::NEW_TARGET);
        if let Some(shape) = new_target.as_object().and_then(|function| self.initial_shape(function)) {
            return Ok(self.new_object_of_shape(shape, &[]));
        }
        self.stack_top = frame.offset(usize::from(Reg::HEADER_SIZE) + frame.argument_count());
        let prototype = self.prototype_from_constructor(new_target, WellKnown::ObjectPrototype);
        self.stack_top = frame;
        Ok(self.new_object(prototype?))
    }

    /// What `new` gives when the constructor returned `result`; `this` is the hole for a derived one.
    #[inline]
    pub fn construct_result(&self, result: Value, this: Value) -> JsResult {
        match (result, this) {
            _ if result.is_object() => Ok(result),
            (Value::HOLE, Value::HOLE) => {
                Err(self.reference_error("Must call super constructor before returning from a derived constructor"))
            }
            (_, Value::HOLE) => Err(self.type_error("Derived constructors may only return object or undefined")),
            _ => Ok(this),
        }
    }
}
