/** Confirms every committed Octave and NumPy finding with a script that shares no code with Quarrel. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { createProgramEntries } from "../../../../src/suites/numerics/subjects/programs.ts";
import { createProject, ROOT, runQuarrelJson } from "../../../support/cli.ts";

const FIXTURE_DIRECTORY = join(ROOT, "test/regressions/numerics");
const entries = createProgramEntries({});
const python = entries.find(({ name }) => name === "numpy").getCommand().file;
const fixtures = readdirSync(FIXTURE_DIRECTORY)
  .filter((name) => /^(?:octave|numpy)-.*\.json$/.test(name))
  .map((name) => ({
    file: join(FIXTURE_DIRECTORY, name),
    ...JSON.parse(readFileSync(join(FIXTURE_DIRECTORY, name), "utf8")),
  }));

async function confirmFixtures(files: string[]) {
  return JSON.parse((await execa(python, [join(ROOT, "test/support/confirm_engines.py"), ...files])).stdout);
}

test("confirms each finding in exact arithmetic and by calling the engine directly", async () => {
  expect(new Set(fixtures.map(({ subject }) => subject))).toEqual(new Set(entries.map(({ name }) => name)));
  const files = fixtures.map(({ file }) => file);
  const confirmed = await confirmFixtures(files);
  const subjects = entries.flatMap(({ name }) => ["--subject", name]);
  const { exitCode, results } = await runQuarrelJson(ROOT, ["replay", ...files, ...subjects, "--workers", "1"]);

  expect(exitCode).toBe(0);
  for (const { id, subject, signature } of fixtures) {
    const { recorded, direct } = confirmed[id];
    const isFailing = results.find(({ source }) => source.includes(id)).verdict === "fail";
    expect(recorded, id).toBe(true);
    // NumPy's solve results depend on the BLAS, which differs between the Debian and PyPI builds.
    const isPortable = subject !== "numpy" || signature.startsWith("eigenvalues");
    if (isPortable || isFailing) expect({ direct, isFailing }, id).toEqual({ direct: true, isFailing: true });
  }
});

test("does not confirm a correct result", async () => {
  const serializeFixture = (id: string, inputs: object, observed: object) =>
    JSON.stringify({ id, subject: "numpy", case: { inputs }, observed });
  // biome-ignore format: keep each matrix literal on one line
  const files = {
    solve: serializeFixture("solve", { matrix: [[3]], rhs: [1] }, { answer: { values: [1 / 3] } }),
    eigenvalues: serializeFixture("eigenvalues", { matrix: [[1, 1], [1, -1]] }, { answer: { values: [-Math.SQRT2, Math.SQRT2] } }),
    refusal: serializeFixture("refusal", { matrix: [[1, 0], [0, 1e-20]], rhs: [1, 0] }, { refusal: "singular" }),
  };
  const directory = createProject(files);
  const verdicts = await confirmFixtures(Object.keys(files).map((name) => join(directory, name)));
  expect(Object.values(verdicts)).toEqual(Array(3).fill({ recorded: false, direct: false }));
});
