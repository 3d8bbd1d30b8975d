//! Links the `t8` shell at a fixed address: relocating its Unicode and instruction tables is a third of its start-up.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-link-arg-bin=t8=-no-pie");
    }
}
