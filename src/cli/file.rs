//! `file`: a finding as an issue.

use super::console;
use super::outcome::Exit;
use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::Command;
use tierdiff_oracle::finding::Finding;
use tierdiff_oracle::render;
use tierdiff_oracle::run::Ending;
use tierdiff_oracle::store::{FORMAT, Store, write_whole};

#[derive(Args)]
#[command(after_help = "\
Examples:
  tierdiff file reports/ID                      print the issue
  tierdiff file reports/ID --repo OWNER/NAME    file it")]
pub struct File {
    /// A finding's folder, or a file in it
    finding: PathBuf,
    /// File it in this GitHub repository, unless an issue there has its id
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<String>,
    /// File a crash in a public repository all the same
    #[arg(long, requires = "repo")]
    disclose: bool,
}

impl File {
    pub fn run(self, json: bool) -> Result<Exit> {
        let (store, finding) = Store::locate(&self.finding)?;
        let title = format!("{} [{}]", finding.title(), finding.id);
        let body = render::issue(&finding, &store.folder(&finding));
        let url = self.repo.as_deref().map(|repo| self.file_in(repo, &store, &finding, &title, &body)).transpose()?;
        match url {
            _ if json => console::print_json(&json!({ "format": FORMAT, "title": title, "body": body, "url": url }))?,
            Some(url) => console::say(false, &url)?,
            None => console::print(&body)?,
        }
        Ok(Exit::Done)
    }

    fn file_in(&self, repo: &str, store: &Store, finding: &Finding, title: &str, body: &str) -> Result<String> {
        // GitHub's search lags behind, so what was filed from here is also written down here.
        let record = store.folder(finding).join(format!("filed-{}.txt", repo.replace('/', "-")));
        let in_repo = format!("--repo={repo}");
        let search = format!("--search=\"{}\" in:title", finding.id);
        let earlier = match std::fs::read_to_string(&record) {
            Ok(url) => Some(url),
            Err(_) => {
                let issues: Vec<Value> = serde_json::from_str(&gh(&[
                    "issue",
                    "list",
                    &in_repo,
                    "--state=all",
                    &search,
                    "--json=title,url",
                ])?)?;
                let has_id = |issue: &&Value| issue["title"].as_str().is_some_and(|title| title.contains(&finding.id));
                issues.iter().find(has_id).and_then(|issue| issue["url"].as_str()).map(str::to_owned)
            }
        };
        if let Some(url) = earlier {
            console::note("already filed");
            return Ok(url);
        }
        if matches!(finding.difference.actual.ending, Ending::Crashed { .. }) && !self.disclose {
            let view: Value = serde_json::from_str(&gh(&["repo", "view", "--json=isPrivate", "--", repo])?)?;
            ensure!(
                view["isPrivate"] == true,
                "a crash may be a security bug: send it to the vendor privately, or add --disclose"
            );
        }
        let text = tempfile::NamedTempFile::new()?;
        std::fs::write(&text, body)?;
        let url = gh(&[
            "issue",
            "create",
            &in_repo,
            &format!("--title={title}"),
            &format!("--body-file={}", text.path().display()),
        ])?;
        write_whole(&record, url.as_bytes())?;
        Ok(url)
    }
}

fn gh(args: &[&str]) -> Result<String> {
    let output = Command::new("gh").args(args).output().context("cannot start gh, GitHub's command line")?;
    ensure!(output.status.success(), "gh failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
