//! What the server tells and asks the client.
//!
//! Each question has a task of its own, which is never cancelled: tower-lsp panics at a reply that nobody awaits.

use std::time::Duration;

use itertools::Itertools;
use project::settings::{SETTINGS_FILE, SLANGD_FILE, SlangdSettings};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tower_lsp::Client;
use tower_lsp::lsp_types::notification::{DidChangeConfiguration, DidChangeWatchedFiles, Notification, Progress};
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::*;

use super::features::{ClientFeatures, SHADER_PATTERN};

/// Work that is over sooner than this shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_millis(150);

const SECTIONS: [&str; 2] = ["slang", "slang-analyzer"];

pub(super) enum Outgoing {
    Diagnostics(PublishDiagnosticsParams),
    /// Diagnostics that the client has pulled may be stale.
    DiagnosticsChanged,
    /// So may everything else that it shows.
    ProjectChanged,
    /// A scan has begun. It ends when the sender is dropped.
    Scanning(oneshot::Receiver<()>),
}

pub(super) type Outbox = mpsc::UnboundedSender<Outgoing>;

/// Lets other threads speak to the client, in order.
pub(super) fn outbox(client: Client, features: ClientFeatures) -> Outbox {
    let (outbox, mut queue) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let mut scans = 0;
        while let Some(message) = queue.recv().await {
            let client = client.clone();
            match message {
                Outgoing::Diagnostics(params) => {
                    client.publish_diagnostics(params.uri, params.diagnostics, params.version).await
                }
                Outgoing::DiagnosticsChanged => {
                    _ = tokio::spawn(async move { client.workspace_diagnostic_refresh().await })
                }
                Outgoing::ProjectChanged => _ = tokio::spawn(refresh(client, features)),
                Outgoing::Scanning(end) if features.has_progress => {
                    scans += 1;
                    tokio::spawn(show_progress(
                        client,
                        NumberOrString::String(format!("slang-analyzer/scan/{scans}")),
                        "Indexing shaders",
                        end,
                    ));
                }
                Outgoing::Scanning(_) => {}
            }
        }
    });
    outbox
}

async fn refresh(client: Client, features: ClientFeatures) {
    if features.follows_project {
        client.send_notification::<super::extensions::ProjectChanged>(()).await;
    }
    if features.refreshes_tokens {
        _ = client.semantic_tokens_refresh().await;
    }
    if features.refreshes_hints {
        _ = client.inlay_hint_refresh().await;
    }
    if features.refreshes_lenses {
        _ = client.code_lens_refresh().await;
    }
}

/// Shows nothing for work that is over at once.
pub(super) async fn show_progress(client: Client, token: ProgressToken, title: &str, mut end: oneshot::Receiver<()>) {
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if tokio::time::timeout(PROGRESS_DELAY, &mut end).await.is_ok()
        || client.send_request::<WorkDoneProgressCreate>(create).await.is_err()
    {
        return;
    }
    let report = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
    };
    report(WorkDoneProgress::Begin(WorkDoneProgressBegin { title: title.to_owned(), ..Default::default() })).await;
    _ = end.await;
    report(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}

/// `pushed` is what came with the notification, and counts where the client answers nothing.
pub(super) fn ask_for_settings(client: Client, pushed: Value, report: impl FnOnce(SlangdSettings) + Send + 'static) {
    tokio::spawn(async move {
        let items = SECTIONS.map(|section| ConfigurationItem { scope_uri: None, section: Some(section.to_owned()) });
        let values = client.configuration(items.into()).await.unwrap_or_default();
        let answered = SlangdSettings::from_json(SECTIONS.into_iter().zip(values).collect());
        report(answered.over(&SlangdSettings::from_json(pushed)));
    });
}

pub(super) fn register(client: Client, features: ClientFeatures) {
    let patterns = [SHADER_PATTERN, SETTINGS_FILE, SLANGD_FILE];
    let watchers = patterns.map(|pattern| json!({"globPattern": format!("**/{pattern}")}));
    let wanted = [
        (features.registers_watchers, DidChangeWatchedFiles::METHOD, json!({"watchers": watchers})),
        (features.registers_configuration, DidChangeConfiguration::METHOD, json!({"section": SECTIONS})),
    ];
    let registration = |(is_supported, method, options): (bool, &str, Value)| {
        is_supported.then(|| Registration {
            id: method.to_owned(),
            method: method.to_owned(),
            register_options: Some(options),
        })
    };
    let registrations = wanted.into_iter().filter_map(registration).collect_vec();
    if !registrations.is_empty() {
        tokio::spawn(async move { client.register_capability(registrations).await });
    }
}

pub(super) async fn warn(client: &Client, message: &str) {
    client.show_message(MessageType::WARNING, without_links(message)).await;
}

/// Some clients find links in a message.
fn without_links(text: &str) -> String {
    text.replace("](", "] (")
}

/// Goes to the first reason, and says all of them.
pub(super) fn show_reasons(client: Client, features: ClientFeatures, reasons: Vec<DiagnosticRelatedInformation>) {
    tokio::spawn(async move {
        let Some(Location { uri, range }) = reasons.first().map(|reason| reason.location.clone()) else { return };
        let text = reasons.iter().map(|reason| without_links(&reason.message)).join("\n");
        client.show_message(MessageType::INFO, text).await;
        if features.shows_documents {
            let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: Some(range) };
            _ = client.show_document(params).await;
        }
    });
}
