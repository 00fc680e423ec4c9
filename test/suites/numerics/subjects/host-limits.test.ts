import { join } from "node:path";
import { expect, test } from "vitest";
import { fuzz } from "../../../../src/fuzz.ts";
import createNumericsSuite from "../../../../src/suites/numerics/suite.ts";
import { createProject, ROOT } from "../../../support/cli.ts";
import { createTimeoutPolicy } from "../../../support/external-subjects.ts";

const NODE_ENGINE = `
  import { readFileSync, writeFileSync } from "node:fs";
  import solve from ${JSON.stringify(join(ROOT, "test/support/reference-numerics-a.mjs"))};
  writeFileSync(process.argv[3], JSON.stringify(solve(JSON.parse(readFileSync(process.argv[2], "utf8")))));`;

function fuzzNodeEngine(numerics, runs) {
  const directory = createProject({
    "engine.mjs": NODE_ENGINE,
    "quarrel.json": JSON.stringify({ settings: { numerics } }),
  });
  const subjects = { engine: `exec:node ${join(directory, "engine.mjs")} {input} {output}` };
  return fuzz("numerics", { subjects, runs, seed: 1, fixtures: directory, config: join(directory, "quarrel.json") });
}

test("an engine that cannot start under the host's limits passes only if they are disabled", async () => {
  await expect(fuzzNodeEngine({}, 1)).rejects.toThrow("engine does not work under the host's limit of 512 MiB");
  await expect(fuzzNodeEngine({ hostLimits: true }, 8)).rejects.toThrow("512 MiB of address space and without reading");
  expect((await fuzzNodeEngine({ hostLimits: false }, 1)).verdicts).toMatchObject({ fail: 0, undecided: 0 });
});

const PRINT_LIMIT = `echo "\\"$(ulimit -v)\\"" >"$1"`;

test.each([
  ["works under the limits", "true", ["524288", "524288"], false],
  ["rejects a case", 'grep -q 1 "$0"', [undefined, "524288"], false],
  [
    "needs more memory for a case",
    '{ grep -q 0 "$0" || test $(ulimit -v) = unlimited; }',
    ["524288", "unlimited"],
    true,
  ],
])("by default, a program that %s", async (_, condition, limits, isInconclusive) => {
  const spec = `exec:sh -c '${condition} && ${PRINT_LIMIT}' {input} {output}`;
  await using subject = await createNumericsSuite({}).resolveSpec(spec, ".").load();

  expect((await subject.executeBatch([0, 1], createTimeoutPolicy())).map(({ output }) => output)).toEqual(limits);
  expect(subject.inconclusiveReason !== undefined).toBe(isInconclusive);
});
