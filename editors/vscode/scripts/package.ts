// Makes the .vsix: `npm run package -- [--server BINARY] [--out FILE]`. Without --server, it builds a release.

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";

const extension = resolve(__dirname, "..");
const repository = resolve(extension, "../..");
const dist = join(extension, "dist");
const executable = `slang-analyzer${process.platform === "win32" ? ".exe" : ""}`;
const platform = `${process.platform}-${process.arch}`;
const shared = [
  "syntaxes/slang.tmLanguage.json",
  "syntaxes/language-configuration.json",
  "docs/slang-analyzer.schema.json",
];

function buildServer(): string {
  const target = join(repository, "target");
  execFileSync("cargo", ["build", "--release", "--locked", "--target-dir", target], {
    cwd: repository,
    stdio: "inherit",
  });
  return join(target, "release", executable);
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { server: { type: "string" }, out: { type: "string" } } });
  // npm runs scripts in the package's folder, and the user's paths start where they are.
  const typed = (path: string) => resolve(process.env.INIT_CWD ?? ".", path);
  const server = values.server === undefined ? buildServer() : typed(values.server);
  if (!existsSync(server)) throw new Error(`there is no server at ${server}`);

  rmSync(dist, { recursive: true, force: true });
  const common = { absWorkingDir: extension, bundle: true, minify: true, target: "es2022" };
  await build({ ...common, entryPoints: ["src/extension.ts"], outdir: dist, platform: "node", external: ["vscode"] });
  const pages = ["src/view/layout.ts", "src/view/portability.ts"];
  await build({ ...common, entryPoints: pages, outdir: join(dist, "view") });
  copyFileSync(server, join(dist, executable));
  for (const file of shared) copyFileSync(join(repository, file), join(dist, basename(file)));

  await createVSIX({
    cwd: extension,
    packagePath: typed(values.out ?? `slang-analyzer-${platform}.vsix`),
    target: platform,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
