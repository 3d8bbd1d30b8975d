//! The methods that call back for each element (§23.1.3, §23.2.3), as one loop that can be entered in the middle.
//! That is how it takes over from optimised code which had inlined it.

use t8_runtime::CallbackMethod::{self, *};
use t8_runtime::{Args, CallbackLoop, JsResult, Value, Vm};

use super::Species;
use super::indexed::Indexed;
use crate::define::Builtin;

/// All but `map` and `filter`, which typed arrays do in their own way.
pub fn install<const TYPED: bool>(prototype: Builtin) {
    prototype
        .method("every", 1, |vm, args| start::<TYPED>(vm, args, Every))
        .method("find", 1, |vm, args| start::<TYPED>(vm, args, Find))
        .method("findIndex", 1, |vm, args| start::<TYPED>(vm, args, FindIndex))
        .method("findLast", 1, |vm, args| start::<TYPED>(vm, args, FindLast))
        .method("findLastIndex", 1, |vm, args| start::<TYPED>(vm, args, FindLastIndex))
        .method("forEach", 1, |vm, args| start::<TYPED>(vm, args, ForEach))
        .method("reduce", 1, |vm, args| start::<TYPED>(vm, args, Reduce))
        .method("reduceRight", 1, |vm, args| start::<TYPED>(vm, args, ReduceRight))
        .method("some", 1, |vm, args| start::<TYPED>(vm, args, Any));
}

pub fn start<const TYPED: bool>(vm: &mut Vm, args: Args, method: CallbackMethod) -> JsResult {
    let array = Indexed::this::<TYPED>(vm, args)?;
    let callback = vm.require_callable(args.get(0))?;
    let result = match method {
        Map | Filter => {
            let length = if method == Map { array.length } else { 0 };
            Some(Species::of(vm, array.object)?.create(vm, length)?.into())
        }
        Reduce | ReduceRight => args.values().get(1).copied(),
        _ => Some(method.initial_result()),
    };
    let this = if method.reduces() { Value::UNDEFINED } else { args.get(1) };
    Loop { method, array, callback, this, result, kept: 0 }.run(vm, 0)
}

/// Finishes a loop that optimised code has left. `answer` is what the callback gave, if it was running.
pub fn finish_callback_loop(vm: &mut Vm, left: CallbackLoop<Value>, answer: Option<Value>) -> JsResult {
    let count = |value: Value| value.as_int().expect("the loop counts in int32s") as u64;
    let (object, step) = (left.array.as_object().expect("the shape was checked"), count(left.index));
    let mut rest = Loop {
        method: CallbackMethod::ALL[count(left.method) as usize].1,
        array: Indexed { object, length: count(left.length), typed: false },
        callback: left.callback,
        this: left.this,
        result: Some(left.result),
        kept: count(left.kept),
    };
    let Some(answer) = answer else { return rest.run(vm, step) };
    rest.take(vm, step, left.element, answer)?.map_or_else(|| rest.run(vm, step + 1), Ok)
}

struct Loop {
    method: CallbackMethod,
    array: Indexed,
    callback: Value,
    this: Value,
    /// What the method gives if the loop ends here. `reduce` may start without.
    result: Option<Value>,
    /// How many elements `filter` has taken.
    kept: u64,
}

impl Loop {
    fn run(&mut self, vm: &mut Vm, first_step: u64) -> JsResult {
        let Loop { method, array, callback, this, .. } = *self;
        for step in first_step..array.length {
            let index = if method.goes_backwards() { array.length - 1 - step } else { step };
            let element = if method.finds() { Some(array.get(vm, index)?) } else { array.visit(vm, index)? };
            let Some(element) = element else { continue };
            let answer = match self.result {
                Some(so_far) => {
                    let arguments = [so_far, element, index.into(), array.object.into()];
                    vm.call(callback, this, &arguments[usize::from(!method.reduces())..])?
                }
                None => element,
            };
            if let Some(result) = self.take(vm, index, element, answer)? {
                return Ok(result);
            }
        }
        self.result.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))
    }

    /// Acts on the callback's answer, and gives the method's result if that ends the loop.
    #[inline]
    fn take(&mut self, vm: &mut Vm, index: u64, element: Value, answer: Value) -> JsResult<Option<Value>> {
        let target = self.result.and_then(Value::as_object);
        match (self.method, target) {
            (Every, _) if !answer.to_boolean() => return Ok(Some(Value::FALSE)),
            (Any, _) if answer.to_boolean() => return Ok(Some(Value::TRUE)),
            (Find | FindLast, _) if answer.to_boolean() => return Ok(Some(element)),
            (FindIndex | FindLastIndex, _) if answer.to_boolean() => return Ok(Some(index.into())),
            (Reduce | ReduceRight, _) => self.result = Some(answer),
            (Map, Some(target)) => vm.create_data_property(target, index, answer)?,
            (Filter, Some(target)) if answer.to_boolean() => {
                vm.create_data_property(target, self.kept, element)?;
                self.kept += 1;
            }
            _ => {}
        }
        Ok(None)
    }
}
