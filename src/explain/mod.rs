//! The page that shows one run of t8 at every stage, from source to machine code.

mod front_end;
mod timeline;

use anyhow::Result;
use serde::Serialize;
use t8::{Event, RewriteRecord};
use tierdiff_oracle::program::Program;

/// What the page is about.
pub struct Explained<'a> {
    pub title: String,
    /// A sentence or two under the title.
    pub about: String,
    pub program: &'a Program,
    pub output: String,
    pub events: &'a [Event],
    /// The rewrite to open at. It is the last of its rule in `events`.
    pub blamed: Option<&'a RewriteRecord>,
}

/// A line of a pane, and the byte of the source that it comes from.
#[derive(Serialize)]
struct Row {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<u32>,
    #[serde(skip_serializing_if = "str::is_empty")]
    style: &'static str,
}

impl Row {
    fn new(text: &str, position: Option<u32>) -> Row {
        Row { text: text.to_owned(), position, style: "" }
    }
}

impl Explained<'_> {
    /// One self-contained HTML file.
    pub fn page(&self) -> Result<String> {
        let (scopes, bytecode) = front_end::scopes_and_bytecode(self.program)?;
        let data = serde_json::json!({
            "title": self.title,
            "about": self.about,
            "source": self.program.source,
            "scopes": scopes,
            "bytecode": bytecode,
            "timeline": timeline::entries(self.events, self.blamed),
            "output": self.output.lines().map(|line| Row::new(line, None)).collect::<Vec<_>>(),
            "blamed_line": self.blamed.map(|rewrite| rewrite.line),
        });
        // Without a `<`, nothing in it can end its script element.
        let data = data.to_string().replace('<', "\\u003c");
        let (page, script) = (include_str!("page.html"), include_str!("page.js"));
        Ok(format!(
            "{page}<script type=\"application/json\" id=\"data\">{data}</script>\n<script>\n{script}</script>\n"
        ))
    }
}
