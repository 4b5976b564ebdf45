// One run of VS Code with the packaged extension, on a project of its own.

import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { CodeServer, required } from "./code-server";
import { Workbench } from "./workbench";

export interface Place {
  home: string;
  project: string;
  server: CodeServer;
}

/** Each goes on from the one before. */
export type Steps = Record<string, (window: Workbench, place: Place) => Promise<void>>;

export interface Plan {
  folder: string;
  /** Fills the project, before VS Code starts. */
  prepare: (place: Place) => Promise<void>;
  /** The file that is open at the start. */
  file?: string;
  isTrusted: boolean;
  steps: Steps;
}

/** One failure may cause others, and each takes long. */
const MOST_FAILURES = 4;
const ATTEMPTS = 3;

interface Outcome {
  name: string;
  error?: Error;
}

export const USER_SETTINGS = {
  "chat.disableAIFeatures": true,
  // With a blinking cursor, what lies under the pointer would depend on the moment.
  "editor.cursorBlinking": "solid",
  "editor.hover.above": false,
  "editor.inlayHints.enabled": "off",
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "workbench.colorTheme": "Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export async function writeFiles(folder: string, files: Record<string, string>): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
}

/** With `STEPS` set, only the steps whose names match it are run. */
export function inVsCode(title: string, plan: Plan): void {
  void test(title, async (context) => {
    // A busy browser drops keys and clicks, so a fault counts only if it comes again in a new window.
    const notStarted = (cause: unknown): Outcome[] => [{ name: "starts", error: new Error("no window", { cause }) }];
    let outcomes: Outcome[] = [];
    for (let attempt = 1; attempt <= ATTEMPTS; attempt += 1) {
      outcomes = await run(plan, attempt < ATTEMPTS ? 1 : MOST_FAILURES).catch(notStarted);
      const failed = outcomes.find(({ error }) => error);
      if (!failed) break;
      context.diagnostic(`attempt ${attempt} failed at "${failed.name}": ${inspect(failed.error)}`);
    }
    for (const { name, error } of outcomes) {
      await context.test(name, () => {
        if (error) throw error;
      });
    }
  });
}

async function run({ folder, prepare, file, isTrusted, steps }: Plan, mostFailures: number): Promise<Outcome[]> {
  const home = await mkdtemp(join(tmpdir(), "slang-analyzer-"));
  const place = { home, project: join(home, folder), server: new CodeServer(home) };
  const outcomes: Outcome[] = [];
  let window: Workbench | undefined;
  try {
    await place.server.configure("User", USER_SETTINGS);
    await place.server.install(required("VSIX"));
    await prepare(place);
    window = await Workbench.open(await place.server.start({ isTrusted }), place.project, file);

    let failures = 0;
    const wanted = new RegExp(process.env.STEPS ?? "");
    for (const [name, step] of Object.entries(steps).filter(([name]) => wanted.test(name))) {
      try {
        await step(window, place);
        outcomes.push({ name });
      } catch (cause) {
        const picture = `vscode-${folder}-failure-${(failures += 1)}`;
        await window.screenshot(picture);
        await window.press("Escape");
        outcomes.push({ name, error: new Error(`see ${picture}.png in ${required("SCREENSHOTS")}`, { cause }) });
      }
      if (failures === mostFailures) break;
    }
  } finally {
    await window?.close();
    await place.server.stop();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
  return outcomes;
}
