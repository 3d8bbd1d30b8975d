//! `print` and `console`, all of whose levels go to the one output.

use t8_runtime::{Args, Attributes, JsResult, Value, Vm};

fn print(vm: &mut Vm, args: Args) -> JsResult {
    let mut line = String::new();
    for (index, &value) in args.values().iter().enumerate() {
        let text = if value.is_symbol() { vm.describe(value) } else { vm.to_string(value)?.to_rust_string(vm) };
        line.extend([if index == 0 { "" } else { " " }, &text]);
    }
    line.push('\n');
    vm.write_output(&line).map(|()| Value::UNDEFINED)
}

pub(crate) fn install(vm: &mut Vm) {
    let (global, console) = (vm.realm().global, vm.new_plain_object());
    vm.define_method(global, "print", 1, print);
    for name in ["log", "info", "warn", "error", "debug"] {
        vm.define_method(console, name, 0, print);
    }
    vm.define_value(global, "console", console, Attributes::HIDDEN);
}
