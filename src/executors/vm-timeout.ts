/** Interrupts synchronous code that does not return or that calls `process.exit`, without terminating the process. */
import { createContext, Script } from "node:vm";

const context = createContext({ work: undefined });
const callbackScript = new Script("work()");

/**
 * Runs `callback` synchronously. Returns false if it exceeds `timeoutMs`. Each call starts a timer thread (about 45
 * µs), so one call should cover many cases.
 */
export function runWithTimeout(timeoutMs: number, callback: () => void): boolean {
  context.work = callback;
  try {
    callbackScript.runInContext(context, { timeout: Math.ceil(timeoutMs), displayErrors: false });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return false;
    throw error;
  }
}

/** Replaces `process.exit` with a function that calls `onExit` and throws. Returns a function that restores it. */
export function interceptExit(onExit: (status: unknown) => void): () => void {
  const { exit } = process;
  process.exit = (status): never => {
    onExit(status);
    throw new Error(`process.exit(${status ?? ""}) was called`);
  };
  return () => {
    process.exit = exit;
  };
}
