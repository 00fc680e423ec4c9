import { createWorkerFactory } from "../../config/worker-factory.ts";
import { connectToRedis } from "../../distributed/redis.ts";
import { serveRemoteRuns } from "../../distributed/remote-worker.ts";
import { escapeUnsafeCharacters } from "../../report/text.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";
import { handleSignals } from "../signals.ts";

export default async function runWorkerCommand(options: SharedOptions & { readonly redis: string }): Promise<number> {
  handleSignals();
  const setup = await resolveSetup(options);
  const connection = await connectToRedis(options.redis);
  console.error(`Waiting for runs at ${connection.displayUrl}.`);
  return serveRemoteRuns(connection, {
    ...setup,
    createWorkerFactory,
    onNote: (note) => console.error(escapeUnsafeCharacters(note)),
  });
}
