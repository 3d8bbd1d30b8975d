//! The read-eval-print loop, with history and input of several lines.

use crate::{BAD_FILE, Flags, print_stages, report, throw_unhandled_rejection};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::rc::Rc;
use t8::runtime::{JsResult, Kind, Value, Vm};
use t8::{Source, host};
use t8_syntax::{Arena, Goal, Options, ParseCache};

const HISTORY_FILE: &str = ".t8_history";
/// How many levels of an object, and how many properties at each, are shown.
const MAX_DEPTH: usize = 2;
const MAX_PROPERTIES: usize = 50;

/// Whether more lines could make `text` a program.
fn is_unfinished(vm: &Vm, text: &str) -> bool {
    let options = Options { lazy: true, natives: vm.config.natives };
    let error =
        t8_syntax::parse_program(&Arena::new(), text.as_bytes(), &mut ParseCache::default(), Goal::Script, options)
            .err();
    error.is_some_and(|error| error.position as usize >= text.len() || error.message.starts_with("Unterminated"))
}

/// A value as the REPL shows it. This runs no JavaScript.
fn inspect(vm: &Vm, value: Value, depth: usize) -> String {
    let plain =
        value.as_object().filter(|object| matches!(object.kind(), Kind::Object | Kind::Array) && depth < MAX_DEPTH);
    let Some(object) = plain.filter(|object| object.kind() == Kind::Array || object.data::<()>().is_some()) else {
        return match value.as_string() {
            Some(string) => format!("{:?}", string.to_rust_string(vm)),
            None if value.is_bigint() => format!("{}n", vm.describe(value)),
            None if value.as_number().is_some_and(|number| number == 0.0 && number.is_sign_negative()) => {
                "-0".to_owned()
            }
            None => vm.describe(value),
        };
    };
    let is_array = object.kind() == Kind::Array;
    let properties =
        vm.ordinary_own_keys(object).iter().filter_map(|key| Some((key, vm.stored_property(object, key)?)));
    let mut items = Vec::new();
    for (key, property) in properties.filter(|(_, property)| property.is_enumerable()) {
        if items.len() == MAX_PROPERTIES {
            items.push("…".to_owned());
            break;
        }
        let shown =
            if property.is_accessor() { "[accessor]".to_owned() } else { inspect(vm, property.value, depth + 1) };
        let is_next_element = is_array && key.as_index() == Some(items.len() as u32);
        items.push(if is_next_element { shown } else { format!("{}: {shown}", key.describe(vm)) });
    }
    if is_array { format!("[{}]", items.join(", ")) } else { format!("{{{}}}", items.join(", ")) }
}

fn evaluate(vm: &mut Vm, flags: &Flags, text: &str) -> JsResult<()> {
    let source = Rc::new(Source::new("<repl>", text.as_bytes()));
    print_stages(vm, flags, &source, false)?;
    let value = vm.evaluate_script(&source)?;
    vm.write_output(&(inspect(vm, value, 0) + "\n"))?;
    host::run_event_loop(vm)?;
    throw_unhandled_rejection(vm, flags)
}

/// Gives the exit status.
pub(crate) fn run(vm: &mut Vm, flags: &Flags) -> u8 {
    read_and_evaluate(vm, flags).unwrap_or_else(|error| {
        eprintln!("t8: cannot read the input: {error}");
        BAD_FILE
    })
}

fn read_and_evaluate(vm: &mut Vm, flags: &Flags) -> rustyline::Result<u8> {
    let mut editor = DefaultEditor::new()?;
    let history = std::env::home_dir().filter(|_| std::io::stdin().is_terminal()).map(|home| home.join(HISTORY_FILE));
    // The REPL works as well without a history that it can read or write.
    _ = history.as_ref().map(|path| editor.load_history(path));
    let mut text = String::new();
    loop {
        let is_last = match editor.readline(if text.is_empty() { "t8> " } else { "... " }) {
            Ok(line) => {
                text.extend([&line, "\n"]);
                false
            }
            Err(ReadlineError::Interrupted) => {
                text.clear();
                continue;
            }
            Err(ReadlineError::Eof) => true,
            Err(error) => return Err(error),
        };
        if !is_last && is_unfinished(vm, &text) {
            continue;
        }
        let entry = std::mem::take(&mut text);
        if !entry.trim().is_empty() {
            editor.add_history_entry(entry.trim_end())?;
            _ = history.as_ref().map(|path| editor.append_history(path));
            let result = evaluate(vm, flags, &entry);
            if let ControlFlow::Break(status) = report(vm, result) {
                return Ok(status);
            }
        }
        if is_last {
            return Ok(0);
        }
    }
}
