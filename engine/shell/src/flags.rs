//! The command line.

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use std::path::PathBuf;
use t8::{Config, DeoptStress, Fault, Mode, Trace};

/// Runs scripts in order in one realm, or a REPL if there are none.
#[derive(Parser)]
#[command(name = "t8", version)]
pub(crate) struct Flags {
    /// A script, or a module if it ends in .mjs or follows --module
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run this code
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    code: Vec<String>,
    /// The next file is a module
    #[arg(long, action = ArgAction::Append, num_args = 0, default_missing_value = "true")]
    module: Vec<bool>,
    /// A mode from the table that `tierdiff modes` prints
    #[arg(long, value_name = "NAME", default_value = "tiered")]
    mode: Mode,
    /// Install $262
    #[arg(long)]
    pub test262: bool,
    /// Switch on a planted fault; may be repeated
    #[arg(long, value_name = "FAULT")]
    plant: Vec<Fault>,
    /// The highest tier: 0 Ignition, 1 Sparkplug, 2 Maglev, 3 Turbofan
    #[arg(long, value_name = "0..3", value_parser = clap::value_parser!(u8).range(0..=3))]
    max_opt: Option<u8>,
    /// Make no machine code
    #[arg(long)]
    jitless: bool,
    /// Compile every function with Sparkplug before its first call
    #[arg(long)]
    always_sparkplug: bool,
    /// Fail every Nth guard in optimised code
    #[arg(long, value_name = "N")]
    deopt_every_n_times: Option<u64>,
    /// Parse and compile every function at once
    #[arg(long)]
    no_lazy: bool,
    /// Accept %Name(arguments)
    #[arg(long)]
    allow_natives_syntax: bool,
    /// Install gc()
    #[arg(long)]
    pub expose_gc: bool,
    /// Collect garbage at every function entry and back edge
    #[arg(long)]
    gc_stress: bool,
    /// At the end, write what is still alive in the format that Chrome's DevTools opens
    #[arg(long, value_name = "FILE")]
    pub heap_snapshot: Option<PathBuf>,
    /// Print each script's syntax tree, with its variables resolved
    #[arg(long)]
    pub print_ast: bool,
    /// Print each script's scopes, and where each variable lives
    #[arg(long)]
    pub print_scopes: bool,
    /// Print each function's bytecode before its first call
    #[arg(long)]
    print_bytecode: bool,
    /// Print the graph of each optimised function
    #[arg(long)]
    print_maglev_graph: bool,
    /// Print machine code
    #[arg(long)]
    print_code: bool,
    /// Say when a function is compiled, and why
    #[arg(long)]
    trace_opt: bool,
    /// Say when optimised code is left, and why
    #[arg(long)]
    trace_deopt: bool,
    /// Write the graph after each pass to a file for Turbolizer
    #[arg(long)]
    trace_turbo: bool,
}

/// Something to run.
pub(crate) enum Input {
    Script(PathBuf),
    Module(PathBuf),
    Code(String),
}

impl Flags {
    /// The flags, and the inputs in the order in which they were given. Bad usage ends the process.
    pub fn from_command_line() -> (Flags, Vec<Input>) {
        let matches = Flags::command().get_matches();
        let flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let positions = |name| matches.indices_of(name).into_iter().flatten();
        let mut inputs: Vec<_> = positions("code").zip(flags.code.iter().cloned().map(Input::Code)).collect();
        let mut previous = 0;
        for (position, file) in positions("files").zip(flags.files.iter().cloned()) {
            let is_flagged = positions("module").any(|flag| (previous..position).contains(&flag));
            let is_module = is_flagged || file.extension().is_some_and(|extension| extension == "mjs");
            inputs.push((position, if is_module { Input::Module(file) } else { Input::Script(file) }));
            previous = position;
        }
        inputs.sort_by_key(|&(position, _)| position);
        (flags, inputs.into_iter().map(|(_, input)| input).collect())
    }

    pub fn config(&self) -> Config {
        let mut config = Config::new(self.mode);
        let thresholds = &mut config.thresholds;
        if self.always_sparkplug {
            thresholds.sparkplug = Some(0);
        }
        let highest = if self.jitless { 0 } else { self.max_opt.unwrap_or(3) };
        let tiers =
            [&mut thresholds.sparkplug, &mut thresholds.maglev, &mut thresholds.turboprop, &mut thresholds.turbofan];
        for (threshold, level) in tiers.into_iter().zip([1, 2, 3, 3]) {
            *threshold = threshold.filter(|_| level <= highest);
        }
        if let Some(period) = self.deopt_every_n_times {
            config.deopt_stress = if period == 0 { DeoptStress::Off } else { DeoptStress::Every(period) };
        }
        config.lazy &= !self.no_lazy;
        config.natives = self.allow_natives_syntax;
        config.gc_stress = self.gc_stress;
        config.faults.clone_from(&self.plant);
        config.trace = Trace {
            record: false,
            bytecode: self.print_bytecode,
            graph: self.print_maglev_graph,
            code: self.print_code,
            opt: self.trace_opt,
            deopt: self.trace_deopt,
            turbo: self.trace_turbo,
        };
        config
    }
}
