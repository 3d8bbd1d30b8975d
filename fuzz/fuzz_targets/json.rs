//! `JSON.parse` accepts what serde_json does. `json.js` has the other laws.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(verdict) = tierdiff_fuzz::check_laws(include_str!("json.js"), text) {
        // Skipping a value checks only the grammar, so lone surrogates, huge numbers and deep nesting pass.
        assert_eq!(verdict != "invalid\n", serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok());
    }
});
