import { expect, test } from "vitest";
import { getBatchRange } from "../../src/engine/batch-ranges.ts";
import { splitBatchIntoRounds } from "../../src/engine/batch-rounds.ts";
import { Campaign } from "../../src/engine/campaign.ts";
import { migrateCheckpoint } from "../../src/engine/migrations.ts";
import { createSearchStats } from "../../src/engine/stats.ts";
import type { Target } from "../../src/engine/target.ts";

const TARGET = { suite: { name: "any", hasGenericGenerator: true }, subjects: [] } as unknown as Target;

function runBatches(campaign: Campaign, count: number, getDurationMs = (_task) => 1, discoveries = []) {
  return Array.from({ length: count }, () => {
    const task = campaign.getNextTask(100);
    const stats = { ...createSearchStats([]), ms: getDurationMs(task), cases: task.size };
    campaign.mergeResult(task, { stats, counterexamples: [], discoveries }, 100);
    return task;
  });
}

function createBlockDiscovery(id, isGenerated, relevance?) {
  return { input: id, isGenerated, features: [{ id, block: { id, branchId: id, armCount: 1 }, relevance }] };
}

test.each([
  ["the generator covers all code", [createBlockDiscovery(1, true)], 1 / 3],
  ["the cases reach changed code", [createBlockDiscovery(1, true, "change")], 0.6],
  ["mutation covers much more code", [createBlockDiscovery(1, true), createBlockDiscovery(2, false)], 0.92],
])("the guided share of a timed run, if %s", (_, discoveries, expectedShare) => {
  const getDurationMs = ({ guidance }) => (guidance ? 10 : 1);
  const tasks = runBatches(new Campaign(TARGET, { seed: 1 }), 3000, getDurationMs, discoveries);
  const sumDurations = (batches) => batches.reduce((sum, task) => sum + getDurationMs(task), 0);

  expect(sumDurations(tasks.filter(({ guidance }) => guidance)) / sumDurations(tasks)).toBeCloseTo(expectedShare, 1);
});

test("a slow subject gets small guided batches of small generated cases", () => {
  const tasks = runBatches(new Campaign(TARGET, { seed: 1 }), 200, ({ size }) => 5 * size);

  expect(tasks.findLast(({ guidance }) => guidance)).toMatchObject({ size: 12, guidance: { candidateCount: 5 } });
});

test("a timed run plans no guided batch before its corpus has run", () => {
  const campaign = new Campaign(TARGET, { seed: 1, seeds: [] });

  expect(runBatches(campaign, 9).filter(({ guidance }) => guidance)).toEqual([]);
  campaign.createSeedBatches();
  expect(runBatches(campaign, 9).filter(({ guidance }) => guidance)).not.toEqual([]);
});

test("guided batches skip no entry of the generator's boundary schedule", () => {
  const unguided = runBatches(new Campaign(TARGET, { seed: 1, runs: 1e6, seeds: [] }), 400).filter(
    ({ guidance }) => !guidance,
  );

  expect(unguided.map(({ firstCase }) => firstCase)).toEqual(
    [0, ...unguided.map(({ firstCase, size }) => firstCase + size)].slice(0, -1),
  );
});

test("a timed run sizes its batches for the workers of a distributed run", () => {
  const campaign = new Campaign(TARGET, { seed: 1 });
  runBatches(campaign, 300, ({ size }) => size / 100);
  expect(campaign.getNextTask(100).size).toBe(512);
  expect(campaign.getNextTask(100, undefined, 1000).size).toBeCloseTo(100_000, -1);
});

test("the rounds of a large batch have their own seeds, and cover its cases once", () => {
  const rounds = splitBatchIntoRounds({ seed: 1, index: 5000, firstCase: 100, size: 1100 });
  expect(rounds.map(({ firstCase, size }) => [firstCase, size])).toEqual([
    [100, 512],
    [612, 512],
    [1124, 76],
  ]);
  expect(new Set(rounds.map(({ seed }) => seed)).size).toBe(3);
});

test.each([100, 4096, 4097, 50_000])("a version 1 checkpoint at batch %d resumes without skipping a case", (merged) => {
  const nextCase = merged < 256 ? 2048 + (merged - 48) * 256 : 55_296 + (merged - 256) * 512;
  const [{ mergedCount }] = migrateCheckpoint({ runs: 1e9, suites: [{ merged, tally: {} }], leads: [] }).suites;
  const { firstCase, size } = getBatchRange(mergedCount);
  expect([firstCase <= nextCase, nextCase < firstCase + size]).toEqual([true, true]);
});
