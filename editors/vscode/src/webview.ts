import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Server } from "./server";

/** Loads one of the pages in `view/`, which may run its own script and nothing else. */
export function loadPage(context: vscode.ExtensionContext, webview: vscode.Webview, page: string): void {
  const folder = vscode.Uri.joinPath(context.extensionUri, "dist", "view");
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const policy = `default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}`;
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!DOCTYPE html>
    <html lang="en">
      <head>
        <meta charset="UTF-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <link rel="stylesheet" href="${address(`${page}.css`)}">
        <script defer src="${address(`${page}.js`)}"></script>
      </head>
      <body></body>
    </html>`;
}

/** Selects a place in the editor, and leaves the focus in the view. */
export async function reveal(server: Server, { uri, range }: Location): Promise<void> {
  const converter = server.runningClient().protocol2CodeConverter;
  await vscode.window.showTextDocument(converter.asUri(uri), {
    selection: converter.asRange(range),
    preserveFocus: true,
  });
}
