import * as vscode from "vscode";
import type { TextDocumentPositionParams } from "vscode-languageclient";
import { reportingErrors } from "./errors";
import * as protocol from "./protocol";
import { Refresher } from "./refresher";
import type { Server } from "./server";
import { isShader, shaderEditor } from "./shader";
import type { FromLayoutPage, ToLayoutPage } from "./view/messages";
import { loadPage, reveal } from "./webview";

export const LAYOUT_VIEW = "slang-analyzer.layout";

/** The struct at the cursor, in rows of bytes for each target. `view/layout.ts` draws it. */
export class LayoutView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private readonly refresher: Refresher;
  /** The last place that had a struct, which stays in view while the cursor is on none. */
  private shown: TextDocumentPositionParams | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.refresher = new Refresher(() => this.update(), server.log);
    const scheduleFor = ({ document }: { document: vscode.TextDocument }) => {
      if (isShader(document)) this.refresher.schedule();
    };
    context.subscriptions.push(
      this.refresher,
      server.onDidChange(this.refresher.schedule),
      vscode.window.onDidChangeActiveTextEditor(this.refresher.schedule),
      vscode.workspace.onDidChangeTextDocument(scheduleFor),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        scheduleFor(textEditor);
      }),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    loadPage(this.context, view.webview, "layout");
    view.webview.onDidReceiveMessage((message: FromLayoutPage) => reportingErrors(() => this.receive(message)));
    view.onDidDispose(() => (this.view = undefined));
    this.view = view;
  }

  /** A hidden view costs nothing: its page is loaded afresh when it is shown, and then asks for the drawing. */
  private async update(): Promise<void> {
    if (!this.view?.visible) return;
    const { webview } = this.view;
    const message: ToLayoutPage = { isRunning: this.server.client !== undefined, drawing: await this.drawing() };
    await webview.postMessage(message);
  }

  private async drawing(): Promise<protocol.Drawing | null> {
    const [client, editor] = [this.server.client, shaderEditor()];
    if (!client) return null;
    const cursor =
      editor && client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
    for (const place of [cursor, this.shown]) {
      const drawing = place && (await client.sendRequest(protocol.layout, place));
      if (drawing) {
        this.shown = place;
        return drawing;
      }
    }
    return null;
  }

  private async receive(message: FromLayoutPage): Promise<void> {
    if (message.kind === "ready") this.refresher.schedule();
    else await reveal(this.server, message.location);
  }
}
