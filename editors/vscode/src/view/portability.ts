// The portability view's page.

import type { Location } from "vscode-languageclient";
import type { Cell, Problem, Target } from "../protocol";
import { button, element, prose } from "./dom";
import { type CellId, findCell, type FromPage, type Row, type ToPage } from "./messages";
import "./portability.css";

const VERDICTS: Record<Cell["verdict"], { mark: string; label: string; sentence: string }> = {
  runs: { mark: "✓", label: "runs", sentence: "Nothing keeps it from this target." },
  warns: { mark: "!", label: "warning", sentence: "It compiles, with warnings." },
  fails: { mark: "✕", label: "fails", sentence: "It cannot run on this target." },
  unknown: { mark: "?", label: "unknown", sentence: "Its code has errors, so what it needs is not fully known." },
};

const host = acquireVsCodeApi<CellId>();
const tablePane = element("div", "table");
const detailPane = element("aside", "detail");
let rows: Row[] = [];

document.body.append(tablePane, detailPane);
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  rows = data ?? [];
  const absence = data ? "No entry point was found in this workspace." : "The server is not running.";
  tablePane.replaceChildren(rows.length > 0 ? table() : element("p", "hint", absence));
  showSelection();
});
send({ kind: "ready" });

function send(message: FromPage): void {
  host.postMessage(message);
}

function table(): HTMLElement {
  const targets = [...new Map(rows.flatMap(({ cells }) => cells.map(({ target }) => [target.name, target]))).values()];
  const subtitle = ({ name, target, device }: Target) => device ?? (name === target ? "" : target);
  const headings = targets.map((target) => element("th", "", target.name, element("small", "", subtitle(target))));
  const line = (row: Row) => {
    const name = link(row.location, row.name);
    const cells = targets.map(({ name }) => element("td", "", cellButton(row, name)));
    return element("tr", "", element("th", "", name, element("small", "", `${row.stage} · ${row.file}`)), ...cells);
  };
  const head = element("thead", "", element("tr", "", element("th", "", "Entry point"), ...headings));
  return element("table", "", head, element("tbody", "", ...rows.map(line)));
}

function cellButton(row: Row, target: string): HTMLElement | string {
  const id = { uri: row.location.uri, entryPoint: row.name, target };
  const cell = findCell(id, [row]);
  if (!cell) return "";
  const { mark, label } = VERDICTS[cell.verdict];
  const result = button(`cell ${cell.verdict}`, [element("span", "mark", mark), label], () => {
    host.setState(id);
    showSelection();
    send({ kind: "reveal", location: cause(cell) ?? row.location });
  });
  result.ariaLabel = `${row.name} on ${target}: ${label}`;
  result.dataset.id = JSON.stringify(id);
  return result;
}

/** The deepest place in the user's code. */
function cause({ problems: [first] }: Cell): Location | null | undefined {
  return first?.chain.findLast(({ location }) => location)?.location ?? first?.location;
}

function showSelection(): void {
  const id = host.getState();
  for (const other of tablePane.querySelectorAll<HTMLElement>(".cell")) {
    other.ariaPressed = String(other.dataset.id === JSON.stringify(id));
  }
  const cell = id && findCell(id, rows);
  detailPane.hidden = rows.length === 0;
  if (!cell) {
    detailPane.replaceChildren(element("p", "hint", "Select a cell to see its cause and its fix."));
    return;
  }
  const problems = cell.problems.map((problem, index) => describe(problem, index, id));
  const isExplained = problems.length > 0 && cell.verdict !== "unknown";
  const summary = isExplained ? [] : [element("p", "", VERDICTS[cell.verdict].sentence)];
  detailPane.replaceChildren(element("h2", "", `${id.entryPoint} on ${id.target}`), ...summary, ...problems);
}

function describe({ code, message, location, chain, fixes }: Problem, problem: number, cell: CellId): HTMLElement {
  const step = ({ message, location }: Problem["chain"][number]) =>
    element("li", "", ...prose(message), " ", location ? link(location, place(location)) : "");
  const fix = ({ title }: Problem["fixes"][number]) => {
    const apply = button("apply", ["Apply"], () => {
      send({ kind: "fix", cell, problem, title });
    });
    apply.ariaLabel = `Apply: ${title}`;
    return element("p", "fix", apply, element("span", "", ...prose(title)));
  };
  const heading = element("p", "", ...prose(message), " ", location ? link(location, code) : code);
  return element("section", "", heading, element("ul", "", ...chain.map(step)), ...fixes.map(fix));
}

function place({ uri, range }: Location): string {
  return `${decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1))}:${range.start.line + 1}`;
}

function link(location: Location, text: string): HTMLElement {
  return button("link", [text], () => {
    send({ kind: "reveal", location });
  });
}
