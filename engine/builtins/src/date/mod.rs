//! Date (§21.4).

mod calendar;
mod format;
mod parse;

use std::rc::Rc;

use jiff::tz::TimeZone;
use t8_runtime::{Args, Field, Hint, JsResult, Payload, Value, Vm, WellKnown};

use crate::define::Builtin;
use crate::operations::{charged_string, choose, create_instance, incompatible, require_slots, text};
use calendar::{DAY, HOUR, MILLISECOND, MINUTE, MONTH, MS_PER_MINUTE, SECOND, WEEKDAY, YEAR};

/// `[[DateValue]]`.
pub struct Date(Field<f64>);

impl Payload for Date {}

const LOCAL: bool = true;
const UTC: bool = false;

pub fn install(vm: &Vm) {
    Builtin::constructor(vm, "Date", 7, construct, WellKnown::DatePrototype)
        .method("now", 0, |vm, _| Ok(vm.now_ms().into()))
        .method("parse", 1, |vm, args| parse_value(vm, args.get(0)).map(Value::from))
        .method("UTC", 7, |vm, args| Ok(calendar::clip(time_from_fields(vm, args)?).into()));
    let prototype = Builtin::prototype(vm, WellKnown::DatePrototype)
        .method("getDay", 0, get::<WEEKDAY, LOCAL>)
        .method("getUTCDay", 0, get::<WEEKDAY, UTC>)
        .method("getTime", 0, value_of)
        .method("getTimezoneOffset", 0, |vm, args| {
            let time = this_date(vm, args)?.get();
            Ok(((time - shown::<LOCAL>(vm, time)) / MS_PER_MINUTE as f64).into())
        })
        .method("getYear", 0, |vm, args| {
            get::<YEAR, LOCAL>(vm, args).and_then(|year| Ok((vm.to_number(year)? - 1900.0).into()))
        })
        .method("setTime", 1, |vm, args| Ok(store(this_date(vm, args)?, vm.to_number(args.get(0))?)))
        .method("setYear", 1, |vm, args| {
            set_fields::<LOCAL>(vm, args, YEAR, &|vm| Ok(vec![calendar::full_year(vm.to_number(args.get(0))?)]))
        })
        .method("toDateString", 0, |vm, args| print(vm, args, format::date))
        .method("toISOString", 0, to_iso_string)
        .method("toJSON", 1, to_json)
        .method("toLocaleDateString", 0, |vm, args| print(vm, args, format::locale_date))
        .method("toLocaleString", 0, |vm, args| print(vm, args, format::locale_date_and_time))
        .method("toLocaleTimeString", 0, |vm, args| print(vm, args, format::locale_time))
        .method("toString", 0, |vm, args| print(vm, args, format::date_and_time))
        .method("toTimeString", 0, |vm, args| print(vm, args, format::time))
        .method("toUTCString", 0, |vm, args| print(vm, args, format::utc))
        .alias("toGMTString", "toUTCString")
        .method("valueOf", 0, value_of)
        .primitive_conversion(to_primitive);
    define_field::<YEAR>(prototype, "FullYear");
    define_field::<MONTH>(prototype, "Month");
    define_field::<DAY>(prototype, "Date");
    define_field::<HOUR>(prototype, "Hours");
    define_field::<MINUTE>(prototype, "Minutes");
    define_field::<SECOND>(prototype, "Seconds");
    define_field::<MILLISECOND>(prototype, "Milliseconds");
}

fn define_field<const FIELD: usize>(prototype: Builtin, name: &str) {
    let length = settable_from(FIELD) as u32;
    prototype
        .method(&*["get", name].concat(), 0, get::<FIELD, LOCAL>)
        .method(&*["getUTC", name].concat(), 0, get::<FIELD, UTC>)
        .method(&*["set", name].concat(), length, set::<FIELD, LOCAL>)
        .method(&*["setUTC", name].concat(), length, set::<FIELD, UTC>);
}

/// A setter also takes the smaller fields of the date, or of the time.
fn settable_from(field: usize) -> usize {
    if field <= DAY { DAY + 1 - field } else { MILLISECOND + 1 - field }
}

/// The host's time zone, or UTC in a deterministic run.
fn zone(vm: &Vm) -> TimeZone {
    struct HostZone(TimeZone);

    impl Default for HostZone {
        fn default() -> Self {
            Self(TimeZone::try_system().unwrap_or(TimeZone::UTC))
        }
    }

    if vm.config.deterministic { TimeZone::UTC } else { Rc::as_ref(&vm.state::<HostZone>()).0.clone() }
}

fn shown<const IS_LOCAL: bool>(vm: &Vm, time: f64) -> f64 {
    if IS_LOCAL { calendar::to_local(time, &zone(vm)) } else { time }
}

