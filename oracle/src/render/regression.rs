//! A repro as a test in its engine's own suite.

use crate::check::{RECIPE, Recipe};
use crate::engine::Suite;
use crate::finding::Finding;
use crate::run::Ending;

const CAPTURE: &str = "var printed = \"\";
var print = function () { printed += Array.prototype.map.call(arguments, String).join(\" \") + \"\\n\"; };
var console = { log: print };
";

/// The finding's repro as a test that fails until the bug is fixed.
pub fn regression_test(finding: &Finding) -> String {
    let source = finding.difference.program.source.trim_end();
    let flags: Vec<&str> = finding.wrong_command.flags().collect();
    let quote = |text: &str| serde_json::Value::from(text).to_string();
    let expected = quote(&finding.difference.expected.output);
    let about = format!("// {}: {}", finding.id, finding.title().replace(['\n', '\r'], " "));
    let (header, assertion) = match finding.suite {
        // The comments come last, since the first line is what marks the helpers.
        Suite::Corpus => {
            let recipe = serde_json::json!(Recipe::of(&finding.difference.failing));
            return format!("{source}\n\n{about}\n{RECIPE}{recipe}\n");
        }
        Suite::Mjsunit => (
            format!("// Flags: {}", flags.join(" ")),
            format!("setTimeout(() => assertEquals({expected}, printed), 0);"),
        ),
        Suite::JsTests => (
            format!("//@ runDefault({})", flags.iter().map(|flag| quote(flag)).collect::<Vec<_>>().join(", ")),
            format!(
                "drainMicrotasks();\nif (printed !== {expected})\n    throw new Error(\"bad output: \" + printed);"
            ),
        ),
        Suite::JitTest => {
            (format!("// |jit-test| {}", flags.join("; ")), format!("drainJobQueue();\nassertEq(printed, {expected});"))
        }
    };
    let strict = if source.starts_with("\"use strict\"") { "\"use strict\";\n" } else { "" };
    let body = match finding.difference.expected.ending {
        Ending::Threw(_) => format!("try {{\n{source}\nprint(\"did not throw\");\n}} catch (expected) {{}}"),
        _ => source.to_owned(),
    };
    format!("{header}\n{about}\n\n{strict}{CAPTURE}\n{body}\n\n{assertion}\n")
}
