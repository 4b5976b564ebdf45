// What the extension and the portability view's page say to each other.

import type { Location } from "vscode-languageclient";
import type { EntryPoint } from "../protocol";

export interface Row extends EntryPoint {
  /** Its file's path from the workspace folder. */
  file: string;
}

/** Names a cell in a way that survives edits. */
export interface CellId {
  uri: string;
  entryPoint: string;
  target: string;
}

/** Null while the server is not running. */
export type ToPage = Row[] | null;

export type FromPage =
  | { kind: "ready" }
  | { kind: "reveal"; location: Location }
  | { kind: "fix"; cell: CellId; problem: number; title: string };

export function findCell({ uri, entryPoint, target }: CellId, rows: EntryPoint[]) {
  const row = rows.find(({ name, location }) => name === entryPoint && location.uri === uri);
  return row?.cells.find((cell) => cell.target.name === target);
}
