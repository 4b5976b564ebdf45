// The packaged extension in VS Code, on a copy of the example project. Each step goes on from the one before.

import { createVSIX } from "@vscode/vsce";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { CodeServer, required, writeJson } from "./code-server";
import { Workbench } from "./workbench";

const STATUS = ".statusbar-item";
const LINE = ".view-line";
const LENS = ".codelens-decoration";
const LOG = ".output-view .view-lines";
const NOTIFICATION = ".notification-list-item";
/** An unoptimised build indexes slowly. */
const INDEXING_MS = 600_000;

/** A struct that lies otherwise on Metal, whose `float3` takes 16 bytes. */
const GRADE = `// Grades the colours of a frame.
struct Grade
{
    float exposure;
    float3 tint;
    float contrast;
    float2 vignette;
    float3x3 mix;
};

ConstantBuffer<Grade> grade;
`;

const steps: Record<string, (window: Workbench, server: CodeServer) => Promise<void>> = {
  async "reports the target diagnostic, even in Restricted Mode, where it runs no compiler"(window, server) {
    await window.see(STATUS, "Restricted Mode");
    await window.see(".squiggly-error");
    await window.hover("void glare", "glare", "cannot run on metal or web");
    assert.equal(existsSync(server.indexes), false);
  },

  async "notices the official extension once the workspace is trusted"(window) {
    await window.click(STATUS, "Restricted Mode");
    await window.click(".workspace-trust-editor .monaco-button", /^Trust(Ctrl|$)/);
    await window.see(".workspace-trust-editor", "You trust this folder");
    await window.page.getByRole("button", { name: "Close Modal Editor" }).click();
    await window.see(NOTIFICATION, "The official Slang extension is enabled too");
    await window.click(`${NOTIFICATION} .monaco-button`, "Don't Show Again");
  },

  async "shows the capability hover"(window) {
    const hover = await window.hover("deposit(pixel", "deposit", "unavailable");
    assert.match(hover, /void\sdeposit\(uint2\scell,\shalf\senergy\)/);
    assert.match(hover, /wgsl.*unavailable.*InterlockedAddF16/);
  },

  async "documents a built-in from the user's compiler"(window, server) {
    await window.hover("Texture2D<float4>", "Texture2D", "texel");
    assert.equal(existsSync(server.indexes), true);
  },

  async "leads from a cell of the portability view to the cause"(window) {
    await window.command("Slang: Show Portability");
    const view = window.view;
    await view.getByLabel("tonemap on web: runs").waitFor();
    await view.getByLabel("meter on web: fails").click();
    await window.see(".tab.active", "histogram.slang");
    await view.getByLabel("glare on metal: fails").click();
    await window.see(".tab.active", "glare.slang");
    await window.see(STATUS, "Ln 11,");
    await view.getByRole("listitem").filter({ hasText: "deposit calls InterlockedAddF16" }).waitFor();

    await window.command("View: Toggle Primary Side Bar Visibility");
    await window.resizePanel(230);
    await window.hover("deposit(pixel", "deposit", "unavailable");
    await window.screenshot("vscode");
  },

  async "switches the target from the status item"(window) {
    await window.click(STATUS, "vulkan, d3d12, metal, web");
    await window.pick(/^d3d12$/);
    await window.pick(/^web$/);
    await window.click(".quick-input-action .monaco-button", "OK");
    await window.see(STATUS, "vulkan, metal");
    await window.hover("void glare", "glare", "cannot run on metal:");
    await window.view.getByLabel("glare on web").waitFor({ state: "detached" });
  },

  async "switches the device from the status item"(window) {
    await window.click(STATUS, "no device");
    await window.pick("vulkan-1.0");
    await window.see(STATUS, "vulkan-1.0");
    await window.view.getByRole("columnheader", { name: "vulkan-1.0" }).waitFor();
    await window.click(STATUS, "vulkan-1.0");
    await window.pick("As in slang-analyzer.toml");
    await window.see(STATUS, "no device");
  },

  async "applies a fix from the portability view"(window) {
    await window.view.getByRole("button", { name: "compare-exchange" }).click();
    await window.view.getByLabel(/glare on metal: (runs|warning)/).waitFor();
    await window.see(LENS, "runs on vulkan, metal");
    await window.command("File: Revert File");
    await window.view.getByLabel("glare on metal: fails").waitFor();
  },

  async "applies the fp16 fallback from the light bulb"(window) {
    const [menu, title] = [".action-widget .monaco-list-row", "Use `InterlockedAddF16Emulated`"];
    await window.summon(["grid.InterlockedAddF16", "InterlockedAddF16"], ["Control+."], menu, title);
    // The menu ignores the pointer until it has moved.
    await (await window.see(menu, title)).hover({ force: true });
    await window.click(menu, title);
    await window.see(LINE, "grid.InterlockedAddF16Emulated(");
  },

  async "opens the generated code, with the unsaved fallback in it"(window) {
    await window.goTo("void glare", "glare");
    await window.command("Slang: Show Generated Code");
    await window.pick(/^vulkan$/);
    await window.see(".tab", "glare.vulkan.spvasm");
    await window.see(LINE, /OpEntryPoint\sGLCompute/);
    await window.see(LINE, /OpCapability\sAtomicFloat16VectorNV/);
    await window.screenshot("vscode-generated-code");
    await window.command("Slang: Show Analyzer IR");
    await window.see(LINE, /Call\sluminance/);
    await window.command("View: Close Editors in Other Groups");
  },

  async "draws the struct at the cursor, and follows it"(window) {
    await window.open("grade.slang");
    await window.hover("float3 tint", "tint", "offset 16");
    await window.command("Slang: Show Layout");
    await window.resizePanel(330);
    const column = (targets: string) => window.view.getByRole("figure", { name: targets });
    await window.see(STATUS, "vulkan, metal");
    await column("vulkan").getByLabel("padding, 12 bytes at 4").waitFor();
    await column("vulkan").locator(".selected").getByText("tint").waitFor();
    await column("vulkan").getByLabel("contrast: float, 4 bytes at 28, differs").waitFor();
    await column("metal").getByLabel("contrast: float, 4 bytes at 32, differs").click();
    await window.see(STATUS, "Ln 6,");
    await column("metal").locator(".selected").getByText("contrast").waitFor();
    await window.screenshot("vscode-layout");
  },

  async "mends a layout that differs, and redraws it"(window) {
    const [menu, title] = [".action-widget .monaco-list-row", "Reorder `Grade`"];
    await window.summon(["float contrast", "contrast"], ["Control+."], menu, title);
    await (await window.see(menu, title)).hover({ force: true });
    await window.click(menu, title);
    await window.view.getByRole("figure", { name: "vulkan, metal" }).waitFor();
    await window.open("glare.slang");
  },

  async "restarts the server and shows its log"(window) {
    await window.command("Slang: Show Logs");
    const started = await window.see(LOG, /Starting\s/);
    await window.command("View: Clear Output");
    await started.waitFor({ state: "detached" });
    await window.command("Slang: Restart Server");
    await window.see(LOG, /Starting\s/);
    await window.hover("deposit(pixel", "deposit", "Emulated");
  },

  async "restarts by itself once another version of Slang is indexed"(window, server) {
    const slangpy = join(required("SLANGPY_PACKAGES"), "slangpy");
    await server.configure("Machine", { "slang-analyzer.compiler.path": slangpy });
    await window.see(LOG, /built-ins\sof\sSlang\s2026\.12/, INDEXING_MS);
    await window.hover("Texture2D<float4>", "Texture2D", "texel");
  },
};

