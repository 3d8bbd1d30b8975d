//! Runs JavaScript in every tier of an engine, and reduces, blames and reports differences.
//!
//! Text goes in and a verdict comes out: [`engine::Spec::open`] gives an [`engine::Engine`], [`compare::compare`]
//! gives a [`compare::Verdict`], and [`triage::Triage`] turns differences into findings in a [`store::Store`].
//! Nothing here knows how programs are generated, or which faults are planted.
//!
//! # Checking a program
//!
//! Any installed shell will do. For t8 with nothing installed, see `tierdiff_worker::InProcess`.
//!
//! ```no_run
//! use tierdiff_oracle::{Mode, check::Check, engine::Spec};
//!
//! let node = Spec::named("node").open(Mode::ALL, "tierdiff".as_ref())?;
//! Check::default().assert_consistent(&*node, "let sum = 0; for (let i = 0; i < 1e5; i++) sum += i; console.log(sum);");
//! # anyhow::Ok(())
//! ```
//!
//! # Adding an engine
//!
//! One that has a command line needs only a TOML file. Any other implements [`engine::Engine`], and gets comparison,
//! reduction, blame and reports from that. This one prints the sum of the numbers in a program, and its compiler has
//! an optimisation that wraps around:
//!
//! ```
//! use tierdiff_oracle::engine::{CommandLine, Engine, Identity, Info, Suite, Word};
//! use tierdiff_oracle::run::{Proof, Run, Setup, Way};
//! use tierdiff_oracle::{Mode, blame::blame, check::Check, compare::Verdict, program::Program};
//!
//! struct Adder(Info);
//!
//! impl Engine for Adder {
//!     fn info(&self) -> &Info {
//!         &self.0
//!     }
//!
//!     fn run(&self, program: &Program, setup: &Setup, _: Way) -> anyhow::Result<Run> {
//!         let sum: u32 = program.source.split('+').filter_map(|term| term.trim().parse::<u32>().ok()).sum();
//!         let narrows = setup.mode == Mode::Turbofan && setup.off.is_empty();
//!         let mut run = Run { proof: Proof { ran: Some(1), ..Proof::default() }, ..Run::default() };
//!         run.seen.output = format!("{}\n", if narrows { sum % 256 } else { sum });
//!         Ok(run)
//!     }
//!
//!     fn switches(&self, _: Mode) -> Vec<String> {
//!         vec!["--no-narrowing".to_owned()]
//!     }
//!
//!     fn command(&self, _: &Program, setup: &Setup) -> CommandLine {
//!         CommandLine(vec![Word::Text("adder".to_owned()), Word::Text(format!("--{}", setup.mode)), Word::Program])
//!     }
//! }
//!
//! let identity = Identity { name: "adder".to_owned(), version: "1".to_owned() };
//! let adder = Adder(Info::new(identity, Suite::Corpus, &[Mode::Interpreter, Mode::Turbofan]));
//! Check::default().assert_consistent(&adder, "1 + 2");
//! let Verdict::Different(found) = Check::default().run(&adder, &Program::file("200 + 100"))?.verdict else { panic!() };
//! assert_eq!(blame(&adder, &found)?.pass.as_deref(), Some("narrowing"));
//! # anyhow::Ok(())
//! ```

pub mod activity;
pub mod blame;
pub mod check;
pub mod compare;
mod doubt;
pub mod engine;
pub mod finding;
pub mod interrupt;
pub mod known;
pub mod outline;
pub mod program;
mod reduce;
pub mod render;
pub mod run;
pub mod store;
pub mod summary;
pub mod syntax;
pub mod triage;
mod workup;

pub use t8_config::{Fault, Mode, Rule};
