//! The global object's values and functions (§19.1, §19.2).

mod number_prefix;
pub mod uri;

use t8_runtime::number::is_white_space;
use t8_runtime::{Args, Chars, ErrorKind, JsResult, Str, Value, Vm};

use crate::define::Builtin;
use crate::operations::{charged_string, text};

pub fn install(vm: &Vm) {
    Builtin::global(vm)
        .value("globalThis", vm.realm().global)
        .constant("Infinity", f64::INFINITY)
        .constant("NaN", Value::NAN)
        .constant("undefined", Value::UNDEFINED)
        .method("isFinite", 1, |vm, args| Ok(vm.to_number(args.get(0))?.is_finite().into()))
        .method("isNaN", 1, |vm, args| Ok(vm.to_number(args.get(0))?.is_nan().into()))
        .method("parseFloat", 1, |vm, args| {
            let string = charged_string(vm, args.get(0))?;
            Ok(number_prefix::decimal(&first_word(vm, string)).into())
        })
        .method("parseInt", 2, |vm, args| {
            // Such a number is written without an exponent.
            let is_plain = |number: &f64| *number == 0.0 || (1e-6..1e21).contains(&number.abs());
            if let Some(number) =
                args.get(0).as_number().filter(|number| vm.config.fast_paths && args.len() == 1 && is_plain(number))
            {
                return Ok((number + 0.0).trunc().into());
            }
            let (string, radix) = (charged_string(vm, args.get(0))?, vm.to_int32(args.get(1))?);
            Ok(number_prefix::integer(&first_word(vm, string), radix).into())
        })
        .method("decodeURI", 1, |vm, args| decode(vm, args, |units| uri::decode(units, uri::RESERVED)))
        .method("decodeURIComponent", 1, |vm, args| decode(vm, args, |units| uri::decode(units, "")))
        .method("encodeURI", 1, |vm, args| encode(vm, args, |units| uri::encode(units, uri::RESERVED)))
        .method("encodeURIComponent", 1, |vm, args| encode(vm, args, |units| uri::encode(units, "")))
        .method("escape", 1, |vm, args| encode(vm, args, |units| Some(uri::escape(units))))
        .method("unescape", 1, |vm, args| decode(vm, args, |units| Some(uri::unescape(units))));
}

/// The printable ASCII that follows any leading white space.
fn first_word(vm: &Vm, string: Str) -> String {
    let units = string.chars(vm).iter().skip_while(|&unit| is_white_space(unit));
    units.map_while(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_graphic)).map(char::from).collect()
}

fn convert<T>(vm: &mut Vm, args: Args, conversion: fn(&[u16]) -> Option<T>) -> JsResult<T> {
    let units = charged_string(vm, args.get(0))?.chars(vm).to_vec();
    conversion(&units).ok_or_else(|| vm.throw(vm.new_error(ErrorKind::Uri, "URI malformed").into()))
}

fn encode(vm: &mut Vm, args: Args, conversion: fn(&[u16]) -> Option<String>) -> JsResult {
    let encoded = convert(vm, args, conversion)?;
    text(vm, &encoded)
}

fn decode(vm: &mut Vm, args: Args, conversion: fn(&[u16]) -> Option<Vec<u16>>) -> JsResult {
    let decoded = convert(vm, args, conversion)?;
    Ok(vm.string_from_chars(Chars::Utf16(&decoded)).into())
}
