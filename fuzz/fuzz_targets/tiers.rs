//! Bytes become a program and a config, and every tier of t8 must agree on the result.
//! `TIERDIFF_PLANT=a,b` plants faults.
#![no_main]

use tierdiff_fuzz::Input;

libfuzzer_sys::fuzz_target!(init: tierdiff_fuzz::choose_schedule(), |input: Input| tierdiff_fuzz::compare_tiers(&input));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    tierdiff_fuzz::mutate(data, size, most, seed)
});
