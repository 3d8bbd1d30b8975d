//! `modes`, `faults` and `completions`.

use super::console;
use super::options::{self, EngineOptions};
use super::outcome::Exit;
use anyhow::Result;
use serde_json::json;
use tierdiff_oracle::store::FORMAT;
use tierdiff_oracle::{Fault, Mode};

pub fn modes(engine: &EngineOptions, json: bool) -> Result<Exit> {
    let engine = options::open(&engine.spec(), Mode::ALL)?;
    let info = engine.info();
    let present = info.modes.iter().map(|known| (known.mode, Some(known.tier.as_str()), &known.about));
    let mut rows: Vec<_> = present.chain(info.missing.iter().map(|(mode, reason)| (*mode, None, reason))).collect();
    rows.sort();
    if json {
        let row = |(mode, tier, about): &(Mode, Option<&str>, &String)| json!({ "name": mode, "available": tier.is_some(), "tier": tier, "about": about });
        console::print_json(
            &json!({ "format": FORMAT, "engine": info.identity, "modes": rows.iter().map(row).collect::<Vec<_>>() }),
        )?;
    } else {
        let lines =
            rows.iter().map(|(mode, tier, about)| format!("\n{mode:<15} {:<13} {about}", tier.unwrap_or("missing")));
        console::say(false, &lines.fold(info.identity.to_string(), |text, line| text + &line))?;
    }
    Ok(Exit::Done)
}

pub fn faults(json: bool) -> Result<Exit> {
    // A build without the `faults` feature knows their names, but refuses them.
    let faults = Fault::ALL.iter().filter(|fault| fault.name().parse::<Fault>().is_ok());
    if json {
        let row = |fault: &Fault| json!({ "name": fault.name(), "tier": fault.tier(), "pass": fault.pass(), "rule": fault.rule(), "conditions": fault.conditions(), "about": fault.about() });
        console::print_json(&json!({ "format": FORMAT, "faults": faults.map(row).collect::<Vec<_>>() }))?;
    } else {
        let line = |fault: &Fault| {
            format!("{:<34} {:<10} {:<20} {}\n", fault.name(), fault.tier().name(), fault.pass().name(), fault.about())
        };
        console::print(&faults.map(line).collect::<String>())?;
    }
    Ok(Exit::Done)
}

pub fn completions(shell: clap_complete::Shell, command: &mut clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, command, "tierdiff", &mut script);
    console::print(&String::from_utf8(script)?).map(|()| Exit::Done)
}
