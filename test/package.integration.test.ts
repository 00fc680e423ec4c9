import { globSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createProject, ROOT } from "./support/cli.ts";

test.for(["git URL", "tarball"])(
  "installed from a %s, fuzzes numerics and passes type checking",
  { timeout: 600_000 },
  async (kind) => {
    const directory = createProject({
      "package.json": '{ "type": "module" }',
      "use.ts": `import * as fc from "fast-check";
      import { defineSuite, fromSchema, fuzz, shrink } from "quarrel";
      const { smallest } = await shrink([5, 7], (list) => (list.length > 1 ? "long" : undefined));
      const { findings } = await fuzz("events", { runs: 1 });
      export const used: [number[], string, unknown] = [smallest, findings[0].id, fromSchema({}).generate];
      fc.property(fc.array(fromSchema<number>({}).map(String).chain((text) => fc.constant(text))), ([text]) => text.length > 0);
      defineSuite({ name: "own", arbitrary: fc.nat(), reference: (count) => count.toFixed() });`,
    });
    const runCommand = execa({ cwd: directory });
    const packTarball = async (): Promise<string> => {
      await execa({ cwd: ROOT })`npm pack --ignore-scripts --pack-destination ${directory}`;
      return join(directory, globSync("*.tgz", { cwd: directory })[0]);
    };
    const source = kind === "tarball" ? await packTarball() : `git+file://${ROOT}`;
    // The project installs fast-check itself, and only its types are used.
    await runCommand`npm install --prefer-offline --no-audit --no-fund fast-check@5 ${source}`;
    const { stdout, exitCode } = await runCommand({
      reject: false,
    })`npx quarrel fuzz numerics --runs 300 --seed 1 --subject mathjs/lusolve --json`;
    expect([exitCode, JSON.parse(stdout).findings[0].suite]).toEqual([1, "numerics"]);
    const types = ["--types", "node", "--typeRoots", join(ROOT, "node_modules/@types")];
    await runCommand`${join(ROOT, "node_modules/.bin/tsc")} --noEmit --strict --module nodenext --target es2023 ${types} use.ts`;
  },
);
