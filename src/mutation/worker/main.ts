/** Entry point of a mutation test worker process. */
import type { Selection } from "../../config/targets.ts";
import { serveTasks } from "../../engine/workers/child.ts";
import { interceptExit } from "../../executors/vm-timeout.ts";
import { MutationWorker } from "./mutation-worker.ts";

serveTasks((selection: Selection, heartbeat) => new MutationWorker(selection, heartbeat));
// A mutant's asynchronous callbacks run while another mutant is active, so their errors cannot be attributed.
interceptExit(() => undefined);
process.on("uncaughtException", () => undefined);
process.on("unhandledRejection", () => undefined);
