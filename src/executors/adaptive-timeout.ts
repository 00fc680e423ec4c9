/**
 * The adaptive timeout of one subject during a search. Waiting for the full timeout on every hang would consume the
 * run, so a call is interrupted once it takes far longer than similar calls. This is a soft timeout: a finding requires
 * the call to exceed the full timeout.
 */
import { readSystemClockMs } from "./timeout-policy.ts";

/** The timeout until a subject has timed out once. Before that, an interruption is probably a false positive. */
const LENIENT_TIMEOUT = { factor: 100, floorMs: 500 };
const STRICT_TIMEOUT = { factor: 30, floorMs: 40 };
/**
 * The timeout for a reference function that has timed out `timeoutCount` times. It can be short, because a false
 * timeout only makes one case undecided, whereas the strict timeout on every hang would consume the run.
 */
const REFERENCE_TIMEOUT = { factor: 8, floorMs: 5, timeoutCount: 3 };
/**
 * The maximum duration decays with each completed call, because it is often caused by a system pause and not by the
 * subject.
 */
const DECAY_FACTOR = 0.995;

/** A subject with this many timeouts and no completed call is unresponsive. */
const UNRESPONSIVE_TIMEOUT_COUNT = 3;

export class AdaptiveTimeout {
  readonly readClockMs: () => number;
  /** True once the subject is known to time out. */
  hasTimedOut = false;
  /**
   * The timeout multiplier. It increases each time a call exceeds the soft timeout but completes within the full
   * timeout.
   */
  timeoutFactor = 1;
  isReferenceFunction = false;
  /** True if the strict timeout applies even before the subject's first timeout. */
  isStrict = false;
  private timeoutCount = 0;
  private didLastCallTimeOut = false;
  private slowestMs: number | undefined;
  private readonly slowestByRegion = new Map<string, { ms: number }>();

  constructor(readClockMs = readSystemClockMs) {
    this.readClockMs = readClockMs;
  }

  get isUnresponsive(): boolean {
    return this.timeoutCount >= UNRESPONSIVE_TIMEOUT_COUNT && this.slowestMs === undefined;
  }

  getTimeoutMs(region: string, fullTimeoutMs: number): number {
    const regionStats = this.hasTimedOut || this.isStrict ? this.slowestByRegion.get(region) : undefined;
    const slowestMs = regionStats?.ms ?? this.slowestMs ?? (this.hasTimedOut ? 0 : fullTimeoutMs);
    const hangsOften = this.isReferenceFunction && this.timeoutCount >= REFERENCE_TIMEOUT.timeoutCount;
    const strictTimeout = hangsOften ? REFERENCE_TIMEOUT : STRICT_TIMEOUT;
    const { factor, floorMs } = regionStats || this.isUnresponsive ? strictTimeout : LENIENT_TIMEOUT;
    // Rounds up to a multiple of `floorMs`, so that consecutive cases have equal timeouts and share a guard.
    return Math.min(
      fullTimeoutMs,
      this.timeoutFactor * floorMs * Math.max(1, Math.ceil((factor * slowestMs) / floorMs)),
    );
  }

  recordTimeout(): void {
    this.hasTimedOut = true;
    this.timeoutCount++;
    this.didLastCallTimeOut = true;
  }

  recordCompletion(region: string, elapsedMs: number): void {
    const regionStats = this.slowestByRegion.get(region);
    // The first call after a timeout includes its garbage collection or restart cost.
    const isOutlier = this.didLastCallTimeOut && regionStats !== undefined;
    this.didLastCallTimeOut = false;
    if (isOutlier) return;
    this.slowestMs = Math.max(elapsedMs, (this.slowestMs ?? 0) * DECAY_FACTOR);
    if (regionStats) regionStats.ms = Math.max(elapsedMs, regionStats.ms * DECAY_FACTOR);
    else this.slowestByRegion.set(region, { ms: elapsedMs });
  }
}
