//! Runs test262 in any mode, in worker processes, so that a crash or a hang costs one test.

mod metadata;
mod worker;

use clap::Parser;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Write};
use std::iter::repeat_n;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use t8::{Config, Mode};

const EXPECTED_FAILURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/test262/expected-failures.txt");
const SLOW: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(30);

/// Runs test262, and fails unless exactly the tests in expected-failures.txt do.
#[derive(Parser)]
struct Options {
    /// A checkout of test262: the directory that holds `harness` and `test`
    root: PathBuf,
    /// Run only the tests whose path under `test` contains one of these
    filters: Vec<String>,
    /// Leave out the tests whose path contains this; may be repeated
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    #[arg(long, default_value = "interpreter")]
    mode: Mode,
    /// Collect garbage at each of a test's first 5,000 ticks
    #[arg(long)]
    gc_stress: bool,
    /// Run only every Nth test
    #[arg(long, value_name = "N", default_value = "1")]
    sample: std::num::NonZeroUsize,
    /// Worker processes; one for each core unless given
    #[arg(long)]
    jobs: Option<std::num::NonZeroUsize>,
    /// Take the tests that now pass off the list of expected failures. Nothing ever adds to it
    #[arg(long)]
    shrink: bool,
    /// Also show why the expected failures fail, and which tests are slow
    #[arg(long)]
    verbose: bool,
    #[arg(long, hide = true)]
    worker: bool,
}

fn find_tests(directory: &Path, prefix: &str, tests: &mut BTreeSet<String>) -> io::Result<()> {
    for entry in directory.read_dir()? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            find_tests(&entry.path(), &format!("{name}/"), tests)?;
        } else if name.ends_with(".js") && !name.contains("_FIXTURE") {
            tests.insert(name);
        }
    }
    Ok(())
}

/// Gives why the test failed, or an empty string. A worker that has died is left as `None`.
fn ask(worker: &mut Option<Child>, test: &Path) -> io::Result<String> {
    let mut child = match worker.take() {
        Some(child) => child,
        None => {
            let mut command = Command::new(std::env::current_exe()?);
            command
                .arg("--worker")
                .args(std::env::args_os().skip(1))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?
        }
    };
    writeln!(child.stdin.as_mut().expect("it is piped"), "{}", test.display())?;
    let mut answer = String::new();
    BufReader::new(child.stdout.as_mut().expect("it is piped")).read_line(&mut answer)?;
    match answer.as_str() {
        "" => return Ok(format!("crashed with {}", child.wait()?)),
        "timed out\n" => _ = child.wait()?,
        _ => *worker = Some(child),
    }
    Ok(answer.trim_end().to_owned())
}

/// The tests that fail, with the reasons.
fn run_all<'a>(options: &Options, directory: &Path, tests: &'a [String]) -> io::Result<BTreeMap<&'a str, String>> {
    // Tests of agents spend their time asleep, so they get workers beside those that keep the cores busy.
    const SLEEPING_WORKERS: usize = 6;
    let (sleepy, busy): (Vec<_>, Vec<_>) = tests.iter().partition(|test| test.starts_with("built-ins/Atomics/"));
    let (sleepy, busy) = (Mutex::new(sleepy.into_iter()), Mutex::new(busy.into_iter()));
    let work = |queue: &Mutex<std::vec::IntoIter<&'a String>>| -> io::Result<Vec<_>> {
        let (mut worker, mut failures) = (None, Vec::new());
        while let Some(test) = { queue.lock().expect("no thread panics").next() } {
            let started = Instant::now();
            let reason = ask(&mut worker, &directory.join(test))?;
            if options.verbose && started.elapsed() > SLOW {
                println!("SLOW {test}: {:.1} s", started.elapsed().as_secs_f64());
            }
            failures.extend((!reason.is_empty()).then_some((test.as_str(), reason)));
        }
        worker.map(|mut worker| worker.wait()).transpose()?;
        Ok(failures)
    };
    let jobs = options.jobs.map_or_else(std::thread::available_parallelism, Ok)?;
    std::thread::scope(|scope| {
        let queues = repeat_n(&busy, jobs.get()).chain(repeat_n(&sleepy, SLEEPING_WORKERS));
        let threads: Vec<_> = queues.map(|queue| scope.spawn(move || work(queue))).collect();
        let results: io::Result<Vec<_>> =
            threads.into_iter().map(|thread| thread.join().expect("no thread panics")).collect();
        Ok(results?.into_iter().flatten().collect())
    })
}

fn run(options: &Options) -> io::Result<bool> {
    let started = Instant::now();
    let directory = options.root.join("test").canonicalize()?;
    let mut tests = BTreeSet::new();
    find_tests(&directory, "", &mut tests)?;
    tests.retain(|test| options.filters.is_empty() || options.filters.iter().any(|filter| test.contains(filter)));
    tests.retain(|test| !options.skip.iter().any(|skipped| test.contains(skipped)));
    let tests: Vec<String> = tests.into_iter().step_by(options.sample.get()).collect();
    if tests.is_empty() {
        return Err(io::Error::other("no test matches"));
    }
    let failures = run_all(options, &directory, &tests)?;

    let list = std::fs::read_to_string(EXPECTED_FAILURES)?;
    let expected: BTreeSet<&str> = list.lines().collect();
    let unexpected = failures.keys().filter(|test| !expected.contains(*test)).count();
    for (test, reason) in failures.iter().filter(|(test, _)| options.verbose || !expected.contains(*test)) {
        println!("FAIL {test}: {reason}");
    }
    let fixed: BTreeSet<&str> = tests
        .iter()
        .map(String::as_str)
        .filter(|test| expected.contains(test) && !failures.contains_key(test))
        .collect();
    if options.shrink {
        let kept: String = list.lines().filter(|line| !fixed.contains(line)).flat_map(|line| [line, "\n"]).collect();
        std::fs::write(EXPECTED_FAILURES, kept)?;
    } else {
        fixed
            .iter()
            .for_each(|test| println!("PASS {test}: it is an expected failure; --shrink takes it off the list"));
    }
    let passed = tests.len() - failures.len();
    println!(
        "{}: {passed} of {} pass ({:.2} %), {unexpected} unexpected failures, in {:.1} s",
        options.mode,
        tests.len(),
        100.0 * passed as f64 / tests.len() as f64,
        started.elapsed().as_secs_f64()
    );
    Ok(unexpected == 0 && (fixed.is_empty() || options.shrink))
}

fn main() -> ExitCode {
    let options = Options::parse();
    if options.worker {
        worker::serve(&options.root, Config { gc_stress: options.gc_stress, ..Config::new(options.mode) }, TIMEOUT);
        return ExitCode::SUCCESS;
    }
    match run(&options) {
        Ok(as_expected) => ExitCode::from(u8::from(!as_expected)),
        Err(error) => {
            eprintln!("test262: {}: {error}", options.root.display());
            ExitCode::from(2)
        }
    }
}
