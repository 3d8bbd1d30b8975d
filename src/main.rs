//! The `tierdiff` command line.

mod cli;
mod explain;

fn main() -> std::process::ExitCode {
    cli::main()
}
