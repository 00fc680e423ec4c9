/** Computes the fraction of a batch that each subject executes. */
import { type SearchStats, type SubjectStats, sumCounts } from "./stats.ts";

/**
 * A region with a higher rate of timeouts and crashes is throttled, because each costs as much as thousands of calls.
 */
const FAILURE_RATE_MAX = 1 / 2000;
/** Fewer timeouts and crashes than this may be caused by machine load. */
const FAILURE_COUNT_MIN = 3;
/**
 * A subject that hangs or crashes at this rate in every region is throttled everywhere, because it is unlikely to yield
 * more findings.
 */
const ALWAYS_FAILING = { rate: 0.9, failureCount: 6 };
/** The minimum sampling rate. No region is excluded entirely, because it may contain another bug. */
const REGION_SAMPLING_RATE_MIN = 1 / 200;
/**
 * In a timed run, the maximum ratio of a subject's time to that of the fastest subject, or of generation and
 * evaluation.
 */
const COST_RATIO_MAX = 2;
/** The maximum sampling weight of a suite or subject with a recent discovery. */
const DISCOVERY_WEIGHT_MAX = 4;

/**
 * Returns reduced sampling rates for the regions in which a subject hangs or crashes more than in its others. Depends
 * only on counts.
 */
export function computeThrottling({
  setbacksByRegion,
  callsByRegion,
}: SubjectStats): Record<string, number> | undefined {
  const failureCounts = new Map(Object.entries(setbacksByRegion));
  if (failureCounts.size === 0) return undefined;
  const getFailureRate = (region: string): number => (failureCounts.get(region) ?? 0) / callsByRegion[region];
  const minRate = Math.min(...Object.keys(callsByRegion).map(getFailureRate));
  const isAlwaysFailing = minRate > ALWAYS_FAILING.rate && sumCounts(setbacksByRegion) >= ALWAYS_FAILING.failureCount;
  const toleratedRate = isAlwaysFailing ? FAILURE_RATE_MAX : Math.max(FAILURE_RATE_MAX, minRate);
  return Object.fromEntries(
    [...failureCounts]
      .filter(([region, count]) => count >= FAILURE_COUNT_MIN && getFailureRate(region) > toleratedRate)
      .map(([region]) => [region, Math.max(REGION_SAMPLING_RATE_MIN, toleratedRate / getFailureRate(region))]),
  );
}

/**
 * Returns a weight from 1 to `DISCOVERY_WEIGHT_MAX`, which is high while the last discovery is recent relative to the
 * elapsed time.
 */
export function computeDiscoveryWeight(lastDiscoverySeconds: number, seconds: number): number {
  const age = (seconds - lastDiscoverySeconds) / (1 + seconds / 4);
  return 1 + (DISCOVERY_WEIGHT_MAX - 1) * Math.exp(-age);
}

/**
 * Returns each subject's sampling rate for the next batch of a timed run, so that a slow subject does not starve the
 * others.
 */
export function computeSamplingRates(
  stats: SearchStats,
  subjects: readonly SubjectStats[],
  weights: readonly number[],
): number[] {
  const costs = subjects.map(({ ms, offered }) => (offered > 0 ? ms / offered : 0));
  const sharedCostMs = subjects.reduce((rest, { ms }) => rest - ms, stats.ms) / Math.max(1, stats.cases);
  const baseMs = Math.max(sharedCostMs, Math.min(...costs));
  const minWeight = Math.min(...weights);
  return costs.map((cost, index) =>
    cost > baseMs && baseMs > 0 ? Math.min(1, (COST_RATIO_MAX * baseMs * weights[index]) / (minWeight * cost)) : 1,
  );
}
