/** The options that `fuzz` and `diff` share. */
import { UsageError } from "../core/errors.ts";
import type { RunOptions } from "../engine/run.ts";
import type { Shard } from "../engine/shard.ts";
import type { SharedOptions } from "./setup.ts";

const DEFAULT_TIME_MS = 20_000;

export interface SearchOptions extends SharedOptions {
  readonly runs?: number;
  readonly time?: number;
  readonly resume?: boolean;
  readonly shard?: Shard;
  readonly observations?: string;
}

export function resolveSearchBudget(
  options: SearchOptions,
): Pick<RunOptions, "runs" | "timeMs" | "shard" | "resume" | "observations" | "measuresCoverage"> {
  const { runs, time = DEFAULT_TIME_MS, shard, resume, observations } = options;
  if (shard && options.seed === undefined)
    throw new UsageError("--shard requires --seed, with the same value for every shard.");
  return { runs, timeMs: runs === undefined ? time : undefined, shard, resume, observations, measuresCoverage: true };
}
