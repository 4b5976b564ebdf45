// Asking the user for targets and a device.

import * as vscode from "vscode";
import type { Target, Targets } from "./protocol";
import type { Server } from "./server";
import * as settings from "./settings";
import { requireShaderEditor } from "./shader";
import { withoutIcons } from "./text";

export async function selectTargets(server: Server): Promise<void> {
  const { active, available } = await targetsAtHand(server);
  const isActive = (target: Target) => active.some(({ name }) => name === target.name);
  const picked = await vscode.window.showQuickPick(
    available.map((target) => ({ ...item(target), picked: isActive(target) })),
    { title: "Targets", placeHolder: "Select none to follow slang-analyzer.toml", canPickMany: true },
  );
  if (!picked) return;
  await settings.choose("targets", picked.length > 0 ? picked.map(({ name }) => name) : undefined);
}

export async function selectDevice(server: Server): Promise<void> {
  const { devices } = await targetsAtHand(server);
  const current = settings.own().get<string>("device");
  const named = (label: string, value: string) => ({ label, value, description: value === current ? "current" : "" });
  const fromFile = { label: "From a Vulkan Profiles file…", value: "", description: "as vulkaninfo --json writes" };
  const picked = await vscode.window.showQuickPick(
    [named("As in slang-analyzer.toml", ""), ...devices.map((name) => named(name, name)), fromFile],
    { title: "Device", placeHolder: "The device that the shaders must run on" },
  );
  if (picked === fromFile) {
    const [file] = (await vscode.window.showOpenDialog({ filters: { "Vulkan Profiles": ["json"] } })) ?? [];
    if (file) await settings.choose("device", file.fsPath);
  } else if (picked) {
    await settings.choose("device", picked.value || undefined);
  }
}

/** One target, asked for unless only one is active. Undefined if the user cancels. */
export async function pickTarget(server: Server): Promise<string | undefined> {
  const { active, available } = await targetsAtHand(server);
  if (active.length === 1) return active[0]?.name;
  const others = available.filter((target) => !active.some(({ name }) => name === target.name));
  const picked = await vscode.window.showQuickPick([...active, ...others].map(item), { title: "Compile for" });
  return picked?.name;
}

async function targetsAtHand(server: Server): Promise<Targets> {
  const targets = await server.targets(requireShaderEditor().document);
  if (!targets) throw new Error("The server does not know this file.");
  return targets;
}

function item({ name, target, device }: Target): vscode.QuickPickItem & { name: string } {
  const details = [name === target ? null : target, device].filter((detail) => detail !== null);
  return { name, label: withoutIcons(name), description: withoutIcons(details.join(", ")) };
}
