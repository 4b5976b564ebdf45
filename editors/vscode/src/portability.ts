import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { reportingErrors } from "./errors";
import * as protocol from "./protocol";
import { Refresher } from "./refresher";
import type { Server } from "./server";
import { isShader } from "./shader";
import { type CellId, findCell, type FromPage, type ToPage } from "./view/messages";
import { loadPage, reveal } from "./webview";

export const PORTABILITY_VIEW = "slang-analyzer.portability";

/** The table of entry points by targets. `view/portability.ts` draws it. */
export class PortabilityView implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private readonly refresher: Refresher;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.refresher = new Refresher(() => this.update(), server.log);
    context.subscriptions.push(
      this.refresher,
      server.onDidChange(this.refresher.schedule),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isShader(document)) this.refresher.schedule();
      }),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    loadPage(this.context, webview, "portability");
    webview.onDidReceiveMessage((message: FromPage) => reportingErrors(() => this.receive(message)));
    view.onDidDispose(() => (this.view = undefined));
    this.view = view;
  }

  /** A hidden view costs nothing: its page is loaded afresh when it is shown, and then asks for the table. */
  private async update(): Promise<void> {
    if (!this.view?.visible) return;
    const { webview } = this.view;
    const matrix = await this.server.client?.sendRequest(protocol.portability, {});
    const file = ({ uri }: Location) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
    const rows: ToPage = matrix?.entryPoints.map((entry) => ({ ...entry, file: file(entry.location) })) ?? null;
    await webview.postMessage(rows);
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.refresher.schedule();
        return;
      case "reveal":
        return reveal(this.server, message.location);
      case "fix":
        return this.fix(message.cell, message.problem, message.title);
    }
  }

  /** The text may have changed since the table was drawn, so the edit is asked for again. */
  private async fix(cell: CellId, problem: number, title: string): Promise<void> {
    const client = this.server.runningClient();
    const { entryPoints } = await client.sendRequest(protocol.portability, { textDocument: { uri: cell.uri } });
    const fix = findCell(cell, entryPoints)?.problems[problem]?.fixes.find((fix) => fix.title === title);
    if (!fix) throw new Error("This fix no longer applies.");
    const edit = await client.protocol2CodeConverter.asWorkspaceEdit(fix.edit);
    if (!(await vscode.workspace.applyEdit(edit))) throw new Error("The fix could not be applied.");
  }
}
