//! Tells libFuzzer what t8's compilers did, which the coverage of their own code does not show.

use std::sync::atomic::{AtomicU8, Ordering};

const SLOTS: usize = 1 << 14;

// SAFETY: libFuzzer treats this section as an array of byte counters, which it reads and clears between runs.
#[allow(unsafe_code)]
#[cfg_attr(target_os = "linux", unsafe(link_section = "__libfuzzer_extra_counters"))]
#[used]
static COUNTERS: [AtomicU8; SLOTS] = [const { AtomicU8::new(0) }; SLOTS];

pub fn record(features: &[u32]) {
    features.iter().for_each(|&feature| COUNTERS[feature as usize % SLOTS].store(1, Ordering::Relaxed));
}
