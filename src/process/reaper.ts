/**
 * A cleanup process that briefly outlives its parent. Each stdin line lists the parent's process groups and
 * directories. Stdin closes when the parent exits for any reason, and the resources on the last line are then cleaned
 * up.
 */
import { createInterface } from "node:readline";
import { cleanUpOrphanResources } from "./cleanup.ts";

let lastLine: string | undefined;
for await (const line of createInterface({ input: process.stdin })) lastLine = line;
if (lastLine !== undefined) cleanUpOrphanResources(JSON.parse(lastLine));
