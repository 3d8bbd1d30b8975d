//! Any text as a date. `date.js` has the laws.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tierdiff_fuzz::check_laws(include_str!("date.js"), text);
});
