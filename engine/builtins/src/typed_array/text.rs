//! Uint8Array to and from base64 and hexadecimal (§23.3).

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE, URL_SAFE_NO_PAD};
use t8_runtime::{Args, JsResult, TypedKind, Value, Vm};

use super::codec::{Decoded, LastChunk, decode_base64, decode_hex};
use super::{View, create_plain};
use crate::define::Builtin;
use crate::operations::{charged_string, choose, incompatible, option, record, text};

pub fn install([constructor, prototype]: [Builtin; 2]) {
    constructor.method("fromBase64", 1, |vm, args| from(vm, args, Encoding::base64)).method(
        "fromHex",
        1,
        |vm, args| from(vm, args, |_, _| Ok(Encoding::Hex)),
    );
    prototype
        .method("setFromBase64", 1, |vm, args| set_from(vm, args, Encoding::base64))
        .method("setFromHex", 1, |vm, args| set_from(vm, args, |_, _| Ok(Encoding::Hex)))
        .method("toBase64", 0, to_base64)
        .method("toHex", 0, |vm, args| {
            let nibbles = contents(vm, this_bytes(vm, args)?)?.into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
            text(vm, &nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect::<String>())
        });
}

enum Encoding {
    Base64 { url_safe: bool, last_chunk: LastChunk },
    Hex,
}

type ReadOptions = fn(&mut Vm, Value) -> JsResult<Encoding>;

impl Encoding {
    fn base64(vm: &mut Vm, options: Value) -> JsResult<Self> {
        let (url_safe, handling) = (is_url_safe(vm, options)?, option(vm, options, "lastChunkHandling")?);
        let choices = [
            ("loose", LastChunk::Loose),
            ("strict", LastChunk::Strict),
            ("stop-before-partial", LastChunk::StopBeforePartial),
        ];
        Ok(Self::Base64 { url_safe, last_chunk: choose(vm, handling, &choices)? })
    }

    fn decode(self, text: &[u16], max_length: usize) -> Decoded {
        match self {
            Self::Base64 { url_safe, last_chunk } => decode_base64(text, url_safe, last_chunk, max_length),
            Self::Hex => decode_hex(text, max_length),
        }
    }
}

fn is_url_safe(vm: &mut Vm, options: Value) -> JsResult<bool> {
    option(vm, options, "alphabet").and_then(|alphabet| choose(vm, alphabet, &[("base64", false), ("base64url", true)]))
}

fn this_bytes(vm: &Vm, args: Args) -> JsResult<View> {
    View::of(args.this())
        .filter(|view| view.kind() == TypedKind::Uint8)
        .ok_or_else(|| incompatible(vm, args.this(), "a Uint8Array"))
}

fn contents(vm: &mut Vm, view: View) -> JsResult<Vec<u8>> {
    vm.charge(vm.check_string_length(view.in_bounds(vm)?.len())? as u64).map(|()| view.bytes().to_vec())
}

fn input(vm: &mut Vm, args: Args) -> JsResult<Vec<u16>> {
    args.get(0).as_string().ok_or_else(|| incompatible(vm, args.get(0), "a string"))?;
    Ok(charged_string(vm, args.get(0))?.chars(vm).to_vec())
}

fn require_well_formed(vm: &Vm, decoded: &Decoded) -> JsResult<()> {
    if decoded.is_malformed {
        Err(vm.syntax_error(format!("The encoded text is malformed after position {}", decoded.read)))
    } else {
        Ok(())
    }
}

fn from(vm: &mut Vm, args: Args, read_options: ReadOptions) -> JsResult {
    let input = input(vm, args)?;
    let decoded = read_options(vm, args.get(1))?.decode(&input, usize::MAX);
    require_well_formed(vm, &decoded)?;
    let view = create_plain(vm, TypedKind::Uint8, decoded.bytes.len() as u64)?;
    view.bytes().write(&decoded.bytes);
    Ok(view.object.into())
}

fn set_from(vm: &mut Vm, args: Args, read_options: ReadOptions) -> JsResult {
    let (view, input) = (this_bytes(vm, args)?, input(vm, args)?);
    let decoded = read_options(vm, args.get(1))?.decode(&input, view.in_bounds(vm)?.len());
    view.bytes().write(&decoded.bytes);
    require_well_formed(vm, &decoded)?;
    Ok(record(vm, &[("read", decoded.read.into()), ("written", decoded.bytes.len().into())]))
}

fn to_base64(vm: &mut Vm, args: Args) -> JsResult {
    let view = this_bytes(vm, args)?;
    let engine = match (is_url_safe(vm, args.get(0))?, option(vm, args.get(0), "omitPadding")?.to_boolean()) {
        (false, false) => &STANDARD,
        (false, true) => &STANDARD_NO_PAD,
        (true, false) => &URL_SAFE,
        (true, true) => &URL_SAFE_NO_PAD,
    };
    let encoded = engine.encode(contents(vm, view)?);
    text(vm, &encoded)
}
