import { describe, expect, test } from "vitest";
import { Campaign, type CampaignOptions } from "../../src/engine/campaign.ts";
import { migrateCheckpoint } from "../../src/engine/migrations.ts";
import { getShardBatchIndex } from "../../src/engine/shard.ts";
import { createSearchStats } from "../../src/engine/stats.ts";
import type { Target } from "../../src/engine/target.ts";
import type { BatchTask } from "../../src/engine/workers/tasks.ts";

const TARGET = { suite: { name: "any" }, subjects: [] } as unknown as Target;

/** Returns every batch of a search in which each guided batch adds to the corpus. The newest batch completes first. */
function runAllBatches(options: CampaignOptions, target = TARGET) {
  const campaign = new Campaign(target, options);
  const completedTasks: BatchTask[] = [];
  const inFlightTasks: BatchTask[] = [];
  for (;;) {
    for (let task = campaign.getNextTask(0); task; task = campaign.getNextTask(0)) inFlightTasks.push(task);
    const task = inFlightTasks.pop();
    if (!task) return completedTasks;
    const discoveries = task.guidance ? [{ input: task.index, features: [`${task.index}`], hasBranch: true }] : [];
    campaign.mergeResult(task, { stats: createSearchStats([]), counterexamples: [], discoveries }, 0);
    completedTasks.push(task);
  }
}

describe.each([2, 3, 7, 40])("%i shards", (count) => {
  const shards = Array.from({ length: count }, (_, index) => ({ index: index + 1, count }));
  const sortByIndex = (tasks: BatchTask[]) => tasks.sort((left, right) => left.index - right.index);

  test.each([
    { runs: 100, seeds: undefined },
    { runs: 300_001, seeds: undefined },
    { runs: 300_001, seeds: [] },
  ])("run the same batches with the same parents as an unsharded run: %o", (options) => {
    const unsharded = sortByIndex(runAllBatches({ seed: 5, ...options }));

    const sharded = sortByIndex(shards.flatMap((shard) => runAllBatches({ seed: 5, ...options, shard })));

    expect(unsharded.reduce((sum, { size }) => sum + size, 0)).toBe(options.runs);
    expect(unsharded.some(({ guidance }) => guidance?.parents.length)).toBe(options.runs > 100);
    expect(sharded).toEqual(unsharded);
  });

  test("are assigned batches round-robin in a timed run", () => {
    const indexes = [0, 1, 2].flatMap((position) =>
      shards.map((shard) => getShardBatchIndex(position, shard, Infinity)),
    );

    expect(indexes).toEqual([...Array(3 * count).keys()]);
  });
});

test("a shard of a version 1 checkpoint resumes on the batches that it had, although guidance now starts earlier", () => {
  const options = { seed: 5, runs: 20_000, shard: { index: 2, count: 3 } };
  const { suites } = migrateCheckpoint({ suites: [{ merged: 20, tally: createSearchStats([]) }], leads: [] });
  const genericTarget = { ...TARGET, suite: { ...TARGET.suite, hasGenericGenerator: true } };

  const indexes = runAllBatches({ ...options, resumed: suites[0] }, genericTarget).map(({ index }) => index);

  // Version 1 assigned the first 256 batches round-robin.
  expect(indexes.toSorted((left, right) => left - right).slice(0, 4)).toEqual([61, 64, 67, 70]);
});
