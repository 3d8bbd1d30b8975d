//! The list of findings that are already filed: an id and a reason on each line.

use crate::summary::Entry;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Default)]
pub struct Known(BTreeMap<String, String>);

impl Known {
    pub fn read(path: &Path) -> Result<Known> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let entries = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(|(line, number)| {
            let (id, reason) = line.split_once(char::is_whitespace).with_context(|| {
                format!("{}:{number}: `{line}` needs a reason after it, such as a link to its issue", path.display())
            })?;
            Ok((id.to_owned(), reason.trim().to_owned()))
        });
        Ok(Known(entries.collect::<Result<_>>()?))
    }

    pub fn has(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    pub fn mark(&self, entries: &mut [Entry]) {
        for entry in entries {
            entry.known = self.0.get(&entry.id).cloned().or(entry.known.take());
        }
    }

    /// The ids that are on the list and not among `entries`.
    pub fn unseen<'a>(&'a self, entries: &'a [Entry]) -> impl Iterator<Item = &'a str> {
        self.0.keys().map(String::as_str).filter(|id| entries.iter().all(|entry| entry.id != *id))
    }
}
