/**
 * Splits a large batch into rounds, which a worker executes like separate batches and merges into one result. Memory
 * use and case variety therefore do not depend on the batch size.
 */
import { mixSeed } from "../core/random.ts";
import { ROUND_SIZE } from "./batch-ranges.ts";
import { addCounts } from "./stats.ts";
import type { BatchResult, BatchTask } from "./workers/tasks.ts";

/**
 * Splits `task` into rounds, of which only the first is observed. Guided rounds generate few cases, and do not advance
 * the boundary schedule.
 */
export function splitBatchIntoRounds(task: BatchTask): BatchTask[] {
  const { seed, firstCase, size, guidance, observe } = task;
  if (size <= ROUND_SIZE) return [task];
  return Array.from({ length: Math.ceil(size / ROUND_SIZE) }, (_, round) => ({
    ...task,
    seed: mixSeed(seed, round),
    firstCase: guidance ? firstCase : firstCase + round * ROUND_SIZE,
    size: Math.min(ROUND_SIZE, size - round * ROUND_SIZE),
    observe: round === 0 ? observe : undefined,
  }));
}

/** Merges the results of two rounds. The statistics of `earlier` are modified in place. */
export function mergeRoundResults(earlier: BatchResult, later: BatchResult): BatchResult {
  return {
    stats: addCounts(earlier.stats, later.stats),
    counterexamples: [...earlier.counterexamples, ...later.counterexamples],
    discoveries: [...earlier.discoveries, ...later.discoveries],
    covered: [...(earlier.covered ?? []), ...(later.covered ?? [])],
    observations: earlier.observations,
    cpuMs: (earlier.cpuMs ?? 0) + (later.cpuMs ?? 0),
    notes: later.notes ?? earlier.notes,
  };
}
