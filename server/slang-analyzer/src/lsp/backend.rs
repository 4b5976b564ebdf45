//! The protocol's methods. Each one sends its event before it first awaits.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::{
    GotoImplementationParams, GotoImplementationResponse, GotoTypeDefinitionParams, GotoTypeDefinitionResponse,
};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::extensions::outputs;
use super::features::ClientFeatures;
use super::formatting::{self, Scope};
use super::requests::{Policy, Request};
use super::snapshot::{Snapshot, View};
use super::state::{self, Event, State, reporter};
use super::{builtin_index, client, diagnostics, handlers, verifier};
use crate::compiler::Index;

pub(super) struct Backend {
    client: Client,
    events: Sender<Event>,
    /// Until `initialize` starts the thread that reads it.
    queue: Mutex<Option<Receiver<Event>>>,
    features: OnceLock<ClientFeatures>,
    has_reported_formatter: AtomicBool,
    overload_choice: Arc<handlers::OverloadChoice>,
    /// That of the user's compiler, from `initialize` until `initialized`.
    index: Mutex<anyhow::Result<Option<Index>>>,
}

impl Backend {
    pub(super) fn new(client: Client) -> Backend {
        let (events, queue) = channel();
        let queue = Mutex::new(Some(queue));
        let (has_reported_formatter, index) = (AtomicBool::new(false), Mutex::new(Ok(None)));
        Backend {
            client,
            events,
            queue,
            features: OnceLock::new(),
            has_reported_formatter,
            overload_choice: Arc::default(),
            index,
        }
    }

    fn features(&self) -> ClientFeatures {
        self.features.get().copied().unwrap_or_default()
    }

    fn replace_index(&self, index: anyhow::Result<Option<Index>>) -> anyhow::Result<Option<Index>> {
        std::mem::replace(&mut *self.index.lock().unwrap_or_else(PoisonError::into_inner), index)
    }

    fn send(&self, event: Event) {
        _ = self.events.send(event);
    }

