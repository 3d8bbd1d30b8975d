//! Any text: the parser does not panic, and parsing lazily agrees with parsing eagerly.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Err(difference) = t8::with_engine_stack(|| t8_bytecode_generator::lazy_agrees_with_eager(text)) {
        panic!("{difference}");
    }
});
