//! The JavaScript under test, and how it is loaded.

use crate::syntax;
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The largest source file that is read.
pub const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// Functions whose names start with this print and compare, in a program that opens by declaring `$log`.
pub const HELPER_PREFIX: &str = "$";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub source: String,
    pub loading: Loading,
    /// The user's file that this is, or that it was reduced from.
    pub origin: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loading {
    /// A global script that needs nothing of its host but a way to print, and so can run in a long-lived worker.
    Script,
    /// Whatever the engine does with a file: CommonJS in node, a script in the shells.
    File,
    Module,
}

impl Program {
    pub fn script(source: impl Into<String>) -> Program {
        Program { source: source.into(), loading: Loading::Script, origin: None }
    }

    pub fn read(path: &Path) -> Result<Program> {
        let cannot_read = || format!("cannot read {}", path.display());
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if matches!(extension, "ts" | "mts" | "cts" | "tsx" | "jsx") {
            bail!("{} is TypeScript or JSX; give the JavaScript that it compiles to", path.display());
        }
        if std::fs::metadata(path).with_context(cannot_read)?.len() > MAX_SOURCE_BYTES {
            bail!("{} is larger than the limit of {} MB", path.display(), MAX_SOURCE_BYTES >> 20);
        }
        let text = std::fs::read_to_string(path).with_context(cannot_read)?;
        let source = text.trim_start_matches('\u{feff}').to_owned();
        let origin = Some(std::path::absolute(path)?);
        let mut program = Program { source, loading: Loading::File, origin };
        if extension == "mjs" || syntax::has_module_syntax(&program.source) {
            program.loading = Loading::Module;
        } else if program.has_helpers() {
            program.loading = Loading::Script;
        }
        Ok(program)
    }

    pub fn with_source(&self, source: String) -> Program {
        Program { source, loading: self.loading, origin: self.origin.clone() }
    }

    /// Whether it follows the convention of [`HELPER_PREFIX`]. A user's `$name` is a function like any other.
    pub fn has_helpers(&self) -> bool {
        self.source.starts_with("var $log =")
    }

    /// Whether it may load other files, which are found relative to its origin.
    pub fn has_imports(&self) -> bool {
        self.loading != Loading::Script
            && ["require", "import", "from \"", "from '"].iter().any(|word| self.source.contains(word))
    }

    /// Whether it may look at the clock, at randomness or at its process.
    pub fn has_clock(&self) -> bool {
        ["Date", "random", "performance", "process", "setTimeout", "setInterval"]
            .iter()
            .any(|word| self.source.contains(word))
    }

    /// Whether it finds out for itself how to print in each shell.
    pub fn finds_print(&self) -> bool {
        finds_print(&self.source)
    }

    pub fn extension(&self) -> &'static str {
        if self.loading == Loading::Module { "mjs" } else { "js" }
    }
}

pub(crate) fn finds_print(source: &str) -> bool {
    source.contains("typeof print") || source.contains("this.print")
}

/// The JavaScript files at or under `path`, in order. Hidden folders and `node_modules` are passed over.
pub fn javascript_files(path: &Path) -> impl Iterator<Item = Result<PathBuf>> {
    let wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
    };
    let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
    walk.into_iter().filter_entry(wanted).filter_map(|entry| match entry {
        Err(error) => Some(Err(anyhow::anyhow!("{error}"))),
        Ok(entry) => {
            let is_script = entry.path().extension().is_some_and(|end| end == "js" || end == "mjs" || end == "cjs");
            (!entry.file_type().is_dir() && (is_script || entry.depth() == 0)).then(|| Ok(entry.into_path()))
        }
    })
}
