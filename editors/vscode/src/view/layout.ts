// The layout view's page: a struct as rows of 16 bytes, with a column for each group of targets that agree.

import type { Location } from "vscode-languageclient";
import type { Column, Drawing, Run, Use } from "../protocol";
import { button, type Child, element, prose } from "./dom";
import "./layout.css";
import type { FromLayoutPage, ToLayoutPage } from "./messages";

const ROW_BYTES = 16;
/** The middle rows of a longer run are drawn as one. */
const MOST_ROWS_OF_A_RUN = 3;

/** The part of a run that lies in one row. */
interface Segment {
  run: Run;
  start: number;
  size: number;
}

interface Row {
  offset: number;
  /** It stands for several rows of one run. */
  isFolded: boolean;
  segments: Segment[];
}

const host = acquireVsCodeApi();

window.addEventListener("message", ({ data }: MessageEvent<ToLayoutPage>) => {
  const absence = data.isRunning
    ? "Put the cursor on a struct, a cbuffer or a buffer to see how it lies on each target."
    : "The server is not running.";
  document.body.replaceChildren(...(data.drawing ? page(data.drawing) : [element("p", "hint", absence)]));
  document.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
});
send({ kind: "ready" });

function send(message: FromLayoutPage): void {
  host.postMessage(message);
}

function page({ name, location, uses }: Drawing): HTMLElement[] {
  const legend = element(
    "span",
    "legend",
    element("span", "run value", "same on all"),
    element("span", "run value differs", "differs"),
    element("span", "run padding", "padding"),
  );
  return [element("header", "", element("h1", "", revealing("link", location, name)), legend), ...uses.map(section)];
}

function section({ title, columns }: Use): HTMLElement {
  return element("section", "", element("h2", "", ...prose(title)), element("div", "columns", ...columns.map(figure)));
}

function figure({ targets, size, note, runs }: Column): HTMLElement {
  const names = targets.join(", ");
  const caption = element("figcaption", "", names, element("small", "", size === null ? "" : bytes(size)));
  const remark = note === null ? [] : [element("p", "hint", ...prose(note))];
  const result = element("figure", "", caption, ...rows(runs).map(row), ...remark);
  result.ariaLabel = names;
  return result;
}

function rows(runs: Run[]): Row[] {
  const found: Row[] = [];
  for (const run of runs) {
    const end = run.offset + run.size;
    const lastRow = rowOf(end - 1);
    const isLong = lastRow - rowOf(run.offset) >= MOST_ROWS_OF_A_RUN * ROW_BYTES;
    for (let start = run.offset; start < end; ) {
      const offset = rowOf(start);
      const isFolded = isLong && start > run.offset && offset < lastRow;
      const segment = { run, start: start - offset, size: Math.min(end, offset + ROW_BYTES) - start };
      const last = found.at(-1);
      if (last?.offset === offset) last.segments.push(segment);
      else found.push({ offset, isFolded, segments: [segment] });
      start = isFolded ? lastRow : offset + ROW_BYTES;
    }
  }
  return found;
}

function rowOf(offset: number): number {
  return offset - (offset % ROW_BYTES);
}

function row({ offset, isFolded, segments }: Row): HTMLElement {
  const label = element("span", "offset", isFolded ? "⋮" : String(offset));
  return element("div", "row", label, element("div", "bytes", ...segments.map(cell)));
}

function cell({ run: { offset, size, value }, start, size: width }: Segment): HTMLElement {
  const classes = ["run", value ? "value" : "padding", value?.differs && "differs", value?.isSelected && "selected"];
  const result = revealing(classes.filter(Boolean).join(" "), value?.location ?? null, value?.path ?? "");
  result.style.gridColumn = `${start + 1} / span ${width}`;
  result.title = `${value ? `${value.path}: ${value.type}` : "padding"}, ${bytes(size)} at ${offset}`;
  result.ariaLabel = result.title + (value?.differs ? ", differs" : "");
  return result;
}

function revealing(className: string, location: Location | null, text: Child): HTMLElement {
  if (!location) return element("span", className, text);
  return button(className, [text], () => {
    send({ kind: "reveal", location });
  });
}

function bytes(count: number): string {
  return count === 1 ? "1 byte" : `${count} bytes`;
}
