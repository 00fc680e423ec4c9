// A timed run of the engine in one process, as in the library's `fuzz`. `QUARREL_DIST` is the build's `src` directory.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const importBuilt = (path) => import(pathToFileURL(join(process.env.QUARREL_DIST, path)).href);

export default async function runSearch({ entryUrl, seed, enforceDeadline, reportFailure }) {
  const { createInProcessWorkerFactory, prepareTarget } = await importBuilt("fuzz.js");
  const { runFuzz } = await importBuilt("engine/run.js");
  const [schema, buggy, reference] = ["schema.json", "buggy.mjs", "fixed.mjs"].map((name) =>
    fileURLToPath(new URL(name, entryUrl)),
  );
  const { target } = await prepareTarget({ name: "entry", schema, reference, subjects: { buggy } }, {});
  const worker = createInProcessWorkerFactory(target)();
  async function runTask(task) {
    const result = await worker.runTask(task);
    if (task.type !== "batch") return result;
    const failure = result.counterexamples.find((counterexample) => counterexample.result.kind !== "hang");
    if (failure) reportFailure(failure.input);
    enforceDeadline();
    return { ...result, counterexamples: [] };
  }
  const createWorker = () => ({ runTask, close: () => worker.close() });
  await runFuzz([target], { seed, timeMs: 3_600_000, workers: 1, createWorker, fixtures: mkdtempSync("fixtures-") });
}
