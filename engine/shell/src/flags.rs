//! The command line.

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};
use std::ffi::OsString;
use std::path::PathBuf;
use t8::{Config, DeoptStress, Fault, Mode, Trace};

/// Runs scripts in order in one realm, or a REPL if there are none.
#[derive(Parser)]
#[command(
    name = "t8",
    version,
    after_help = "Examples:
  t8 a.js b.js -e 'print(1)'
  t8 --mode maglev-eager --print-maglev-graph a.js
  t8 --allow-natives-syntax --trace-opt --trace-deopt repro.js"
)]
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
    /// Leave out Sparkplug
    #[arg(long)]
    no_sparkplug: bool,
    /// Leave out Maglev
    #[arg(long)]
    no_maglev: bool,
    /// Leave out Turbofan
    #[arg(long, alias = "no-opt")]
    no_turbofan: bool,
    /// Compile every function with Turbofan before its first call
    #[arg(long, alias = "always-opt")]
    always_turbofan: bool,
    /// Never enter compiled code from a running loop
    #[arg(long)]
    no_use_osr: bool,
    /// Compile on the main thread only
    #[arg(long, aliases = ["predictable", "single-threaded"])]
    no_concurrent_recompilation: bool,
    /// Flags of V8's that ask for what t8 does anyway
    #[arg(long = "turbofan", hide = true, action = ArgAction::Count,
        aliases = ["opt", "maglev", "sparkplug", "no-always-turbofan", "no-always-opt", "no-lazy-feedback-allocation"])]
    _defaults: u8,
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

/// V8 takes `--expose_gc` for `--expose-gc`.
fn with_dashes(argument: OsString) -> OsString {
    let Some(flag) = argument.to_str().filter(|text| text.starts_with("--") && !text.contains([' ', '.', '(', ';']))
    else {
        return argument;
    };
    let (name, value) = flag.split_at(flag.find('=').unwrap_or(flag.len()));
    (name.replace('_', "-") + value).into()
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
        let matches = Flags::command().args_override_self(true).get_matches_from(std::env::args_os().map(with_dashes));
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
        if self.always_turbofan {
            thresholds.turbofan = Some(0);
        }
        let highest = if self.jitless { 0 } else { self.max_opt.unwrap_or(3) };
        let tiers =
            [&mut thresholds.sparkplug, &mut thresholds.maglev, &mut thresholds.turboprop, &mut thresholds.turbofan];
        let levels = [(1, self.no_sparkplug), (2, self.no_maglev), (3, self.no_turbofan), (3, self.no_turbofan)];
        for (threshold, (level, is_off)) in tiers.into_iter().zip(levels) {
            *threshold = threshold.filter(|_| level <= highest && !is_off);
        }
        config.osr &= !self.no_use_osr;
        config.background &= !self.no_concurrent_recompilation;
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
