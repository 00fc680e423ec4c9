/** Engine overhead and scaling, measured in wall time through the CLI. */
import type { RunRecord } from "../src/engine/record.ts";
import type { BenchmarkRow } from "./measure.ts";
import { createProject, runFuzzCommand } from "./project.ts";

/** A suite whose generator, subject and oracle do almost no work. */
const NOOP_CONFIG = `export default { suites: [{
  name: "idle",
  summary: "",
  generator: { createBatch: ({ random }) => () => ({ case: [random.nextUint32(), 1, 2], valid: true }) },
  oracle: { computeExpected: (items) => items[0], evaluateExecution: (_items, { output }, first) => ({ kind: output === first ? "pass" : "undecided" }), serializeExpected: String },
  subjects: [{ name: "first", summary: "", isDefault: true, load: async () => ({ run: (items) => items[0] }) }],
}] };`;

const getCaseRate = ({ cases, searchSeconds }: RunRecord): number => cases / searchSeconds;

export default async function* benchmarkEngine(): AsyncIterable<BenchmarkRow> {
  const noopRecord = await runFuzzCommand(
    createProject({ "quarrel.config.mjs": NOOP_CONFIG }),
    "idle --time 3s --workers 1",
  );
  yield { label: "the engine alone", unit: "µs per case", quarrel: 1e6 / getCaseRate(noopRecord), target: "under 5" };

  for (const suite of ["numerics --subject ml-matrix/lu", "predicates"]) {
    const measureRate = async (workers: number): Promise<number> =>
      getCaseRate(await runFuzzCommand(createProject(), `${suite} --time 10s --seed 1 --workers ${workers}`));
    const peer = { name: "one worker", value: await measureRate(1) };
    const separateRuns = {
      name: "two separate runs at once",
      value: (await Promise.all([1, 1].map(measureRate))).reduce((sum, rate) => sum + rate),
    };
    const quarrel = await measureRate(2);
    yield { label: `two workers, ${suite}`, unit: "cases/s", quarrel, peer, target: "at least 1.7x" };
    yield { label: `two workers, ${suite}`, unit: "cases/s", quarrel, peer: separateRuns };
  }
}
