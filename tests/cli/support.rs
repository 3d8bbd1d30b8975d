//! Runs `tierdiff` in a folder of its own.

use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

pub const TIERDIFF: &str = env!("CARGO_BIN_EXE_tierdiff");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// A hot function that every tier gets right.
pub const HOT: &str = "function add(a, b) { return a + b; }\nfor (var i = 0; i < 40; i++) console.log(add(i, 1));\n";
/// Wrong in both optimisers with `negate-zero` planted.
pub const NEGATES_ZERO: &str = "function negate(a) { return -a; }
for (var i = 30; i >= 0; i--) console.log(1 / negate(i));
";
/// Wrong in Sparkplug with `baseline-add-wraps` planted.
pub const OVERFLOWS: &str = "function add(a, b) { return a + b; }\nconsole.log(add(2147483647, 1));\n";

pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Outcome {
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, Some(status), "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Outcome {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "no `{text}` in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("stdout is one JSON value")
    }
}

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Folder {
        let folder = Folder::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names in a folder, in order.
    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(name)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The ids of the findings under `out`.
    pub fn findings(&self, out: &str) -> Vec<String> {
        let is_finding = |name: &String| {
            !name.starts_with('.') && !["runs", "pending"].contains(&&**name) && self.path(out).join(name).is_dir()
        };
        self.list(out).into_iter().filter(is_finding).collect()
    }

    /// A shell that runs `script` here, with `tierdiff` and this folder's `bin` on its path.
    pub fn command(&self, script: &str) -> Command {
        let folders = [self.path("bin"), Path::new(TIERDIFF).with_file_name("")];
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.path("")).stdin(Stdio::null());
        command.env("PATH", std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&path))).unwrap());
        command
    }

    pub fn shell(&self, script: &str) -> Outcome {
        self.command(script).output().unwrap().into()
    }

    /// Runs `tierdiff` with these words, as a shell splits them.
    pub fn run(&self, words: &str) -> Outcome {
        finish(self.start(words))
    }

    pub fn start(&self, words: &str) -> Running {
        let mut command = self.command(&format!("exec tierdiff {words}"));
        Running(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    /// Reduces `source` into `reports`, and returns the finding's folder.
    pub fn reduce(&self, source: &str, options: &str) -> String {
        self.write("input.js", source);
        let summary = self.run(&format!("reduce input.js --json {options}")).exits(0).json();
        format!("reports/{}", summary["findings"][0]["id"].as_str().unwrap())
    }
}

/// A process that does not outlive a test that fails.
pub struct Running(Option<Child>);

impl std::ops::Deref for Running {
    type Target = Child;

    fn deref(&self) -> &Child {
        self.0.as_ref().unwrap()
    }
}

impl std::ops::DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

pub fn finish(mut running: Running) -> Outcome {
    running.0.take().unwrap().wait_with_output().unwrap().into()
}

pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

/// The processes that `parent` started.
pub fn children(parent: u32) -> Vec<u32> {
    let threads = std::fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok());
    lists.flat_map(|list| list.split_whitespace().map(|id| id.parse().unwrap()).collect::<Vec<_>>()).collect()
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a test can go on that needs `probe` to succeed. CI requires that it can.
pub fn has(probe: &str) -> bool {
    let works = Folder::new().shell(probe).status == Some(0);
    if !works {
        assert!(std::env::var_os("TIERDIFF_REQUIRE_TOOLS").is_none(), "`{probe}` fails");
        // Straight to stderr, since the harness swallows what a passing test prints.
        std::io::stderr().write_all(format!("skipped a test, because `{probe}` fails\n").as_bytes()).unwrap();
    }
    works
}

/// The text of each fenced block of `language`.
pub fn blocks(markdown: &str, language: &str) -> Vec<String> {
    let (mut found, mut lines) = (Vec::new(), markdown.lines());
    while let Some(line) = lines.next() {
        let (fence, info) = line.split_at(line.len() - line.trim_start_matches('`').len());
        if fence.len() >= 3 {
            let text: String =
                lines.by_ref().take_while(|line| !line.starts_with(fence)).map(|line| format!("{line}\n")).collect();
            found.extend((info == language).then_some(text));
        }
    }
    found
}
