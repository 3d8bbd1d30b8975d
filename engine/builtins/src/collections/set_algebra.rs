//! The methods of Set.prototype that take another set (§24.2.4).

use t8_runtime::{Args, IteratorRecord, JsResult, Value, Vm};

use super::table::Table;
use super::{Collection, SET};
use crate::define::Builtin;
use crate::operations::iterator_from_method;

pub fn install(prototype: Builtin) {
    prototype
        .method("difference", 1, |vm, args| combine(vm, args, difference))
        .method("intersection", 1, |vm, args| combine(vm, args, intersection))
        .method("isDisjointFrom", 1, |vm, args| {
            let (this, other) = operands(vm, args)?;
            if other.is_at_least(this) { other.has_all(vm, this, false) } else { other.is_all_in(vm, this, false) }
        })
        .method("isSubsetOf", 1, |vm, args| {
            let (this, other) = operands(vm, args)?;
            if other.is_at_least(this) { other.has_all(vm, this, true) } else { Ok(Value::FALSE) }
        })
        .method("isSupersetOf", 1, |vm, args| {
            let (this, other) = operands(vm, args)?;
            if other.size > this.len() as f64 { Ok(Value::FALSE) } else { other.is_all_in(vm, this, true) }
        })
        .method("symmetricDifference", 1, |vm, args| combine(vm, args, |vm, this, other| merge(vm, this, other, false)))
        .method("union", 1, |vm, args| combine(vm, args, |vm, this, other| merge(vm, this, other, true)));
}

/// A Set Record (§24.2.1.1).
struct SetLike {
    object: Value,
    size: f64,
    has: Value,
    keys: Value,
}

/// `this`, and §24.2.1.2 GetSetRecord of the argument.
fn operands(vm: &mut Vm, args: Args) -> JsResult<(&'static Table, SetLike)> {
    let (this, object) = (Collection::<SET>::this(vm, args)?, vm.require_object(args.get(0))?);
    let size = vm.get(object, "size").and_then(|size| vm.to_number(size))?.trunc();
    if size.is_nan() {
        return Err(vm.type_error("The other set's size is not a number"));
    }
    if size < 0.0 {
        return Err(vm.range_error("The other set's size is negative"));
    }
    let mut method = |name| vm.get(object, name).and_then(|method| vm.require_callable(method));
    Ok((this, SetLike { object: object.into(), size, has: method("has")?, keys: method("keys")? }))
}

impl SetLike {
    fn is_at_least(&self, table: &Table) -> bool {
        self.size >= table.len() as f64
    }

    fn has(&self, vm: &mut Vm, member: Value) -> JsResult<bool> {
        vm.charge(1)?;
        Ok(vm.call(self.has, self.object, &[member])?.to_boolean())
    }

    fn keys(&self, vm: &mut Vm) -> JsResult<IteratorRecord> {
        iterator_from_method(vm, self.object, self.keys)
    }

    /// Whether its `has` answers `expected` for every member of `table`.
    fn has_all(&self, vm: &mut Vm, table: &Table, expected: bool) -> JsResult {
        for (member, _) in table.iter() {
            if self.has(vm, member)? != expected {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }

    /// Whether `table` has all of its keys, or with `expected` false, none.
    fn is_all_in(&self, vm: &mut Vm, table: &Table, expected: bool) -> JsResult {
        let keys = self.keys(vm)?;
        while let Some(member) = vm.iterator_step(keys)? {
            vm.charge(1)?;
            if table.has(vm, member) != expected {
                return vm.iterator_close(keys.iterator, Ok(Value::FALSE));
            }
        }
        Ok(Value::TRUE)
    }
}

fn combine(vm: &mut Vm, args: Args, operation: fn(&mut Vm, &Table, &SetLike) -> JsResult<Table>) -> JsResult {
    let (this, other) = operands(vm, args)?;
    operation(vm, this, &other).map(|table| Collection::<SET>::from_table(vm, table))
}

fn copy(vm: &mut Vm, table: &Table) -> JsResult<Table> {
    let copy = Table::default();
    table.iter().try_for_each(|(member, _)| copy.add(vm, member))?;
    vm.charge(table.len() as u64).map(|()| copy)
}

fn for_each(vm: &mut Vm, keys: IteratorRecord, visit: impl Fn(&Vm, Value) -> JsResult<()>) -> JsResult<()> {
    vm.iterate(keys, &mut |vm, member| visit(vm, member))
}

fn difference(vm: &mut Vm, this: &Table, other: &SetLike) -> JsResult<Table> {
    let result = copy(vm, this)?;
    if other.is_at_least(this) {
        for (member, _) in result.iter() {
            if other.has(vm, member)? {
                result.remove(vm, member);
            }
        }
    } else {
        let keys = other.keys(vm)?;
        for_each(vm, keys, |vm, member| {
            result.remove(vm, member);
            Ok(())
        })?;
    }
    Ok(result)
}

fn intersection(vm: &mut Vm, this: &Table, other: &SetLike) -> JsResult<Table> {
    let result = Table::default();
    if other.is_at_least(this) {
        for (member, _) in this.iter() {
            if other.has(vm, member)? {
                result.add(vm, member)?;
            }
        }
    } else {
        let keys = other.keys(vm)?;
        for_each(vm, keys, |vm, member| this.get(vm, member).map_or(Ok(()), |member| result.add(vm, member)))?;
    }
    Ok(result)
}

/// `union`, or without the common members `symmetricDifference`.
fn merge(vm: &mut Vm, this: &Table, other: &SetLike, keep_common: bool) -> JsResult<Table> {
    let (keys, result) = (other.keys(vm)?, copy(vm, this)?);
    for_each(vm, keys, |vm, member| {
        if keep_common || !this.has(vm, member) {
            return result.add(vm, member);
        }
        result.remove(vm, member);
        Ok(())
    })?;
    Ok(result)
}
