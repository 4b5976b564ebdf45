import * as vscode from "vscode";

const OFFICIAL = "shader-slang.slang-language-extension";
const DISMISSED = "hasDismissedOfficialNotice";

/** The official extension starts slangd for the same files. Says so once, now or when it is enabled. */
export function watchForOfficialExtension({ globalState, subscriptions }: vscode.ExtensionContext): void {
  const watcher = vscode.extensions.onDidChange(check);
  subscriptions.push(watcher);
  void check();

  async function check(): Promise<void> {
    if (!vscode.extensions.getExtension(OFFICIAL) || globalState.get(DISMISSED)) return;
    watcher.dispose();
    const [show, dismiss] = ["Show That Extension", "Don't Show Again"];
    const answer = await vscode.window.showWarningMessage(
      "The official Slang extension is enabled too, so each diagnostic and hover comes twice. Disable one of them.",
      show,
      dismiss,
    );
    if (answer === show) await vscode.commands.executeCommand("extension.open", OFFICIAL);
    if (answer === dismiss) await globalState.update(DISMISSED, true);
  }
}
