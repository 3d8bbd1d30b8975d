//! The t8 JavaScript shell.

fn main() -> std::process::ExitCode {
    t8_shell::main()
}

/// `num-bigint` sizes its buffers with this. It is all that the shell wants of the system's maths library, which would
/// otherwise be loaded at every start.
// SAFETY: the name and signature are those of C's function, and so is the meaning.
#[allow(unsafe_code)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn log2(number: f64) -> f64 {
    libm::log2(number)
}
