import * as vscode from "vscode";

const OFFICIAL = "shader-slang.slang-language-extension";
const DISMISSED = "hasDismissedOfficialNotice";

/** The official extension starts slangd for the same files, and has no setting that keeps it from doing so. */
export async function noticeOfficialExtension({ globalState }: vscode.ExtensionContext): Promise<void> {
  if (!vscode.extensions.getExtension(OFFICIAL) || globalState.get(DISMISSED)) return;
  const [show, dismiss] = ["Show That Extension", "Don't Show Again"];
  const answer = await vscode.window.showWarningMessage(
    "The official Slang extension is enabled too, so diagnostics and hovers come from two servers. Disable one of them.",
    show,
    dismiss,
  );
  if (answer === show) await vscode.commands.executeCommand("extension.open", OFFICIAL);
  if (answer === dismiss) await globalState.update(DISMISSED, true);
}
