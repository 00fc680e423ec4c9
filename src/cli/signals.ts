import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** npm forwards the SIGINT that the terminal has already sent, so a second signal within this window is a duplicate. */
const DUPLICATE_SIGNAL_WINDOW_MS = 500;

/**
 * Calls `process.exit` on a signal, so that exit handlers terminate the workers. If set, `onShutdown` handles the first
 * signal instead.
 */
export function handleSignals(onShutdown?: (exitCode: number) => void): void {
  let firstSignalMs: number | undefined;
  for (const signal of SIGNALS) {
    const exitCode = 128 + constants.signals[signal];
    process.on(signal, () => {
      if (onShutdown && firstSignalMs === undefined) onShutdown(exitCode);
      firstSignalMs ??= performance.now();
      if (!onShutdown || performance.now() - firstSignalMs > DUPLICATE_SIGNAL_WINDOW_MS) process.exit(exitCode);
    });
  }
}
