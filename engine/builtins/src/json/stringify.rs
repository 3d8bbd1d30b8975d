//! §25.5.2 JSON.stringify.

use rustc_hash::FxHashSet;
use t8_runtime::{Args, Attributes, Chars, JsResult, Key, List, Obj, Str, StringBuilder, Value, Vm};

use super::RawJson;
use crate::array::indexed::Indexed;
use crate::object::enumerable_string_keys;
use crate::string::finish;

pub fn stringify(vm: &mut Vm, args: Args) -> JsResult {
    let replacer = args.get(1);
    let allowed =
        (!replacer.is_callable() && vm.is_array(replacer)?).then(|| allowed_keys(vm, replacer)).transpose()?;
    let (replacer, gap) = (replacer.is_callable().then_some(replacer), gap(vm, args.get(2))?);
    let mut writer = Writer { out: StringBuilder::default(), replacer, allowed, gap, ancestors: Vec::new() };
    let wrapper = vm.new_plain_object();
    vm.define_value(wrapper, vm.names.empty, args.get(0), Attributes::DEFAULT);
    let Some(value) = writer.prepare(vm, wrapper, vm.names.empty)? else { return Ok(Value::UNDEFINED) };
    writer.value(vm, value)?;
    finish(vm, writer.out)
}

/// The keys that an array as the replacer lists, as by [`Key::raw`].
fn allowed_keys(vm: &mut Vm, replacer: Value) -> JsResult<List> {
    let (list, keys, mut seen) = (Indexed::of(vm, replacer)?, List::new(vm), FxHashSet::default());
    for index in 0..list.length {
        let item = list.get(vm, index)?;
        if item.unwrapped().is_string() || item.unwrapped().is_number() {
            let key = vm.to_string(item).map(|name| vm.key(name))?;
            if seen.insert(key) {
                keys.push(vm, key.raw());
            }
        }
    }
    Ok(keys)
}

fn gap(vm: &mut Vm, space: Value) -> JsResult<Str> {
    const WIDEST: &str = "          ";
    if space.unwrapped().is_number() {
        return vm.to_length(space).map(|width| vm.string(&WIDEST[..WIDEST.len().min(width as usize)]));
    }
    let gap = if space.unwrapped().is_string() { vm.to_string(space)? } else { vm.string("") };
    Ok(vm.substring(gap, 0..gap.len().min(WIDEST.len())))
}

struct Writer {
    out: StringBuilder,
    replacer: Option<Value>,
    allowed: Option<List>,
    gap: Str,
    /// The addresses of the objects being written.
    ancestors: Vec<usize>,
}

impl Writer {
    /// §25.5.2.2 SerializeJSONProperty, up to the value to write; `None` if the property is left out.
    fn prepare(&self, vm: &mut Vm, holder: Obj, key: Key) -> JsResult<Option<Value>> {
        vm.charge(1)?;
        let mut value = vm.get(holder, key)?;
        if value.is_object() || value.is_bigint() {
            let to_json = vm.get_value(value, vm.names.to_json)?;
            if to_json.is_callable() {
                value = vm.call(to_json, value, &[key.to_value(vm)])?;
            }
        }
        if let Some(replacer) = self.replacer {
            value = vm.call(replacer, holder.into(), &[key.to_value(vm), value])?;
        }
        if value.is_object() {
            value = match value.unwrapped() {
                inner if inner.is_number() => vm.to_number(value)?.into(),
                inner if inner.is_string() => vm.to_string(value)?.into(),
                inner if inner.is_symbol() => value,
                inner => inner,
            };
        }
        Ok((!value.is_undefined() && !value.is_symbol() && !value.is_callable()).then_some(value))
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            self.quote(string.chars(vm));
        } else if value.is_bigint() {
            return Err(vm.type_error("Cannot write a BigInt as JSON"));
        } else if let Some(raw) = value.data::<RawJson>() {
            self.out.push(vm, raw.0);
        } else if let Some(object) = value.as_object() {
            vm.nested(|vm| self.container(vm, object))?;
        } else {
            let is_finite = value.as_number().is_none_or(f64::is_finite);
            self.out.push_chars(vm.to_string(if is_finite { value } else { Value::NULL })?.chars(vm));
        }
        vm.check_string_length(self.out.len()).map(drop)
    }

    /// §25.5.2.5 SerializeJSONObject and §25.5.2.6 SerializeJSONArray.
    fn container(&mut self, vm: &mut Vm, object: Obj) -> JsResult<()> {
        if self.ancestors.contains(&object.address()) {
            return Err(vm.type_error("Converting circular structure to JSON"));
        }
        self.ancestors.push(object.address());
        let (is_array, mut is_empty) = (vm.is_array(object.into())?, true);
        self.punctuate(if is_array { b'[' } else { b'{' });
        if is_array {
            for index in 0..vm.length_of_array_like(object)? {
                let element = self.prepare(vm, object, vm.key(index))?;
                self.begin_member(vm, &mut is_empty);
                self.value(vm, element.unwrap_or(Value::NULL))?;
            }
        } else {
            let keys = self.allowed.map_or_else(|| enumerable_string_keys(vm, object), |keys| Ok(keys.as_slice()))?;
            for key in keys.iter().copied().map(Key::from_raw) {
                let Some(value) = self.prepare(vm, object, key)? else { continue };
                self.begin_member(vm, &mut is_empty);
                self.value(vm, key.to_value(vm))?;
                self.out.push_str(if self.gap.is_empty() { ":" } else { ": " });
                self.value(vm, value)?;
            }
        }
        self.ancestors.pop();
        if !is_empty {
            self.new_line(vm);
        }
        self.punctuate(if is_array { b']' } else { b'}' });
        Ok(())
    }

    fn punctuate(&mut self, mark: u8) {
        self.out.push_unit(mark.into());
    }

    fn begin_member(&mut self, vm: &Vm, is_first: &mut bool) {
        if !std::mem::take(is_first) {
            self.punctuate(b',');
        }
        self.new_line(vm);
    }

    fn new_line(&mut self, vm: &Vm) {
        if !self.gap.is_empty() {
            self.punctuate(b'\n');
            (0..self.ancestors.len()).for_each(|_| self.out.push(vm, self.gap));
        }
    }

    /// §25.5.2.3 QuoteJSONString.
    fn quote(&mut self, text: Chars) {
        self.punctuate(b'"');
        let (mut written, mut index) = (0, 0);
        while let Some(unit) = text.get(index) {
            let next = crate::string::advance_index(text, index, unit >= 0xD800);
            if matches!(unit, ..0x20 | 0x22 | 0x5C | 0xD800..0xE000) && next == index + 1 {
                self.out.push_chars(text.slice(written..index));
                match b"\"\\\x08\x0C\n\r\t".iter().position(|&special| unit == special.into()) {
                    Some(which) => self.out.push_chars(Chars::Latin1(&[b'\\', b"\"\\bfnrt"[which]])),
                    None => self.out.push_str(&format!("\\u{unit:04x}")),
                }
                written = next;
            }
            index = next;
        }
        self.out.push_chars(text.slice(written..text.len()));
        self.punctuate(b'"');
    }
}
