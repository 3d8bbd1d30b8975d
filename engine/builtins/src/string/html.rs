//! The methods of String.prototype that wrap it in a tag (§B.2.2).

use t8_runtime::{Args, JsResult, StringBuilder, Vm};

use super::{finish, this_string};
use crate::define::Builtin;

pub fn install(prototype: Builtin) {
    prototype
        .method("anchor", 1, |vm, args| element(vm, args, "a", Some("name")))
        .method("big", 0, |vm, args| element(vm, args, "big", None))
        .method("blink", 0, |vm, args| element(vm, args, "blink", None))
        .method("bold", 0, |vm, args| element(vm, args, "b", None))
        .method("fixed", 0, |vm, args| element(vm, args, "tt", None))
        .method("fontcolor", 1, |vm, args| element(vm, args, "font", Some("color")))
        .method("fontsize", 1, |vm, args| element(vm, args, "font", Some("size")))
        .method("italics", 0, |vm, args| element(vm, args, "i", None))
        .method("link", 1, |vm, args| element(vm, args, "a", Some("href")))
        .method("small", 0, |vm, args| element(vm, args, "small", None))
        .method("strike", 0, |vm, args| element(vm, args, "strike", None))
        .method("sub", 0, |vm, args| element(vm, args, "sub", None))
        .method("sup", 0, |vm, args| element(vm, args, "sup", None));
}

/// §B.2.2.2.1 CreateHTML.
fn element(vm: &mut Vm, args: Args, tag: &str, attribute: Option<&str>) -> JsResult {
    let (content, mut html) = (this_string(vm, args)?, StringBuilder::default());
    html.push_str(&format!("<{tag}"));
    if let Some(attribute) = attribute {
        html.push_str(&format!(" {attribute}=\""));
        for unit in vm.to_string(args.get(0))?.chars(vm).iter() {
            if unit == u16::from(b'"') { html.push_str("&quot;") } else { html.push_unit(unit) }
        }
        html.push_str("\"");
    }
    html.push_str(">");
    html.push(vm, content);
    html.push_str(&format!("</{tag}>"));
    finish(vm, html)
}
