import * as vscode from "vscode";

/** The shader that the user works on. It stays so while the focus is in a log, or in generated code beside it. */
export function shaderEditor(): vscode.TextEditor | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor !== undefined && isShader(editor.document));
}

export function requireShaderEditor(): vscode.TextEditor {
  const editor = shaderEditor();
  if (!editor) throw new Error("Open a Slang file first.");
  return editor;
}

export function isShader({ languageId, uri }: vscode.TextDocument): boolean {
  return languageId === "slang" && (uri.scheme === "file" || uri.scheme === "untitled");
}
