//! Parses the command line and hands over to the command.

mod bisect;
mod check;
mod console;
mod explain;
mod file;
mod fuzz;
mod listings;
mod options;
mod outcome;
mod reduce;
mod replay;
mod report;
mod run;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use outcome::Exit;
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  tierdiff fuzz --time 60s                   fuzz the built-in engine, t8
  tierdiff fuzz --engine node --time 10m     fuzz the node on your PATH
  tierdiff check --engine node app.js        does the JIT change what app.js prints?
  tierdiff reduce --engine jsc bug.js        shrink it, blame it, write reports/ID/

Exit status: 0 consistent or done, 1 a new finding, 2 bad usage or input, 3 not compared.";

/// Finds JIT miscompilations by running JavaScript in every tier of an engine.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on stdout, and nothing else there
    #[arg(long, global = true)]
    json: bool,
    /// Workers [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Generate programs, compare the tiers on each, and write one finding for each cause
    Fuzz(fuzz::Fuzz),
    /// Compare the tiers on your own files. Each runs many times, with your rights
    Check(check::Check),
    /// Shrink a failing program or a cargo-fuzz artifact, blame it, and write the finding
    Reduce(reduce::Reduce),
    /// Run a finding again under its stored config. Exits 0, 1 or 125, as `git bisect run` expects
    Replay(replay::Replay),
    /// Write a page that shows a run of t8 at every stage, from source to machine code
    Explain(explain::Explain),
    /// Print a generated program, or write many
    Gen(fuzz::Gen),
    /// Write index.html and summary.md for a folder of findings
    Report(report::Report),
    /// Join the findings of shards or nights
    Merge(report::Merge),
    /// Find the first and the last release that is wrong
    Bisect(bisect::Bisect),
    /// Print a finding as an issue, or file it through gh
    File(file::File),
    /// Run one file in one mode, and print what it prints
    Run(run::RunFile),
    /// List the modes, and what each is in an engine
    Modes(options::EngineOptions),
    /// List t8's planted faults
    Faults,
    /// Print the script that completes this command in a shell
    #[command(
        after_help = "Example:\n  tierdiff completions bash > ~/.local/share/bash-completion/completions/tierdiff"
    )]
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let is_worker = std::env::args_os().nth(1).is_some_and(|word| word == tierdiff_oracle::engine::t8::WORKER_COMMAND);
    let result = if is_worker { tierdiff_worker::serve().map(|()| Exit::Done) } else { dispatch(Cli::parse()) };
    let exit = result.unwrap_or_else(|error| {
        console::error(&error);
        Exit::Unusable
    });
    ExitCode::from(exit as u8)
}

fn dispatch(Cli { command, json, jobs }: Cli) -> Result<Exit> {
    rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(STACK_BYTES).build_global()?;
    // The first signal winds up. Workers die with this process, so the second can simply leave.
    ctrlc::set_handler(|| {
        if tierdiff_oracle::interrupt::requested() {
            std::process::exit(130);
        }
        tierdiff_oracle::interrupt::request();
    })?;
    // What reads a user's file runs on a thread of the pool, whose stack is deep enough to parse whatever an engine can.
    match command {
        Command::Fuzz(fuzz) => fuzz.run(json),
        Command::Check(check) => rayon::scope(|_| check.run(json)),
        Command::Reduce(reduce) => rayon::scope(|_| reduce.run(json)),
        Command::Replay(replay) => rayon::scope(|_| replay.run(json)),
        Command::Explain(explain) => rayon::scope(|_| explain.run(json)),
        Command::Gen(generate) => generate.run(json),
        Command::Report(report) => report.run(json),
        Command::Merge(merge) => merge.run(json),
        Command::Bisect(bisect) => rayon::scope(|_| bisect.run(json)),
        Command::File(file) => file.run(json),
        Command::Run(run) => rayon::scope(|_| run.run(json)),
        Command::Modes(engine) => listings::modes(&engine, json),
        Command::Faults => listings::faults(json),
        Command::Completions { shell } => listings::completions(shell, &mut Cli::command()),
    }
}

/// Only what a deeply nested file needs of this is ever touched.
const STACK_BYTES: usize = 256 << 20;
