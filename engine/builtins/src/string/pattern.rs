//! The methods of String.prototype that take a pattern, and hand over to it if it is a regular expression.

use t8_runtime::{Args, Chars, JsResult, Key, Object, Value, Vm};

use super::search::index_of;
use super::substitution::{Found, Replacer};
use super::this_string;
use crate::define::Builtin;
use crate::operations::{defined, require_coercible};
use crate::regexp;

pub fn install(prototype: Builtin) {
    prototype
        .method("match", 1, |vm, args| through_regexp(vm, args, vm.names.symbol_match, ""))
        .method("matchAll", 1, |vm, args| {
            require_global(vm, args)?;
            through_regexp(vm, args, vm.names.symbol_match_all, "g")
        })
        .method("replace", 2, |vm, args| replace(vm, args, false))
        .method("replaceAll", 2, |vm, args| require_global(vm, args).and_then(|()| replace(vm, args, true)))
        .method("search", 1, |vm, args| through_regexp(vm, args, vm.names.symbol_search, ""))
        .method("split", 2, split);
}

/// Calls the pattern's own method for the job, if it is an object that has one.
fn delegate(vm: &mut Vm, args: Args, key: Key, rest: &[Value]) -> JsResult<Option<Value>> {
    let (this, pattern) = (require_coercible(vm, args.this())?, args.get(0));
    let method = if pattern.is_object() { vm.get_method(pattern, key)? } else { None };
    let arguments = [this, rest.first().copied().unwrap_or_default()];
    method.map(|method| vm.call(method, pattern, &arguments[..1 + rest.len()])).transpose()
}

/// The check with which `matchAll` and `replaceAll` begin.
fn require_global(vm: &mut Vm, args: Args) -> JsResult<()> {
    require_coercible(vm, args.this())?;
    if regexp::is_regexp(vm, args.get(0))? {
        let flags = vm.get_value(args.get(0), vm.names.flags).and_then(|flags| require_coercible(vm, flags))?;
        let flags = vm.to_string(flags)?.chars(vm);
        index_of(vm, flags, Chars::Latin1(b"g"), 0)?
            .ok_or_else(|| vm.type_error("The regular expression must have the flag g"))?;
    }
    Ok(())
}

/// §22.1.3.13 match, §22.1.3.14 matchAll and §22.1.3.21 search.
fn through_regexp(vm: &mut Vm, args: Args, key: Key, flags: &str) -> JsResult {
    if let Some(result) = delegate(vm, args, key, &[])? {
        return Ok(result);
    }
    let string = this_string(vm, args)?;
    let regexp = regexp::create(vm, args.get(0), vm.string(flags).into())?;
    vm.invoke(regexp, key, &[string.into()])
}

/// §22.1.3.19 String.prototype.replace and §22.1.3.20 String.prototype.replaceAll.
fn replace(vm: &mut Vm, args: Args, all: bool) -> JsResult {
    if let Some(result) = delegate(vm, args, vm.names.symbol_replace, &[args.get(1)])? {
        return Ok(result);
    }
    let (string, wanted) = (this_string(vm, args)?, vm.to_string(args.get(0))?);
    let mut replacer = Replacer::new(vm, string, args.get(1))?;
    let mut from = 0;
    while let Some(position) = index_of(vm, string.chars(vm), wanted.chars(vm), from)? {
        if !replacer.replace_blindly(vm, position..position + wanted.len())? {
            replacer.replace(vm, &Found { position, captures: &[wanted.into()], groups: Value::UNDEFINED })?;
        }
        if !all {
            break;
        }
        from = position + wanted.len().max(1);
    }
    replacer.finish(vm)
}

/// §22.1.3.23 String.prototype.split.
fn split(vm: &mut Vm, args: Args) -> JsResult {
    if let Some(result) = delegate(vm, args, vm.names.symbol_split, &[args.get(1)])? {
        return Ok(result);
    }
    let string = this_string(vm, args)?;
    let limit = defined(args.get(1)).map_or(Ok(u32::MAX), |limit| vm.to_uint32(limit))?;
    let separator = vm.to_string(args.get(0))?;
    let (parts, mut start) = (vm.new_array(&[]), 0);
    while parts.length() < limit && start <= string.len() {
        vm.charge(1)?;
        if parts.length() == Object::MAX_DENSE_LENGTH {
            return Err(vm.range_error("The array has too many elements"));
        }
        let end = match separator.is_empty() {
            _ if args.get(0).is_undefined() => string.len(),
            true if start == string.len() => break,
            true => start + 1,
            false => index_of(vm, string.chars(vm), separator.chars(vm), start)?.unwrap_or(string.len()),
        };
        vm.push_element(parts, vm.substring(string, start..end).into());
        start = end + separator.len();
    }
    Ok(parts.into())
}
