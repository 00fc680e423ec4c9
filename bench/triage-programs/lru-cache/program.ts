export interface Operation {
  kind: "get" | "set";
  key: "a" | "b" | "c" | "d";
  /** A get ignores this value. @maxLength 6 */
  value: string;
  /** Seconds since the preceding operation. @asType integer @minimum 0 @maximum 5 */
  delaySeconds: number;
}

export interface Trace {
  /** @maxItems 12 */
  operations: Operation[];
}

export interface CacheOptions {
  /** @asType integer @minimum 1 @maximum 3 */
  capacity: number;
  /** @asType integer @minimum 1 @maximum 20 */
  ttlSeconds: number;
}

export interface CacheReport {
  hitCount: number;
  missCount: number;
  evictionCount: number;
  contents: Record<string, string>;
}

/** Replays `trace` on a least-recently-used cache. An expired entry stays until it is read, replaced or evicted. */
export function replayTrace(trace: Trace, options: CacheOptions): CacheReport {
  const entries = new Map<string, { value: string; expiresAt: number }>();
  const report: CacheReport = { hitCount: 0, missCount: 0, evictionCount: 0, contents: {} };
  let currentTime = 0;
  for (const { kind, key, value, delaySeconds } of trace.operations) {
    currentTime += delaySeconds;
    const entry = entries.get(key);
    if (kind === "set") {
      if (!entry && entries.size >= options.capacity) {
        const [oldestKey] = entries.keys();
        entries.delete(oldestKey);
        report.evictionCount++;
      }
      entries.delete(key);
      entries.set(key, { value, expiresAt: currentTime + options.ttlSeconds });
    } else if (entry === undefined) {
      report.missCount++;
    } else if (currentTime >= entry.expiresAt) {
      entries.delete(key);
      report.missCount++;
    } else {
      entries.delete(key);
      entries.set(key, entry);
      report.hitCount++;
    }
  }
  for (const [key, entry] of entries) report.contents[key] = entry.value;
  return report;
}
