/** Compares `quarrel mutate` with Stryker's vitest runner, each in one process, on the same file and cases. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { stringifyJson } from "../src/core/json-text.ts";
import { Random } from "../src/core/random.ts";
import { FIXTURE_FORMAT, FIXTURE_SET_EXTENSION } from "../src/fixtures/fixture.ts";
import predicates from "../src/suites/predicates/suite.ts";
import type { BenchmarkRow } from "./measure.ts";
import { CLI } from "./project.ts";

const CASES = 1000;
const BATCH_SIZE = 250;
const FILE = "src/evaluators/predicates/values.ts";
const SUBJECT = "./src/evaluators/predicates/case.ts#evaluateCase";
const FIXTURE_SET_PATH = `fixtures/predicates/cases${FIXTURE_SET_EXTENSION}`;

/** A minimal test: one loop over precomputed expected outputs. */
const TEST_SOURCE = `import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { evaluateCase } from "./src/evaluators/predicates/case.ts";
test("cases", () => {
  for (const line of readFileSync("${FIXTURE_SET_PATH}", "utf8").split("\\n")) {
    const fixture = JSON.parse(line);
    expect(evaluateCase(fixture.case)).toBe(fixture.expected.outcome);
  }
});
`;

function createFixtureLines(): string {
  const { name, generator, oracle } = predicates();
  const batches = Array.from({ length: CASES / BATCH_SIZE }, (_, index) =>
    generator.createBatch({ random: new Random(1, index), firstIndex: index * BATCH_SIZE }),
  );
  const inputs = batches.flatMap((generateCase) => Array.from({ length: BATCH_SIZE }, () => generateCase().case));
  const shared = { format: FIXTURE_FORMAT, suite: name, subject: SUBJECT, kind: "", signature: "", explanation: "" };
  return inputs
    .map((input, id) =>
      stringifyJson({
        ...shared,
        id: String(id),
        case: input,
        expected: oracle.serializeExpected(oracle.computeExpected(input)),
      }),
    )
    .join("\n");
}

function createMutationProject(): string {
  const directory = mkdtempSync(join(tmpdir(), "quarrel-bench-"));
  for (const path of ["src/evaluators/predicates", "src/contracts/estamora/expressions.ts"]) {
    cpSync(path, join(directory, path), { recursive: true });
  }
  symlinkSync(resolve("node_modules"), join(directory, "node_modules"));
  mkdirSync(join(directory, "fixtures/predicates"), { recursive: true });
  const stryker = { mutate: [FILE], testRunner: "vitest", concurrency: 1, tsconfigFile: "none", reporters: ["json"] };
  const files = {
    "package.json": '{ "type": "module" }',
    "stryker.conf.json": JSON.stringify(stryker),
    "cases.test.ts": TEST_SOURCE,
    [FIXTURE_SET_PATH]: createFixtureLines(),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(directory, name), text);
  return directory;
}

interface Measurement {
  readonly mutants: number;
  readonly killed: number;
  readonly seconds: number;
  readonly mutantSeconds: number;
}

async function timeStryker(cwd: string): Promise<Measurement> {
  const startMs = performance.now();
  let readyMs = startMs;
  for await (const line of execa(process.execPath, [resolve("node_modules/.bin/stryker"), "run"], { cwd })) {
    if (line.includes("Initial test run succeeded")) readyMs = performance.now();
  }
  const endMs = performance.now();
  const report = JSON.parse(readFileSync(join(cwd, "reports/mutation/mutation.json"), "utf8"));
  const tested = (report.files[FILE].mutants as { status: string }[]).filter(({ status }) => status !== "Ignored");
  const killed = tested.filter(({ status }) => status === "Killed" || status === "Timeout").length;
  return { mutants: tested.length, killed, seconds: (endMs - startMs) / 1000, mutantSeconds: (endMs - readyMs) / 1000 };
}

async function timeQuarrel(cwd: string): Promise<Measurement> {
  const options = `--suite predicates --subject ${SUBJECT} --fixtures fixtures --runs 0 --workers 1 --json`.split(" ");
  const startMs = performance.now();
  const { stdout } = await execa(process.execPath, [CLI, "mutate", FILE, ...options], {
    cwd,
  });
  return { ...JSON.parse(stdout), seconds: (performance.now() - startMs) / 1000 };
}

export default async function* benchmarkMutation(): AsyncIterable<BenchmarkRow> {
  const directory = createMutationProject();
  try {
    // The directory is new, so only the second run finds its instrumented code in the cache.
    const quarrelResult = await timeQuarrel(directory);
    const cachedResult = await timeQuarrel(directory);
    const strykerResult = await timeStryker(directory);
    const createRow = (
      label: string,
      unit: string,
      getValue: (measurement: Measurement) => number,
      target: string,
      result = quarrelResult,
    ): BenchmarkRow => ({
      label,
      unit,
      quarrel: getValue(result),
      peer: { name: "Stryker", value: getValue(strykerResult) },
      target,
    });
    yield createRow(
      `Killed of ${quarrelResult.mutants} mutants by ${CASES} cases`,
      "mutants",
      (measurement) => measurement.killed,
      "as many",
    );
    yield createRow(
      "Testing the mutants",
      "mutants/s",
      (measurement) => measurement.mutants / measurement.mutantSeconds,
      "at least 50x",
    );
    yield createRow(
      "The whole command",
      "mutants/s",
      (measurement) => measurement.mutants / measurement.seconds,
      "at least 50x",
    );
    yield createRow(
      "The whole command, repeated on unchanged files",
      "mutants/s",
      (measurement) => measurement.mutants / measurement.seconds,
      "at least 50x",
      cachedResult,
    );
  } finally {
    rmSync(directory, { recursive: true });
  }
}