/** An empty extension with the official one's identifier, which stays off until the workspace is trusted. */
async function standInForOfficialExtension(home: string): Promise<string> {
  const [cwd, packagePath] = [join(home, "stand-in"), join(home, "stand-in.vsix")];
  await writeJson(join(cwd, "empty.js"), 0);
  await writeJson(join(cwd, "package.json"), {
    publisher: "shader-slang",
    name: "slang-language-extension",
    version: "0.0.0",
    engines: { vscode: "^1.91.0" },
    main: "empty.js",
    files: ["empty.js"],
    activationEvents: ["onLanguage:slang"],
  });
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

void test("VS Code", async (context) => {
  const home = await mkdtemp(join(tmpdir(), "slang-analyzer-"));
  const project = join(home, "exposure");
  const server = new CodeServer(home);
  let window: Workbench | undefined;
  try {
    await cp(join(__dirname, "../../../examples/exposure"), project, { recursive: true });
    await writeFile(join(project, "shaders/passes/grade.slang"), GRADE);
    // Neither the server nor the compiler would run if a project could choose them.
    await writeJson(join(project, ".vscode/settings.json"), {
      "slang-analyzer.server.path": "/no/such/program",
      "slang-analyzer.compiler.path": "/no/such/program",
    });
    await server.configure("Machine", { "slang-analyzer.compiler.path": required("SLANGC") });
    await server.configure("User", {
      "chat.disableAIFeatures": true,
      "editor.hover.above": false,
      "editor.inlayHints.enabled": "off",
      "editor.minimap.enabled": false,
      "files.autoSave": "off",
      "security.workspace.trust.banner": "never",
      "security.workspace.trust.startupPrompt": "never",
      "workbench.colorTheme": "Dark Modern",
      "workbench.secondarySideBar.defaultVisibility": "hidden",
      "workbench.startupEditor": "none",
    });
    await server.install(required("VSIX"));
    await server.install(await standInForOfficialExtension(home));
    const opened = (window = await Workbench.open(await server.start(), project, "shaders/passes/glare.slang"));

    for (const [name, step] of Object.entries(steps)) {
      await step(opened, server).catch(async (cause: unknown) => {
        await opened.screenshot("vscode-failure");
        throw new Error(`in the step "${name}"; see vscode-failure.png in ${required("SCREENSHOTS")}`, { cause });
      });
      context.diagnostic(name);
    }
  } finally {
    await window?.close();
    await server.stop();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
});
