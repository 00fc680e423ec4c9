/**
 * Runs each AREA/NAME/check.mjs in its own process, in a temporary copy of its directory where Quarrel's build is
 * installed as a package. Files that several cases use are symbolic links into common/.
 * Run one with `npm run test:integration -- test/cases -t NAME`.
 */
import {
  cpSync,
  existsSync,
  globSync,
  mkdirSync,
  mkdtempDisposableSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "../..");
const PACKAGES = ["@stryker-mutator/core", "fast-check", "typebox", "valibot", "vitest", "zod"];
/** The variables that change the behavior of git, vitest or Quarrel's output. */
const EXCLUDED_VARIABLE_PATTERN = /^(GIT_|GITHUB_|VITEST|CI$|FORCE_COLOR$)/;

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !EXCLUDED_VARIABLE_PATTERN.test(name))),
  NO_COLOR: "1",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
};

function createLink(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function installPackages(directory: string): void {
  for (const name of PACKAGES) createLink(join(ROOT, "node_modules", name), join(directory, "node_modules", name));
  createLink(ROOT, join(directory, "node_modules/quarrel"));
  const manifestPath = join(directory, "package.json");
  if (!existsSync(manifestPath)) writeFileSync(manifestPath, '{ "private": true, "type": "module" }\n');
}

for (const name of globSync("*/*/check.mjs", { cwd: import.meta.dirname })
  .map(dirname)
  .sort()) {
  test(name, { timeout: 300_000, concurrent: true }, async ({ signal }) => {
    using copy = mkdtempDisposableSync(join(realpathSync(tmpdir()), "quarrel-case-"));
    cpSync(join(import.meta.dirname, name), copy.path, { recursive: true, dereference: true });
    installPackages(copy.path);
    const { exitCode, stderr } = await execaNode(join(import.meta.dirname, "run-check.mjs"), {
      cwd: copy.path,
      env,
      extendEnv: false,
      nodeOptions: [],
      cancelSignal: signal,
      killDescendants: true,
      reject: false,
    });
    expect(exitCode, stderr).toBe(0);
  });
}
