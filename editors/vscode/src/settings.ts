import * as vscode from "vscode";
import manifest from "../package.json";

const declared = manifest.contributes.configuration.flatMap(({ properties }) =>
  Object.entries<{ type: string; scope?: string }>(properties),
);

/**
 * The settings of a section, for the server. Only ours are passed on, and one that names a program comes from the user
 * alone: the official extension declares some of the same names, and lets a workspace set them.
 */
export function section(name: string): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration();
  const entries = declared
    .filter(([key]) => key.startsWith(`${name}.`))
    .map(([key, { scope }]): [string, unknown] => [
      key.slice(name.length + 1),
      scope === "machine" ? configuration.inspect(key)?.globalValue : configuration.get(key),
    ]);
  return Object.fromEntries(entries);
}

export function own(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("slang-analyzer");
}

/** Saves a choice for this workspace, or for the user if no folder is open. Without a value, takes it back. */
export async function choose(key: "targets" | "device", value: string[] | string | undefined): Promise<void> {
  await own().update(key, value, vscode.workspace.workspaceFolders === undefined);
}
