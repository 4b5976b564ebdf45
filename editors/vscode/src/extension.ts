import * as vscode from "vscode";
import { LAYOUT_VIEW, LayoutView } from "./layout";
import { watchForOfficialExtension } from "./official";
import { Outputs } from "./outputs";
import { PORTABILITY_VIEW, PortabilityView } from "./portability";
import { reportingErrors } from "./errors";
import { Server } from "./server";
import { showStatus } from "./status";
import { selectDevice, selectTargets } from "./targets";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context));
  const outputs = new Outputs(context, server);
  const restart = () => reportingErrors(() => server.restart());
  const commands: Record<string, () => unknown> = {
    selectTargets: () => selectTargets(server),
    selectDevice: () => selectDevice(server),
    showPortability: () => vscode.commands.executeCommand(`${PORTABILITY_VIEW}.focus`),
    showLayout: () => vscode.commands.executeCommand(`${LAYOUT_VIEW}.focus`),
    showGeneratedCode: () => outputs.show("code"),
    showCompilerIr: () => outputs.show("compilerIr"),
    showAnalyzerIr: () => outputs.show("analyzerIr"),
    restart: () => server.restart(),
    showLogs: () => {
      server.log.show(true);
    },
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`slang-analyzer.${name}`, () => reportingErrors(run)),
    ),
    vscode.window.registerWebviewViewProvider(PORTABILITY_VIEW, new PortabilityView(context, server)),
    vscode.window.registerWebviewViewProvider(LAYOUT_VIEW, new LayoutView(context, server)),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["server", "compiler"].some((part) => change.affectsConfiguration(`slang-analyzer.${part}`))) await restart();
    }),
  );
  showStatus(context, server);
  watchForOfficialExtension(context);
  await vscode.commands.executeCommand("setContext", "slang-analyzer.isActive", true);
  await restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
