//! Links the `t8` shell so that it starts soon and stays small. docs/t8-speed.md has the figures.

use std::env::var;
use std::path::Path;
use std::process::Command;

const LAYOUT: &str = "src/bin/t8/layout.ld";

/// Whether the linker is the LLD that rustup's toolchains bring. A distribution's toolchain uses GNU ld.
fn links_with_bundled_lld() -> bool {
    let is_default = var("RUSTC_LINKER").is_err() && var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().is_empty();
    let rustc = var("RUSTC").expect("cargo names the compiler");
    let output = Command::new(rustc).args(["--print", "target-libdir"]).output().expect("the compiler runs");
    is_default && Path::new(String::from_utf8_lossy(&output.stdout).trim()).join("../bin/gcc-ld/ld.lld").exists()
}

fn main() {
    println!("cargo::rerun-if-changed={LAYOUT}");
    if !var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        return;
    }
    let link = |argument: &str| println!("cargo::rustc-link-arg-bin=t8={argument}");
    // At a fixed address, the Unicode and instruction tables need no relocation.
    link("-no-pie");
    // GNU ld takes more than ten minutes over the layout's patterns, and mold and gold have no such scripts.
    if links_with_bundled_lld() {
        // The unwinder, which would otherwise be a library to load.
        link("-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state");
        link(&format!("-T{}/{LAYOUT}", env!("CARGO_MANIFEST_DIR")));
    }
}
