//! Drives headless Chromium through the DevTools protocol, on a pair of pipes.

use crate::support::{Folder, has, wait_until};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

const CHROMIUM: &str = "exec chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --user-data-dir=profile --window-size=1400,900 \
    $([ $(id -u) = 0 ] && echo --no-sandbox) --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    calls: u64,
    /// Each exception, complaint and request of the page.
    pub noise: Vec<Value>,
}

impl Browser {
    /// Opens a page in `folder`, unless there is no Chromium.
    pub fn open(folder: &Folder, page: &str) -> Option<Browser> {
        has("command -v chromium").then_some(())?;
        let mut process = folder.command(CHROMIUM).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser { process, answers, session: None, calls: 0, noise: Vec::new() };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({ "url": format!("file://{}", folder.path(page).display()) }));
        wait_until(|| browser.evaluate("location.protocol === 'file:' && document.readyState === 'complete'") == true);
        Some(browser)
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            let mut message: Value =
                serde_json::from_slice(bytes.strip_suffix(b"\0").expect("Chromium ended")).unwrap();
            match message["method"].as_str() {
                None if message["id"] == self.calls => return message["result"].take(),
                Some("Network.requestWillBeSent") if message["params"]["type"] == "Document" => {}
                Some("Runtime.exceptionThrown" | "Log.entryAdded" | "Network.requestWillBeSent") => {
                    self.noise.push(message)
                }
                _ => {}
            }
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.call("Runtime.evaluate", json!({ "expression": expression, "returnByValue": true }))["result"]["value"]
            .take()
    }

    /// The text of each element that matches `selector` and is on show.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let all = format!("[...document.querySelectorAll({selector:?})]");
        serde_json::from_value(
            self.evaluate(&format!("{all}.filter((e) => e.checkVisibility()).map((e) => e.textContent)")),
        )
        .unwrap()
    }

    /// Clicks, with the mouse, the first element on show that matches `selector` and contains `text`.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) {
        let place = self.evaluate(&format!(
            "{{ const e = [...document.querySelectorAll({selector:?})].find((e) => e.checkVisibility() && e.textContent.includes({text:?}));
            e.scrollIntoView({{ block: 'center' }}); const box = e.getBoundingClientRect(); [box.x + 4, box.y + box.height / 2] }}"
        ));
        assert!(place.is_array(), "no {selector} has `{text}`");
        for action in ["mousePressed", "mouseReleased"] {
            let event = json!({ "type": action, "x": place[0], "y": place[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its pipe closes, which waiting does first.
        let _ = self.process.wait();
    }
}