    pub(super) async fn answer<R: Send + 'static>(
        &self,
        policy: Policy,
        uri: Option<Url>,
        handler: impl Fn(&Snapshot) -> Result<R> + Send + 'static,
    ) -> Result<R> {
        let (request, reply) = Request::new(policy, uri, handler);
        self.send(Event::Request(request));
        reply.await
    }

    /// Answers null for a document that is no shader.
    pub(super) async fn in_document<R: Send + 'static>(
        &self,
        policy: Policy,
        uri: Url,
        handler: impl Fn(&View<'_>) -> Option<R> + Send + 'static,
    ) -> Result<Option<R>> {
        self.answer(policy, Some(uri.clone()), move |snapshot| Ok(snapshot.view(&uri).and_then(|view| handler(&view))))
            .await
    }

    async fn at<R: Send + 'static>(
        &self,
        policy: Policy,
        at: TextDocumentPositionParams,
        handler: impl Fn(&View<'_>, ide::TextSize) -> Option<R> + Send + 'static,
    ) -> Result<Option<R>> {
        self.in_document(policy, at.text_document.uri, move |view| handler(view, view.offset(at.position))).await
    }

    async fn announce(&self, announced: handlers::Announced) -> WorkspaceEdit {
        for warning in &announced.warnings {
            client::warn(&self.client, warning).await;
        }
        announced.edit
    }

    async fn format(&self, uri: Url, scope: Scope, options: FormattingOptions) -> Result<Option<Vec<TextEdit>>> {
        let prepare = move |view: &View<'_>| formatting::Job::new(view, scope, &options).transpose();
        let Some(job) = self.in_document(Policy::Document, uri, prepare).await? else { return Ok(None) };
        match tokio::task::spawn_blocking(|| job?.run()).await.map_err(|_| Error::internal_error())? {
            Ok(edits) => Ok(Some(edits)),
            // Nobody asked for this one, so it must not nag.
            Err(_) if matches!(scope, Scope::Typed(_)) => Ok(None),
            Err(error) => {
                // Some clients only log a request's error.
                let message = format!("{error:#}");
                if !self.has_reported_formatter.swap(true, Ordering::Relaxed) {
                    self.client.show_message(MessageType::WARNING, &message).await;
                }
                Err(handlers::failure(message))
            }
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let features = *self.features.get_or_init(|| ClientFeatures::new(&params));
        let named = params
            .workspace_folders
            .filter(|folders| !folders.is_empty())
            .unwrap_or_else(|| Vec::from_iter(params.root_uri.map(|uri| WorkspaceFolder { uri, name: String::new() })));
        let folders: Vec<_> = named.iter().map(|folder| folder.uri.clone()).collect();
        let queue = self.queue.lock().ok().and_then(|mut queue| queue.take()).ok_or_else(Error::invalid_request)?;
        _ = self.replace_index(builtin_index::install(&folders));
        let outbox = client::outbox(self.client.clone(), features);
        let state =
            State::new(features, params.initialization_options.unwrap_or_default(), self.events.clone(), outbox);
        self.send(Event::Folders { added: named, removed: Vec::new() });
        super::spawn("state", move || state.run(&queue));
        state::start_timers(self.events.clone());

        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        let server_info = Some(ServerInfo { name: "slang-analyzer".to_owned(), version });
        Ok(InitializeResult { capabilities: features.server_capabilities(), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.features().has_configuration {
            client::ask_for_settings(self.client.clone(), Value::Null, reporter(&self.events, Event::Settings));
        }
        client::register(self.client.clone(), self.features());
        match self.replace_index(Ok(None)) {
            Ok(Some(index)) => _ = tokio::spawn(builtin_index::complete(self.client.clone(), self.features(), index)),
            Ok(None) => {}
            Err(error) => {
                self.client.show_message(MessageType::WARNING, format!("No compiler is used: {error:#}")).await
            }
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.send(Event::Opened(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.send(Event::Edited(params));
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.send(Event::Saved);
        if let Ok(Some(task)) = self.in_document(Policy::Workspace, params.text_document.uri, verifier::task).await {
            self.send(Event::Verify(Box::new(task)));
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.send(Event::Closed(params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if self.features().has_configuration {
            client::ask_for_settings(self.client.clone(), params.settings, reporter(&self.events, Event::Settings));
        } else {
            self.send(Event::Settings(project::settings::SlangdSettings::from_json(params.settings)));
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let removed = params.event.removed.into_iter().map(|folder| folder.uri).collect();
        self.send(Event::Folders { added: params.event.added, removed });
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.send(Event::Watched(params.changes));
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self
            .in_document(Policy::Workspace, params.text_document.uri, diagnostics::of_document)
            .await?
            .unwrap_or_default();
        let full_document_diagnostic_report = FullDocumentDiagnosticReport { result_id: None, items };
        let report = RelatedFullDocumentDiagnosticReport { related_documents: None, full_document_diagnostic_report };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.at(Policy::Document, params.text_document_position_params, handlers::hover).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let trigger = params.context.and_then(|context| context.trigger_character?.chars().next());
        let complete = move |view: &View<'_>, offset| handlers::completion(view, offset, trigger);
        self.at(Policy::Latest, params.text_document_position, complete).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let shown = params.context.and_then(|context| context.active_signature_help);
        let choice = self.overload_choice.clone();
        let help = move |view: &View<'_>, offset| handlers::signature_help(view, offset, shown.as_ref(), &choice);
        self.at(Policy::Document, params.text_document_position_params, help).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.at(Policy::Document, params.text_document_position_params, handlers::definition).await
    }

    async fn goto_type_definition(
        &self,
        params: GotoTypeDefinitionParams,
    ) -> Result<Option<GotoTypeDefinitionResponse>> {
        self.at(Policy::Document, params.text_document_position_params, handlers::type_definition).await
    }

    async fn goto_implementation(
        &self,
        params: GotoImplementationParams,
    ) -> Result<Option<GotoImplementationResponse>> {
        self.at(Policy::Workspace, params.text_document_position_params, handlers::implementations).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let context = params.context;
        let find = move |view: &View<'_>, offset| Some(handlers::references(view, offset, context));
        self.at(Policy::Workspace, params.text_document_position, find).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(Policy::Document, params.text_document_position_params, handlers::highlights).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.in_document(Policy::Latest, params.text_document.uri, handlers::outline).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        self.answer(Policy::Workspace, None, move |snapshot| {
            Ok(Some(handlers::workspace_symbols(snapshot, &params.query)))
        })
        .await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.at(Policy::Document, params.text_document_position_params, handlers::call_hierarchy_item).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.at(Policy::Workspace, name_of(params.item), handlers::incoming_calls).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.at(Policy::Document, name_of(params.item), handlers::outgoing_calls).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.at(Policy::Document, params, |view, offset| Some(handlers::prepare_rename(view, offset)))
            .await?
            .transpose()
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let rename = move |view: &View<'_>, offset| Some(handlers::rename(view, offset, &params.new_name));
        let Some(announced) = self.at(Policy::Workspace, params.text_document_position, rename).await? else {
            return Ok(None);
        };
        Ok(Some(self.announce(announced?).await))
    }

    async fn will_rename_files(&self, params: RenameFilesParams) -> Result<Option<WorkspaceEdit>> {
        let follow = move |snapshot: &Snapshot| Ok(handlers::will_rename_files(snapshot, &params));
        let announced = self.answer(Policy::Workspace, None, follow).await?;
        Ok(Some(self.announce(announced).await))
    }

    async fn did_rename_files(&self, params: RenameFilesParams) {
        let changes = params
            .files
            .iter()
            .flat_map(|file| [(&file.old_uri, FileChangeType::DELETED), (&file.new_uri, FileChangeType::CREATED)]);
        let events = changes.filter_map(|(uri, change)| Some(FileEvent::new(Url::parse(uri).ok()?, change)));
        self.send(Event::Watched(events.collect()));
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.answer(Policy::Document, Some(uri), move |snapshot| Ok(handlers::code_actions(snapshot, &params))).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let resolve = move |snapshot: &Snapshot| Ok(handlers::resolve_code_action(snapshot, &action));
        let resolved = self.answer(Policy::Workspace, None, resolve).await?;
        if let Err(error) = &resolved {
            // Some clients only log a request's error.
            client::warn(&self.client, &error.message).await;
        }
        resolved
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.in_document(Policy::Latest, params.text_document.uri, handlers::code_lenses).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let (client, features) = (self.client.clone(), self.features());
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let wrong = |_| Error::invalid_params("wrong arguments");
        match params.command.as_str() {
            handlers::SHOW_REASONS => {
                client::show_reasons(client, features, serde_json::from_value(argument).map_err(wrong)?);
            }
            outputs::SHOW_OUTPUT => {
                let params: outputs::Params = serde_json::from_value(argument).map_err(wrong)?;
                let shader = params.text_document.uri.clone();
                let output = self.generated_code(params).await.map_err(|error| error.message.into_owned());
                let output = output.and_then(|output| output.ok_or("Put the cursor in an entry point.".to_owned()));
                tokio::spawn(outputs::show(client, features, shader, output));
            }
            _ => return Err(Error::invalid_params("unknown command")),
        }
        Ok(None)
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.in_document(Policy::Latest, params.text_document.uri, handlers::links).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.in_document(Policy::Latest, params.text_document.uri, handlers::folding_ranges).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        let select = move |view: &View<'_>| handlers::selection_ranges(view, &params.positions);
        self.in_document(Policy::Document, params.text_document.uri, select).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let hints = move |view: &View<'_>| Some(handlers::inlay_hints(view, params.range));
        self.in_document(Policy::Document, params.text_document.uri, hints).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        let tokens = |view: &View<'_>| Some(handlers::semantic_tokens(view, None).into());
        self.in_document(Policy::Document, params.text_document.uri, tokens).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let tokens = move |view: &View<'_>| Some(handlers::semantic_tokens(view, Some(params.range)).into());
        self.in_document(Policy::Document, params.text_document.uri, tokens).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.format(params.text_document.uri, Scope::Document, params.options).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.format(params.text_document.uri, Scope::Range(params.range), params.options).await
    }

    async fn on_type_formatting(&self, params: DocumentOnTypeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        let at = params.text_document_position;
        self.format(at.text_document.uri, Scope::Typed(at.position), params.options).await
    }
}

fn name_of(item: CallHierarchyItem) -> TextDocumentPositionParams {
    TextDocumentPositionParams::new(TextDocumentIdentifier::new(item.uri), item.selection_range.start)
}
