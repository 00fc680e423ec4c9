import { createContext, Script } from "node:vm";
import { UsageError } from "./errors.ts";

/** The timeout of one match. A match without backtracking takes microseconds, so system load cannot cause a timeout. */
const TIMEOUT_SECONDS = 3;

const script = new Script("regex.test(text)");
let context: object | undefined;

/** Runs `regex.test(text)` with a timeout, for a pattern that has no automaton and may backtrack catastrophically. */
export function testRegexWithTimeout(regex: RegExp, text: string): boolean {
  context ??= createContext();
  try {
    return script.runInContext(Object.assign(context, { regex, text }), { timeout: TIMEOUT_SECONDS * 1000 });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new UsageError(
      `The pattern ${JSON.stringify(regex.source)} backtracks for over ${TIMEOUT_SECONDS} seconds on a string of ${text.length} characters.`,
    );
  }
}
