//! t8: a JavaScript engine with V8's tiers, and a switch that forces each.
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
mod engine;
pub mod host;
mod program;
mod stack;

pub use engine::Engine;
pub use program::{Program, SyntaxError};
pub use stack::with_engine_stack;
pub use t8_bytecode::Source;
pub use t8_config::*;
pub use t8_runtime as runtime;
