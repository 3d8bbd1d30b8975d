//! ClusterFuzz tells crashes apart by their top three frames, so each cause aborts through three of its own.
//! It also groups crashes whose frames read alike, so their names have no common part, not even a module path.

use std::hint::black_box;

/// How many frames spell the cause's hash.
const DEPTH: u32 = 3;

macro_rules! frames {
    ($($name:ident)*) => {
        const FRAMES: &[fn(u64, u32)] = &[$($name),*];
        $(
            // SAFETY: no other symbol is named after an animal.
            #[allow(unsafe_code)]
            #[unsafe(no_mangle)]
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
    aardvark buffalo cheetah dolphin elephant flamingo gibbon hedgehog impala jellyfish kangaroo lemur mongoose
    narwhal ostrich penguin quokka raccoon squirrel tortoise urchin vulture wombat xerus yellowtail zebu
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
    // `tmin` takes a smaller input only if it prints the same token.
    eprintln!("DEDUP_TOKEN: {cause}");
    descend(xxhash_rust::xxh3::xxh3_64(cause.as_bytes()), DEPTH);
}
