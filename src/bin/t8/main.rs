//! The t8 JavaScript shell.

fn main() -> std::process::ExitCode {
    t8_shell::main()
}
