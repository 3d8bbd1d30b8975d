//! t8: a JavaScript engine with V8's tiers, and a switch that forces each.
//!
//! To embed it, use a [`Context`]. To run programs in a fresh realm each and compare what they did, use an [`Engine`]:
//!
//! ```
//! use t8::{Config, Engine, Mode, Program};
//!
//! t8::with_engine_stack(|| {
//!     let config = Config::new(Mode::Interpreter);
//!     let program = Program::parse("sum.js", "print(1 + 2)", &config).unwrap();
//!     assert_eq!(Engine::new().run(&program, &config).output, "3\n");
//! });
//! ```

mod console;
mod context;
mod engine;
pub mod host;
mod program;
mod stack;

pub use context::{Context, Error};
pub use engine::Engine;
pub use program::{Program, SyntaxError};
pub use stack::{switch_to_engine_stack, with_engine_stack};
pub use t8_bytecode::Source;
pub use t8_config::*;
pub use t8_runtime as runtime;
