//! A small editor that drives the server over stdio.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::folder::Folder;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Client {
    pub(crate) folder: Folder,
    pub(crate) server: Child,
    /// What `workspace/configuration` is answered from.
    pub(crate) settings: Value,
    pub(crate) capabilities: Value,
    pub(crate) patience: Duration,
    inbox: Receiver<Value>,
    /// Received, and not yet asked for.
    unread: Vec<Value>,
    last_id: u64,
}

impl Client {
    pub(crate) fn new(files: &str) -> Client {
        Client::with(Folder::new(files), json!({"workspace": {"configuration": true}}), json!({}))
    }

    pub(crate) fn with(folder: Folder, capabilities: Value, settings: Value) -> Client {
        let mut server = folder.command("").stderr(Stdio::inherit()).spawn().unwrap();
        let (sender, inbox) = channel();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(
            move || while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {},
        );
        let mut client = Client {
            folder,
            server,
            settings,
            capabilities: Value::Null,
            patience: PATIENCE,
            inbox,
            unread: Vec::new(),
            last_id: 0,
        };
        let params = json!({"capabilities": capabilities, "rootUri": client.uri("")});
        client.capabilities = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            name.to_owned()
        } else {
            Url::from_file_path(self.folder.path.join(name)).unwrap().into()
        }
    }

    pub(crate) fn send_raw(&mut self, body: &str) {
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Returns the id, for [`Client::reply`].
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send_raw(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string());
        self.last_id.into()
    }

    pub(crate) fn reply(&mut self, id: &Value) -> Value {
        self.wait_for(|message| message.get("method").is_none() && message["id"] == *id)
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let mut reply = self.reply(&id);
        assert_eq!(reply["error"], Value::Null, "{method}");
        reply["result"].take()
    }

    /// The first unread message that is wanted. The server's requests are answered on the way.
    pub(crate) fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&is_wanted) {
            return self.unread.remove(index);
        }
        loop {
            let message = self
                .inbox
                .recv_timeout(self.patience)
                .unwrap_or_else(|error| panic!("{error}, after {:#?}", self.unread));
            if let (Some(_), Some(id)) = (message.get("method"), message.get("id")) {
                let section = |item: &Value| self.settings[item["section"].as_str().unwrap()].clone();
                let result =
                    message["params"]["items"].as_array().map(|items| items.iter().map(section).collect::<Value>());
                self.send_raw(&json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string());
            }
            if is_wanted(&message) {
                return message;
            }
            self.unread.push(message);
        }
    }

    pub(crate) fn unread_replies(&self) -> usize {
        self.unread.iter().filter(|message| message.get("method").is_none()).count()
    }

    pub(crate) fn open(&mut self, name: &str) {
        self.open_with(name, &self.folder.text(name));
    }

    pub(crate) fn open_with(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "slang", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// With a null range, `text` replaces the whole document.
    pub(crate) fn edit(&mut self, name: &str, range: Value, text: &str) {
        self.last_id += 1;
        let document = json!({"uri": self.uri(name), "version": self.last_id});
        let changes = json!([{"range": range, "text": text}]);
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    }

    pub(crate) fn document(&self, name: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(name)}})
    }

    /// The parameters of any request about the first `needle` in a saved ASCII file.
    pub(crate) fn at(&self, name: &str, needle: &str) -> Value {
        let text = self.folder.text(name);
        let before = &text[..text.find(needle).unwrap()];
        let (line, column) = (before.matches('\n').count(), before.rsplit('\n').next().unwrap().len());
        let range = range(line, column, line, column);
        let context = json!({"diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
        json!({"textDocument": {"uri": self.uri(name)}, "position": range["start"], "range": range, "context": context})
    }

    /// The next diagnostics published for a file.
    pub(crate) fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        let mut message =
            self.wait_for(|it| it["method"] == "textDocument/publishDiagnostics" && it["params"]["uri"] == uri);
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    /// Waits until a file's diagnostics have these codes.
    pub(crate) fn await_codes(&mut self, name: &str, codes: &[&str]) {
        while !self.diagnostics(name).iter().map(|diagnostic| &diagnostic["code"]).eq(codes) {}
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub(crate) fn range(line: usize, column: usize, end_line: usize, end_column: usize) -> Value {
    json!({"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}})
}

fn read_message(output: &mut BufReader<impl Read>) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    output.read_line(&mut header).ok()?;
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
