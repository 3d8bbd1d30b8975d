//! Links the `t8` shell so that it starts soon and stays small. docs/t8-speed.md says what each step saves.

use std::env::var;

const LAYOUT: &str = "src/bin/t8/layout.ld";

fn main() {
    println!("cargo::rerun-if-changed={LAYOUT}");
    if !var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        return;
    }
    let link = |argument: &str| println!("cargo::rustc-link-arg-bin=t8={argument}");
    // At a fixed address, the Unicode and instruction tables need no relocation.
    link("-no-pie");
    // A linker of the user's own choice, such as mold or gold, may not read the rest.
    if var("RUSTC_LINKER").is_err() && var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default().is_empty() {
        link("-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state");
        link(&format!("-T{}/{LAYOUT}", env!("CARGO_MANIFEST_DIR")));
    }
}
