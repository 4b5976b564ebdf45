import * as vscode from "vscode";
import { withoutLinks } from "./text";

/** Runs what the user asked for, and tells them if it fails. */
export async function reportingErrors(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    void vscode.window.showErrorMessage(withoutLinks(error instanceof Error ? error.message : String(error)));
  }
}
