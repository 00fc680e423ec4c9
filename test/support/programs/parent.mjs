/** Calls a subject with a case that hangs and never closes it, as a user's process might: `node parent.mjs SPEC`. */
import { createExternalEntry } from "../../../src/executors/external.ts";
import { createFixedTimeoutPolicy } from "../../../src/executors/timeout-policy.ts";

process.on("SIGTERM", () => process.exit(1));
const subject = await createExternalEntry(process.argv[2], { cwd: process.cwd() }).load();
await subject.executeBatch([100], createFixedTimeoutPolicy(60_000));
