//! Setting Cranelift up and running it.

use crate::translate::translate;
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, control::ControlPlane};
use std::cell::RefCell;
use std::sync::LazyLock;
use t8_ir::Site;
use t8_lowering::{Emitted, ExitId, Program};

/// Cranelift's own optimiser stays off: the passes have done that work, under names that blame can bisect.
fn target(allocator: &str) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let mut target = isa::lookup_by_name("x86_64-unknown-linux-gnu").expect("Cranelift is built for x86-64");
    for (name, value) in [
        ("opt_level", "none"),
        ("enable_verifier", "false"),
        ("unwind_info", "false"),
        ("regalloc_algorithm", allocator),
    ] {
        flags.set(name, value).expect("Cranelift has this setting");
    }
    macro_rules! enable_if_present {
        ($($feature:tt $setting:literal,)*) => {$(
            #[cfg(target_arch = "x86_64")]
            if std::is_x86_feature_detected!($feature) {
                target.enable($setting).expect("Cranelift has this setting");
            }
        )*};
    }
    target.set("has_sse3", "false").expect("Cranelift has this setting");
    enable_if_present! {
        "sse3" "has_sse3", "ssse3" "has_ssse3", "sse4.1" "has_sse41", "sse4.2" "has_sse42", "avx" "has_avx",
        "bmi1" "has_bmi1", "bmi2" "has_bmi2", "lzcnt" "has_lzcnt",
    }
    target.finish(settings::Flags::new(flags)).expect("the settings agree")
}

/// With `is_hasty`, registers are allocated in a single pass: the code is slower, but is made several times as fast.
pub fn emit(program: &Program, is_hasty: bool) -> Emitted {
    static TARGETS: [LazyLock<OwnedTargetIsa>; 2] =
        [LazyLock::new(|| target("backtracking")), LazyLock::new(|| target("single_pass"))];
    thread_local!(static CONTEXT: RefCell<Context> = RefCell::new(Context::new()));
    CONTEXT.with_borrow_mut(|context| {
        context.clear();
        translate(program, &mut context.func);
        let target = &**TARGETS[usize::from(is_hasty)];
        let code = match context.compile(target, &mut ControlPlane::default()) {
            Ok(code) => code,
            Err(error) => panic!("Cranelift cannot compile the program: {:?}", error.inner),
        };
        assert!(code.buffer.relocs().is_empty(), "the code must not depend on its address");
        let ranges = code.buffer.get_srclocs_sorted().iter().filter(|range| !range.loc.is_default());
        let mut sites: Vec<_> = ranges.map(|range| (range.start, Site(range.loc.bits()))).collect();
        sites.dedup_by_key(|&mut (_, site)| site);
        let exits = (0..program.exits.len() as u32).map(ExitId);
        let exit_words = exits.map(|exit| (exit, (0..program.exit_vars(exit).len() as u16).collect())).collect();
        Emitted { bytes: code.code_buffer().to_vec(), entry: 0, exit_words, sites }
    })
}
