/** Extends the setup of a command to exports that are named on the command line, or that a change affects. */
import { createWorkerFactory } from "../config/worker-factory.ts";
import { resolveScript } from "../core/script-path.ts";
import type { PlanRequest } from "../diff/export-planner.ts";
import type { RunPlanner } from "../diff/planner.ts";
import { createTemporaryDirectory } from "../process/registry.ts";
import type { Setup } from "./setup.ts";

/**
 * The time zone if `TZ` is unset. Most CI machines use UTC, in which offset and daylight saving time bugs cannot occur.
 */
const DEFAULT_TIME_ZONE = "America/New_York";

export interface ExportSetup extends Setup {
  readonly temporaryDirectory: string;
  /** Finds the files to test. Workers may start earlier, and read the plans that are written to `temporaryDirectory`. */
  createPlanner(request: Pick<PlanRequest, "specs" | "reference">): Promise<RunPlanner>;
}

export function createExportSetup(setup: Setup, allowsSideEffects = false): ExportSetup {
  // Worker processes inherit `TZ`.
  process.env.TZ ||= DEFAULT_TIME_ZONE;
  const temporaryDirectory = createTemporaryDirectory();
  const { config } = setup;
  const selection = {
    subjects: [],
    timeoutMs: setup.selection.timeoutMs ?? config.timeoutMs,
    planDirectory: temporaryDirectory,
    isSandboxed: !allowsSideEffects,
  };
  return {
    ...setup,
    selection,
    temporaryDirectory,
    createWorker: createWorkerFactory(selection, config, resolveScript("config/export-worker-main")),
    async createPlanner(request) {
      const { RunPlanner } = await import("../diff/planner.ts");
      return new RunPlanner({ ...request, directory: process.cwd(), temporaryDirectory });
    },
  };
}
