import type { Progress } from "../engine/run.ts";
import { formatCount } from "../report/text.ts";

/** Interval between progress lines when stderr is not a TTY. A TTY gets one line that is updated in place. */
const LOG_INTERVAL_MS = 10_000;

export interface Display<State = Progress> {
  update(progress: State): void;
  /** Erases the progress line, so that other output can be printed. */
  clear(): void;
}

function formatProgress({ phase, seconds, cases, findings, pendingFailureCount }: Progress): string {
  const pendingSuffix = pendingFailureCount > 0 ? `, ${formatCount(pendingFailureCount, "failure")} to shrink` : "";
  return `${phase}: ${seconds.toFixed(0)} s, ${formatCount(cases, "case")}, ${formatCount(findings, "finding")}${pendingSuffix}`;
}

export async function createProgressDisplay(): Promise<Display> {
  const { update, clear } = await createLineDisplay();
  return { update: (progress) => update(formatProgress(progress)), clear };
}

export async function createLineDisplay(): Promise<Display<string>> {
  // log-update prints nothing on a TTY with zero rows, as in CI, and emits cursor movements on any other.
  if (process.stderr.isTTY && process.stderr.rows > 0 && process.env.TERM !== "dumb") {
    const logUpdate = (await import("log-update")).createLogUpdate(process.stderr, { showCursor: true });
    return { update: (line) => logUpdate(line), clear: () => logUpdate.clear() };
  }
  let lastLogMs = performance.now();
  const update = (line: string): void => {
    if (performance.now() - lastLogMs < LOG_INTERVAL_MS) return;
    lastLogMs = performance.now();
    console.error(line);
  };
  return { update, clear: () => undefined };
}
