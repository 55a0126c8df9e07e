//! Chromium with one tab, steered through its DevTools pipe, so that keys and Back are real.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use report::Run;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::runs::expect_tame;

/// Chromium reads commands from descriptor 3 and answers on 4. The limit ends a test that hangs.
const CHROMIUM: &str = "exec timeout 300 chromium --headless --no-sandbox --disable-gpu \
    --user-data-dir=profile --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
    --disable-smooth-scrolling --remote-debugging-pipe 3<&0 4>&1 </dev/null >log 2>&1";

pub struct Browser {
    chromium: Child,
    answers: BufReader<ChildStdout>,
    folder: TempDir,
    tab: Option<Value>,
    has_loaded: bool,
}

impl Browser {
    /// Opens the page of `run` as a file, in a window of 1000 by 600.
    pub fn open(run: &Run) -> Browser {
        let (folder, page) = (
            tempfile::tempdir().unwrap(),
            report::html::report(run, &Default::default(), "clproof").unwrap(),
        );
        expect_tame(&page);
        std::fs::write(folder.path().join("page.html"), page).unwrap();
        let mut chromium = Command::new("sh")
            .args(["-c", CHROMIUM])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(chromium.stdout.take().unwrap());
        let mut browser = Browser { chromium, answers, folder, tab: None, has_loaded: false };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        browser.tab = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        browser.call("Page.enable", json!({}));
        browser.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        let user = json!({ "source": include_str!("../user.js") });
        browser.call("Page.addScriptToEvaluateOnNewDocument", user);
        browser.resize(1000, 600);
        browser.follow_link("");
        browser
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes).unwrap();
        if bytes.pop().is_none() {
            panic!("chromium ended: {:?}", std::fs::read_to_string(self.folder.path().join("log")));
        }
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        self.has_loaded |= message["method"] == "Page.loadEventFired";
        message
    }

    fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        let mut command = json!({ "id": 1, "method": method, "params": params });
        if let Some(tab) = &self.tab {
            command["sessionId"] = tab.clone();
        }
        self.chromium.stdin.as_ref().unwrap().write_all(format!("{command}\0").as_bytes())
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        // If it is gone, `receive` says why.
        let _ = self.send(method, params);
        loop {
            let mut message = self.receive();
            if message["id"] == 1 {
                assert_eq!(message["error"], Value::Null, "{method}");
                return message["result"].take();
            }
        }
    }

    fn load(&mut self, method: &str, params: Value) {
        // So that the next load event is the new document's.
        self.evaluate("document.readyState === 'complete' || new Promise((done) => onload = done)");
        self.has_loaded = false;
        self.call(method, params);
        while !self.has_loaded {
            self.receive();
        }
    }

    /// Comes to the page from elsewhere, with `fragment` after its name.
    pub fn follow_link(&mut self, fragment: &str) {
        self.load("Page.navigate", json!({ "url": "about:blank" }));
        let url = format!("file://{}/page.html{fragment}", self.folder.path().display());
        self.load("Page.navigate", json!({ "url": url }));
    }

    pub fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let screen =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", params);
        assert_eq!(answer["exceptionDetails"], Value::Null, "{expression}");
        answer["result"]["value"].take()
    }

    /// The value of an expression, written with `user.js`. The page must have had no error.
    pub fn see(&mut self, expression: &str) -> Value {
        let mut seen = self.evaluate(&format!("(async () => [await ({expression}), errors])()"));
        assert_eq!(seen[1], json!([]));
        seen[0].take()
    }

    /// Clicks on the first element that `selector` finds and whose text has `words`.
    pub fn click(&mut self, selector: &str, words: &str) {
        let at = self.see(&format!("pointAt({}, {})", json!(selector), json!(words)));
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({ "type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// `key` is a character, "Tab", "Enter", "Backspace" or "Paste".
    pub fn press(&mut self, key: &str) {
        let mut event = match key {
            "Tab" => json!({ "windowsVirtualKeyCode": 9 }),
            "Enter" => json!({ "windowsVirtualKeyCode": 13, "text": "\r" }),
            "Backspace" => json!({ "windowsVirtualKeyCode": 8 }),
            "Paste" => json!({ "commands": ["paste"] }),
            _ => json!({ "text": key }),
        };
        event["key"] = key.into();
        for kind in ["keyDown", "keyUp"] {
            event["type"] = kind.into();
            self.call("Input.dispatchKeyEvent", event.clone());
        }
    }

    /// Types `words` in place of the last search.
    pub fn search(&mut self, words: &str) {
        self.see("document.activeElement.blur()");
        self.press("/");
        if words.is_empty() {
            self.press("Backspace");
        }
        words.chars().for_each(|key| self.press(&key.to_string()));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.tab = None;
        let _ = self.send("Browser.close", json!({}));
        let _ = self.chromium.wait();
    }
}
