//! ClusterFuzz tells crashes apart by their top three frames, so each cause aborts through three of its own.

use std::hint::black_box;

/// How many frames spell the cause's hash.
const DEPTH: u32 = 3;

macro_rules! frames {
    ($($name:ident)*) => {
        const FRAMES: &[fn(u64, u32)] = &[$($name),*];
        $(
            #[inline(never)]
            fn $name(hash: u64, left: u32) {
                descend(hash, left);
                // Keeps this frame on the stack, and this function apart from its twins.
                black_box(stringify!($name));
            }
        )*
    };
}

frames!(
    cause_a cause_b cause_c cause_d cause_e cause_f cause_g cause_h cause_i cause_j cause_k cause_l cause_m
    cause_n cause_o cause_p cause_q cause_r cause_s cause_t cause_u cause_v cause_w cause_x cause_y cause_z
);

#[inline(always)]
fn descend(hash: u64, left: u32) {
    let count = FRAMES.len() as u64;
    match left {
        0 => std::process::abort(),
        _ => black_box(FRAMES[(hash % count) as usize])(hash / count, left - 1),
    }
}

pub fn abort_for(cause: &str) {
    descend(xxhash_rust::xxh3::xxh3_64(cause.as_bytes()), DEPTH);
}
