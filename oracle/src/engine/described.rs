//! Any other engine, described in a TOML file. See `docs/engines.md`.

use super::family::{Family, Forcing};
use super::proof::Evidence;
use super::{Identity, Suite, Word};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use t8_config::{Mode, Tier};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Description {
    name: String,
    version: Option<String>,
    command: Vec<String>,
    #[serde(default)]
    switches: Vec<String>,
    #[serde(default)]
    proof_flags: Vec<String>,
    modes: BTreeMap<Mode, DescribedMode>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DescribedMode {
    #[serde(default)]
    flags: Vec<String>,
    tier: Option<String>,
    /// What the engine prints under `proof-flags` when this tier compiles something.
    proof: Option<String>,
}

pub fn read(path: &Path) -> Result<Family> {
    let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let file: Description =
        toml::from_str(&text).with_context(|| format!("{} does not describe an engine", path.display()))?;
    ensure!(!file.command.is_empty(), "{}: `command` is empty", path.display());
    ensure!(file.modes.contains_key(&Mode::Interpreter), "{}: there is no [modes.interpreter]", path.display());
    let by_mode: Vec<_> =
        file.modes.iter().filter_map(|(&mode, described)| Some((mode, described.proof.clone()?))).collect();
    let forcing = |(mode, described): (Mode, DescribedMode)| Forcing {
        mode,
        tier: described.tier.unwrap_or_else(|| mode.name().to_owned()),
        flags: described.flags,
    };
    Ok(Family {
        identity: Identity { name: file.name, version: file.version.unwrap_or_else(|| "(version unknown)".to_owned()) },
        suite: Suite::Corpus,
        command: file.command,
        modes: file.modes.into_iter().map(forcing).collect(),
        switches: Tier::ALL[1..]
            .iter()
            .flat_map(|&tier| file.switches.iter().map(move |flag| (tier, flag.clone())))
            .collect(),
        helper_flags: Vec::new(),
        deep_stack: None,
        evidence: if by_mode.is_empty() { Evidence::None } else { Evidence::Text { flags: file.proof_flags, by_mode } },
        worker: None,
        as_in_worker: None,
        has_console: true,
        files: |_, _| vec![Word::Program],
        exception_prefix: None,
    })
}
