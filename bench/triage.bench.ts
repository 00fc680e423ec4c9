/** The cost of triage, the cost of known failures, and whether accepted numerics findings hide a new bug. */
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { loadTarget } from "../src/config/targets.ts";
import type { NumericsRequest } from "../src/contracts/numerics.ts";
import { stringifyJson } from "../src/core/json-text.ts";
import type { FunctionSubject } from "../src/core/subject.ts";
import type { RunRecord } from "../src/engine/record.ts";
import { runFuzz } from "../src/engine/run.ts";
import type { Target } from "../src/engine/target.ts";
import { createInProcessWorkerFactory } from "../src/fuzz.ts";
import { createPlantedEngine, PLANTED } from "../test/support/planted-numerics.mjs";
import { type BenchmarkRow, computeMedian } from "./measure.ts";
import { CLI, createProject } from "./project.ts";

const ROUNDS = 5;
const ORDER_SCHEMA = {
  type: "object",
  required: ["qty", "cents"],
  additionalProperties: false,
  properties: {
    qty: { type: "integer", minimum: 0, maximum: 200 },
    cents: { type: "integer", minimum: 1, maximum: 50_000 },
  },
};
const createSource = (total: string): string => `export default ({ qty, cents }) => ({ total: ${total} });\n`;

/** Returns the record of a search on the command line, with the CPU time of all its processes. */
async function runSearch(
  directory: string,
  subject: string,
  runs: number,
): Promise<RunRecord & { cpuSeconds: number }> {
  const command = `"$0" "$1" fuzz --schema order.json --subject ./${subject} --oracle ./reference.mjs --workers 1 --seed 1 --runs ${runs} --json --fixtures ${subject}.fixtures; times >&2`;
  const { stdout, stderr } = await execa("bash", ["-c", command, process.execPath, CLI], { cwd: directory });
  const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return {
    ...JSON.parse(stdout),
    cpuSeconds: times.reduce((sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds), 0),
  };
}

async function* measureCosts(): AsyncGenerator<BenchmarkRow> {
  const files = {
    "order.json": JSON.stringify(ORDER_SCHEMA),
    "reference.mjs": createSource("qty * cents"),
    "correct.mjs": createSource("cents * qty"),
    "faulty.mjs": createSource("Math.min(qty, 80) * cents"),
  };
  const triageSeconds: number[] = [];
  const rateRatios: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const directory = createProject(files);
    const [correct, faulty] = [
      await runSearch(directory, "correct.mjs", 200),
      await runSearch(directory, "faulty.mjs", 200),
    ];
    triageSeconds.push(faulty.cpuSeconds - correct.cpuSeconds);
    for (const { fixture } of faulty.findings) {
      const file = join(directory, fixture);
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), accepted: { reason: "known" } }));
    }
    const [passing, known] = [
      await runSearch(directory, "correct.mjs", 100_000),
      await runSearch(directory, "faulty.mjs", 100_000),
    ];
    rateRatios.push(passing.cpuSeconds / known.cpuSeconds);
  }
  yield { label: "Triage of one finding", unit: "CPU s", quarrel: computeMedian(triageSeconds), target: "under 0.3" };
  yield {
    label: "Case rate with over half of the cases failing as accepted",
    unit: "of a passing run",
    quarrel: computeMedian(rateRatios),
    target: "at least 0.7",
  };
}

type Engine = (request: NumericsRequest) => unknown;

/**
 * Returns an engine that behaves like `run`, except on requests where the planted bug `name` changes a correct engine's
 * result.
 */
function plantBug(run: Engine, name: string): Engine {
  const [correct, planted]: Engine[] = [createPlantedEngine(), createPlantedEngine(name)];
  const describeResult = (engine: Engine, request: NumericsRequest): string => {
    try {
      return stringifyJson(engine(structuredClone(request)));
    } catch (error) {
      return String(error);
    }
  };
  return (request) => (describeResult(correct, request) === describeResult(planted, request) ? run : planted)(request);
}

/** Adds each planted bug to a route with committed acceptances. Counts the bugs that the route executes and that fail the run. */
async function* measureNumericsAcceptance(): AsyncGenerator<BenchmarkRow> {
  for (const route of ["mathjs/lusolve", "ml-matrix/evd"]) {
    const target = await loadTarget("numerics", { subjects: [route] }, { directory: process.cwd() });
    const subject = (await target.subjects[0].load()) as FunctionSubject<never>;
    const operation = route.includes("evd") ? "eigenvalues" : "solve";
    const names = Object.keys(PLANTED).filter((name) => PLANTED[name as keyof typeof PLANTED].operation === operation);
    let detectedCount = 0;
    for (const name of names) {
      const workarounds = subject.workarounds?.map((workaround) => ({
        ...workaround,
        run: plantBug(workaround.run as Engine, name),
      }));
      const subjects = [
        {
          ...target.subjects[0],
          load: async () => ({ ...subject, workarounds, run: plantBug(subject.run as Engine, name) }),
        },
      ];
      const planted = { ...target, subjects } as Target;
      const fixtures = mkdtempSync(join(createProject(), "fixtures-"));
      cpSync("test/regressions/numerics", join(fixtures, "numerics"), { recursive: true });
      const stop = new AbortController();
      const { findings } = await runFuzz([planted], {
        seed: 1,
        runs: 50_000,
        workers: 1,
        fixtures,
        createWorker: createInProcessWorkerFactory(planted),
        signal: stop.signal,
        onFinding: ({ accepted }) => accepted || stop.abort(),
      });
      if (findings.some(({ accepted }) => !accepted)) detectedCount++;
      else console.error(`${route} passes with ${name}`);
    }
    yield {
      label: `Planted bugs that fail the run of ${route}`,
      unit: `of ${names.length}`,
      quarrel: detectedCount,
      target: "all",
    };
  }
}

export default async function* runBenchmark(): AsyncGenerator<BenchmarkRow> {
  yield* measureCosts();
  yield* measureNumericsAcceptance();
}
