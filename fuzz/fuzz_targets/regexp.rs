//! Three lines: a pattern, its flags and a subject. `regexp.js` has the laws.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    tierdiff_fuzz::check_laws(include_str!("regexp.js"), text);
});
