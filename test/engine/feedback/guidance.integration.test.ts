import { join } from "node:path";
import { expect, test } from "vitest";
import { Campaign } from "../../../src/engine/campaign.ts";
import { createSearchStats } from "../../../src/engine/stats.ts";
import { InProcessWorker } from "../../../src/engine/workers/in-process-worker.ts";
import { prepareTarget } from "../../../src/fuzz.ts";
import { createProject } from "../../support/cli.ts";
import {
  FAULTY_PLANS,
  FAULTY_TOTALS,
  getCorruptedFields,
  JOB_SCHEMA,
  ORDER_SCHEMA,
  removeBugs,
} from "../../support/guarded-bugs.ts";
import { createPricerSource, getFieldName, NESTED_BUGS, SHIPMENT_SCHEMA } from "../../support/nested-bugs.ts";

const GUIDED_CASES_MAX = 120_000;
const NESTED = Object.keys(NESTED_BUGS);

async function createTarget(schema, faultySource, referenceSource) {
  const directory = createProject({ "faulty.mjs": faultySource, "sound.mjs": referenceSource });
  const subjects = { faulty: join(directory, "faulty.mjs") };
  return (await prepareTarget({ name: "own", schema, reference: join(directory, "sound.mjs"), subjects }, {})).target;
}

test.each([
  ["nested ifs", SHIPMENT_SCHEMA, createPricerSource(NESTED), createPricerSource([]), NESTED.map(getFieldName)],
  [
    "chains, helpers and guards",
    ORDER_SCHEMA,
    FAULTY_TOTALS,
    removeBugs(FAULTY_TOTALS),
    getCorruptedFields(FAULTY_TOTALS),
  ],
  ["computed values", JOB_SCHEMA, FAULTY_PLANS, removeBugs(FAULTY_PLANS), getCorruptedFields(FAULTY_PLANS)],
])("guided batches alone find every bug behind %s", async (_, schema, faultySource, referenceSource, fields) => {
  const target = await createTarget(schema, faultySource, referenceSource);
  const campaign = new Campaign(target, { seed: 1, runs: 1e9, seeds: [] });
  const worker = new InProcessWorker(() => target);
  const emptyResult = { stats: createSearchStats(["faulty"]), counterexamples: [], discoveries: [] };
  let missedFields = fields;
  while (missedFields.length > 0 && campaign.stats.guided < GUIDED_CASES_MAX) {
    const task = campaign.getNextTask(0);
    for (const { result } of campaign.mergeResult(task, task.guidance ? await worker.runTask(task) : emptyResult, 0)) {
      missedFields = missedFields.filter((field) => !result.signature.includes(field));
    }
  }
  expect(missedFields).toEqual([]);
});

test("in a timed run, the generator's covered rules count as features without a guided batch", async () => {
  const target = await createTarget(SHIPMENT_SCHEMA, createPricerSource([]), createPricerSource([]));
  const campaign = new Campaign(target, { seed: 1 });
  const worker = new InProcessWorker(() => target);
  const tasks = Array.from({ length: 30 }, () => campaign.getNextTask(0, Date.now() + 3_600_000));
  for (const task of tasks) campaign.mergeResult(task, await worker.runTask(task), 0);
  expect(campaign.stats.guided).toBe(0);
  expect(campaign.corpus.featureCount).toBeGreaterThan(10);
});
