//! The list of findings that are already filed: an id and a reason on each line.

use crate::store::Store;
use crate::summary::Entry;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The reasons, by id.
#[derive(Default)]
pub struct Known {
    reasons: BTreeMap<String, String>,
    folder: Option<PathBuf>,
}

impl Known {
    /// Blank lines, and those that start with `#`, are passed over.
    pub fn read(path: &Path) -> Result<Known> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let entries = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')).map(|(line, number)| {
            let (id, reason) = line.split_once(char::is_whitespace).with_context(|| {
                format!("{}:{number}: `{line}` needs a reason after it, such as a link to its issue", path.display())
            })?;
            Ok((id.to_owned(), reason.trim().to_owned()))
        });
        Ok(Known {
            reasons: entries.collect::<Result<_>>()?,
            folder: path.parent().map(|folder| Path::new(".").join(folder)),
        })
    }

    /// The list's own folder, where the findings on it may be kept.
    pub fn store(&self) -> Option<Store> {
        Store::open(self.folder.as_ref()?).ok()
    }

    /// Whether `id` is on the list.
    pub fn has(&self, id: &str) -> bool {
        self.reasons.contains_key(id)
    }

    /// Gives each entry that is on the list its reason.
    pub fn mark(&self, entries: &mut [Entry]) {
        for entry in entries {
            entry.known = self.reasons.get(&entry.id).cloned().or(entry.known.take().filter(|_| self.folder.is_none()));
        }
    }

    /// The ids that are on the list and not among `entries`.
    pub fn unseen<'a>(&'a self, entries: &'a [Entry]) -> impl Iterator<Item = &'a str> {
        self.reasons.keys().map(String::as_str).filter(|id| entries.iter().all(|entry| entry.id != *id))
    }
}
