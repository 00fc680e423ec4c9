import { expect, onTestFinished, test } from "vitest";
import { requestBaseline, requestBaselineCheck } from "../../../src/engine/triage/baseline-tasks.ts";
import { InProcessWorker } from "../../../src/engine/workers/in-process-worker.ts";
import { WorkerPool } from "../../../src/engine/workers/pool.ts";
import { prepareTarget } from "../../../src/fuzz.ts";

const SCOPE = { suite: "count", subject: "subject" };
const HANGING_CASE = -1;

/** Returns a target with its own state. An interrupted call leaves `isBusy` set, which changes the wrong outputs. */
async function createTarget() {
  let isBusy = false;
  const subject = (count) => {
    const wasBusy = isBusy;
    isBusy = true;
    while (count === HANGING_CASE);
    isBusy = wasBusy;
    return count > 150 ? count + (wasBusy ? 2 : 1) : count;
  };
  const schema = { type: "integer", minimum: 0, maximum: 200 };
  const definition = { name: "count", schema, subjects: { subject }, reference: (count) => count };
  return { ...(await prepareTarget(definition, {})).target, timeoutMs: 200 };
}

async function createPool() {
  const targets = [await createTarget(), await createTarget(), await createTarget()];
  const pool = new WorkerPool(() => {
    const target = targets.pop();
    return new InProcessWorker(() => target);
  }, 1);
  onTestFinished(() => pool.close());
  return pool;
}

test("the state that an interrupted call leaves affects neither the recording nor the check of a baseline", async () => {
  const expectedBaseline = await requestBaseline(await createPool(), SCOPE);
  const pool = await createPool();
  await pool.evaluateCases({ ...SCOPE, inputs: [HANGING_CASE], shouldDiagnose: false });
  const checkInCorruptedWorker = await pool.runTask({
    ...SCOPE,
    type: "check-baselines",
    baselines: [expectedBaseline],
  });

  const baseline = await requestBaseline(pool, SCOPE);
  const check = await requestBaselineCheck(pool, SCOPE, [expectedBaseline]);

  expect(checkInCorruptedWorker.violations).not.toEqual([]);
  expect(baseline).toEqual(expectedBaseline);
  expect(check.violations).toEqual([]);
});
