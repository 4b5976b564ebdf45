//! As much of an editor as a benchmark needs.

use std::collections::HashMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, ensure};
use lsp_server::Message;
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Client {
    server: Child,
    inbox: Receiver<Message>,
    folder: PathBuf,
    /// The length of each line of each open file.
    line_lengths: HashMap<String, Vec<usize>>,
    /// Numbers both requests and versions.
    counter: i32,
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Client {
    pub(super) fn start(command: &mut Command, folder: &Path, capabilities: Value) -> anyhow::Result<Client> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut output = BufReader::new(server.stdout.take().context("no pipe")?);
        let (sender, inbox) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|it| sender.send(it).ok())
        });
        let mut client = Client { server, inbox, folder: folder.to_owned(), line_lengths: HashMap::new(), counter: 0 };
        let root = client.uri("")?;
        let folders = json!([{"uri": root, "name": "bench"}]);
        client.request(
            "initialize",
            json!({"processId": null, "rootUri": root, "workspaceFolders": folders, "capabilities": capabilities}),
        )?;
        client.notify("initialized", json!({}))?;
        Ok(client)
    }

    pub(super) fn uri(&self, file: &str) -> anyhow::Result<String> {
        Ok(url::Url::from_file_path(self.folder.join(file)).map_err(|()| anyhow!("{file} has no URI"))?.into())
    }

    fn send(&mut self, message: Value) -> anyhow::Result<()> {
        Ok(serde_json::from_value::<Message>(message)?.write(self.server.stdin.as_mut().context("no pipe")?)?)
    }

    /// Answers the server's own requests with nothing, meanwhile.
    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> anyhow::Result<Value> {
        loop {
            let message = serde_json::to_value(self.inbox.recv_timeout(PATIENCE).context("the server went quiet")?)?;
            if message.get("method").is_some() && message.get("id").is_some() {
                let nothing = message["params"]["items"].as_array().map(|items| vec![Value::Null; items.len()]);
                self.send(json!({"id": message["id"], "result": nothing.unwrap_or_default()}))?;
            } else if is_wanted(&message) {
                return Ok(message);
            }
        }
    }

    pub(super) fn request(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        self.counter += 1;
        let id = self.counter;
        self.send(json!({"id": id, "method": method, "params": params}))?;
        self.wait_for(|message| message["id"] == id)
    }

    pub(super) fn notify(&mut self, method: &str, params: Value) -> anyhow::Result<()> {
        self.send(json!({"method": method, "params": params}))
    }

    pub(super) fn ask(&mut self, method: &str, file: &str, position: Value) -> anyhow::Result<Value> {
        self.request(method, json!({"textDocument": {"uri": self.uri(file)?}, "position": position}))
    }

    pub(super) fn ask_until(
        &mut self,
        method: &str,
        file: &str,
        position: Value,
        is_right: impl Fn(&str) -> bool,
    ) -> anyhow::Result<()> {
        let context = json!({"triggerKind": 2, "triggerCharacter": "."});
        let mut params = json!({"textDocument": {"uri": self.uri(file)?}, "position": position});
        if method.ends_with("completion") {
            params["context"] = context;
        }
        let start = Instant::now();
        while !is_right(&self.request(method, params.clone())?.to_string()) {
            ensure!(start.elapsed() < PATIENCE, "no right answer to {method}");
        }
        Ok(())
    }

    pub(super) fn await_diagnostic(&mut self, mentioning: &str) -> anyhow::Result<()> {
        let is_wanted = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics" && message.to_string().contains(mentioning)
        };
        self.wait_for(is_wanted).map(drop)
    }

    pub(super) fn open(&mut self, file: &str) -> anyhow::Result<()> {
        self.open_text(file, &std::fs::read_to_string(self.folder.join(file))?)
    }

    pub(super) fn open_text(&mut self, file: &str, text: &str) -> anyhow::Result<()> {
        self.line_lengths.insert(file.to_owned(), text.lines().map(str::len).collect());
        let document = json!({"uri": self.uri(file)?, "languageId": "slang", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}))
    }

    pub(super) fn close(&mut self, file: &str) -> anyhow::Result<()> {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(file)?}}))
    }

    pub(super) fn edit(&mut self, file: &str, range: Value, text: &str) -> anyhow::Result<()> {
        self.counter += 1;
        let document = json!({"uri": self.uri(file)?, "version": self.counter});
        let params = json!({"textDocument": document, "contentChanges": [{"range": range, "text": text}]});
        self.notify("textDocument/didChange", params)
    }

    pub(super) fn replace_line(&mut self, file: &str, line: usize, text: &str) -> anyhow::Result<()> {
        let length = std::mem::replace(&mut self.line_lengths.get_mut(file).context("not open")?[line], text.len());
        let range = json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": length}});
        self.edit(file, range, text)
    }

    pub(super) fn peak_memory_mib(&self) -> anyhow::Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
        Ok(kib.context("no peak memory")?.parse::<f64>()? / 1024.0)
    }
}
