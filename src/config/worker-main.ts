/** The entry point of a worker process. */
import { serveAsWorker } from "../engine/workers/child.ts";
import { loadConfig } from "./config.ts";
import { loadTarget, type Selection } from "./targets.ts";

serveAsWorker(async (selection: Selection, suite) => loadTarget(suite, selection, await loadConfig(selection.config)));
