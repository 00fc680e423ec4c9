/** The entry point of a worker for planned exports. It loads the engine while the coordinator reads the types. */
import { serveAsWorker } from "../engine/workers/child.ts";
import { loadPlannedTarget } from "./export-suites.ts";
import type { Selection } from "./targets.ts";

serveAsWorker(async ({ planDirectory, timeoutMs }: Selection, suite) =>
  loadPlannedTarget(planDirectory as string, suite, timeoutMs),
);
