//! The `tierdiff` program, run as its users run it.
// These need t8's compilers, to have something to find.
#![cfg(all(feature = "faults", target_arch = "x86_64", target_os = "linux"))]

mod bad_input;
mod browser;
mod campaign;
mod contract;
mod engines;
mod filing;
mod findings;
mod nightly;
mod nothing_lost;
mod own_process;
mod pages;
mod reduce;
mod support;