fn this_date<'a>(vm: &Vm, args: Args) -> JsResult<&'a Field<f64>> {
    require_slots::<Date>(vm, args.this(), "a Date").map(|date| &date.0)
}

fn store(date: &Field<f64>, time: f64) -> Value {
    date.set(calendar::clip(time));
    date.get().into()
}

fn value_of(vm: &mut Vm, args: Args) -> JsResult {
    Ok(this_date(vm, args)?.get().into())
}

/// §21.4.2.1 Date.
fn construct(vm: &mut Vm, args: Args) -> JsResult {
    let time = match *args.values() {
        _ if args.new_target().is_undefined() => {
            let now = vm.now_ms();
            return text(vm, &format::date_and_time(now, &zone(vm)));
        }
        [] => vm.now_ms(),
        [value] => match value.data::<Date>() {
            Some(date) => date.0.get(),
            None => match vm.to_primitive(value, Hint::Default)? {
                string if string.is_string() => parse_value(vm, string)?,
                other => vm.to_number(other)?,
            },
        },
        _ => calendar::from_local(time_from_fields(vm, args)?, &zone(vm)),
    };
    create_instance(vm, args, WellKnown::DatePrototype, Date(calendar::clip(time).into())).map(Value::from)
}

fn parse_value(vm: &mut Vm, value: Value) -> JsResult<f64> {
    Ok(parse::parse(&charged_string(vm, value)?.to_rust_string(vm), &zone(vm)))
}

fn time_from_fields(vm: &mut Vm, args: Args) -> JsResult<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, &value) in fields.iter_mut().zip(args.values()) {
        *field = vm.to_number(value)?;
    }
    fields[YEAR] = calendar::full_year(fields[YEAR]);
    Ok(calendar::join(fields))
}

/// §21.4.4.2 to §21.4.4.19.
fn get<const FIELD: usize, const IS_LOCAL: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let time = this_date(vm, args)?.get();
    Ok(if time.is_nan() { Value::NAN } else { calendar::split(shown::<IS_LOCAL>(vm, time))[FIELD].into() })
}

/// §21.4.4.20 to §21.4.4.34.
fn set<const FIELD: usize, const IS_LOCAL: bool>(vm: &mut Vm, args: Args) -> JsResult {
    let count = args.len().clamp(1, settable_from(FIELD));
    set_fields::<IS_LOCAL>(vm, args, FIELD, &|vm| (0..count).map(|index| vm.to_number(args.get(index))).collect())
}

/// Replaces the fields from `first` on with what `convert` makes of the arguments.
fn set_fields<const IS_LOCAL: bool>(
    vm: &mut Vm,
    args: Args,
    first: usize,
    convert: &dyn Fn(&mut Vm) -> JsResult<Vec<f64>>,
) -> JsResult {
    let date = this_date(vm, args)?;
    let (time, values) = (date.get(), convert(vm)?);
    let old = match time.is_nan() {
        false => calendar::split(shown::<IS_LOCAL>(vm, time)),
        true if first == YEAR => calendar::split(0.0),
        true => return Ok(Value::NAN),
    };
    let mut fields = std::array::from_fn(|field| old[field] as f64);
    fields[first..first + values.len()].copy_from_slice(&values);
    let time = calendar::join(fields);
    Ok(store(date, if IS_LOCAL { calendar::from_local(time, &zone(vm)) } else { time }))
}

fn print(vm: &mut Vm, args: Args, format: fn(f64, &TimeZone) -> String) -> JsResult {
    let time = this_date(vm, args)?.get();
    if time.is_nan() { text(vm, "Invalid Date") } else { text(vm, &format(time, &zone(vm))) }
}

/// §21.4.4.36 Date.prototype.toISOString.
fn to_iso_string(vm: &mut Vm, args: Args) -> JsResult {
    let time = this_date(vm, args)?.get();
    if time.is_nan() { Err(vm.range_error("Invalid time value")) } else { text(vm, &format::iso(time)) }
}

/// §21.4.4.37 Date.prototype.toJSON.
fn to_json(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.to_object(args.this())?.into();
    if vm.to_primitive(object, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    vm.invoke(object, vm.key("toISOString"), &[])
}

/// §21.4.4.45 Date.prototype\[Symbol.toPrimitive\].
fn to_primitive(vm: &mut Vm, args: Args) -> JsResult {
    let object = vm.require_object(args.this())?;
    if args.get(0).is_undefined() {
        return Err(incompatible(vm, args.get(0), "a valid hint"));
    }
    let hint =
        choose(vm, args.get(0), &[("default", Hint::String), ("string", Hint::String), ("number", Hint::Number)])?;
    vm.ordinary_to_primitive(object, hint)
}
