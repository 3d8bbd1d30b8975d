//! Array.prototype.sort and toSorted (§23.1.3.30, §23.1.3.34).

use t8_runtime::{Args, JsResult, List, Object, Value, Vm};

use super::create;
use super::indexed::Indexed;
use super::merge_sort::sorted_order;
use crate::define::Builtin;
use crate::operations::optional_callback;

pub fn install(prototype: Builtin) {
    prototype.method("sort", 1, sort).method("toSorted", 1, to_sorted);
}

fn sort(vm: &mut Vm, args: Args) -> JsResult {
    let (comparator, array) = (optional_callback(vm, args.get(0))?, Indexed::of(vm, args.this())?);
    let mut sorted = sorted_elements(vm, array, comparator, true)?;
    (0..array.length).try_for_each(|index| array.put(vm, index, sorted.next()))?;
    Ok(array.object.into())
}

fn to_sorted(vm: &mut Vm, args: Args) -> JsResult {
    let (comparator, source) = (optional_callback(vm, args.get(0))?, Indexed::of(vm, args.this())?);
    let array = create(vm, source.length, None)?;
    for (index, element) in (0u64..).zip(sorted_elements(vm, source, comparator, false)?) {
        vm.create_data_property(array, index, element)?;
    }
    Ok(array.into())
}

/// §23.1.3.30.1 SortIndexedProperties, with §23.1.3.30.2 CompareArrayElements.
pub fn sorted_elements(
    vm: &mut Vm,
    array: Indexed,
    comparator: Option<Value>,
    skip_holes: bool,
) -> JsResult<impl Iterator<Item = Value> + use<>> {
    let (items, mut undefined_count) = (List::new(vm), 0);
    for index in 0..array.length {
        match if skip_holes { array.get_present(vm, index)? } else { Some(array.get(vm, index)?) } {
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(_) if items.len() == Object::MAX_DENSE_LENGTH as usize => {
                return Err(vm.range_error("The array has too many elements"));
            }
            Some(item) => items.push(vm, item),
            None => {}
        }
    }
    let keys = if comparator.is_none() && vm.config.fast_paths { with_numbers_as_strings(vm, items)? } else { items };
    let order = sorted_order(items.len(), &mut |left, right| {
        vm.charge(1)?;
        let (left, right) = (keys.get(left), keys.get(right));
        match comparator {
            Some(comparator) => {
                Ok(vm.call(comparator, Value::UNDEFINED, &[left, right]).and_then(|order| vm.to_number(order))? < 0.0)
            }
            None => Ok(vm.to_string(left)?.chars(vm).compare(vm.to_string(right)?.chars(vm)).is_lt()),
        }
    })?;
    let sorted = order.into_iter().map(move |index| items.get(index as usize));
    Ok(sorted.chain(std::iter::repeat_n(Value::UNDEFINED, undefined_count)))
}

/// Converts each number once, rather than at every comparison.
fn with_numbers_as_strings(vm: &mut Vm, items: List) -> JsResult<List> {
    let keys = List::new(vm);
    for item in items.iter() {
        vm.charge(1)?;
        keys.push(vm, item.as_number().map_or(item, |number| vm.number_to_string(number).into()));
    }
    Ok(keys)
}
