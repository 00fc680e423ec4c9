const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** The maximum duration. Node's timers support at most 24 days. */
export const DURATION_MS_MAX = 20 * 24 * UNIT_MS.h;

/**
 * Parses `90s`, `1.5h` or `1h30m`; a bare number is seconds. Returns undefined for other input, for zero and above
 * `DURATION_MS_MAX`.
 */
export function parseDurationMs(text: string): number | undefined {
  const normalized = /^[\d.]+$/.test(text) ? `${text}s` : text;
  if (!/^(?:[\d.]+(?:ms|s|m|h))+$/.test(normalized)) return undefined;
  const ms = [...normalized.matchAll(/([\d.]+)([a-z]+)/g)].reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * UNIT_MS[unit],
    0,
  );
  return ms > 0 && ms <= DURATION_MS_MAX ? ms : undefined;
}
