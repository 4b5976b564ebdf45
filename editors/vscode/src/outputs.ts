import * as vscode from "vscode";
import * as protocol from "./protocol";
import { requireTrust, type Server } from "./server";
import { requireShaderEditor } from "./shader";
import { pickTarget } from "./targets";

const SCHEME = "slang-analyzer";

/** For a language that no installed extension knows, one of VS Code's own that looks like it. */
const LOOKALIKES: Partial<Record<string, string>> = { cuda: "cuda-cpp", glsl: "c", metal: "cpp", wgsl: "rust" };

/** Generated code and IR, as read-only documents beside the shader. */
export class Outputs implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    context.subscriptions.push(this.changed, vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "Run the command again to fill this document.\n";
  }

  async show(kind: protocol.OutputKind): Promise<void> {
    const { document, selection } = requireShaderEditor();
    const client = this.server.runningClient();
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, selection.active);
    const params: protocol.OutputParams = { ...place, kind };
    if (kind !== "analyzerIr") {
      requireTrust();
      const target = await pickTarget(this.server);
      if (target === undefined) return;
      params.target = target;
    }
    const progress = { location: vscode.ProgressLocation.Window, title: "Compiling" };
    const output = await vscode.window.withProgress(progress, () => client.sendRequest(protocol.generatedCode, params));
    if (!output) throw new Error("Put the cursor in an entry point.");

    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${output.title}`, query: document.uri.toString() });
    this.texts.set(uri.toString(), output.text);
    this.changed.fire(uri);
    const shown = await vscode.workspace.openTextDocument(uri);
    const known = await vscode.languages.getLanguages();
    const language = [output.languageId, LOOKALIKES[output.languageId]].find((id) => id && known.includes(id));
    await vscode.languages.setTextDocumentLanguage(shown, language ?? "plaintext");
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true });
  }
}
