// What the extension and the pages of its views say to each other.

import type { Location } from "vscode-languageclient";
import type { Drawing, EntryPoint } from "../protocol";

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

export interface ToLayoutPage {
  isRunning: boolean;
  drawing: Drawing | null;
}

export type FromLayoutPage = { kind: "ready" } | { kind: "reveal"; location: Location };

export function findCell({ uri, entryPoint, target }: CellId, rows: EntryPoint[]) {
  const row = rows.find(({ name, location }) => name === entryPoint && location.uri === uri);
  return row?.cells.find((cell) => cell.target.name === target);
}
