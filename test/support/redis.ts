import { once } from "node:events";
import { createServer } from "node:net";
import { execa } from "execa";
import { waitForOutput } from "./cli.ts";

async function findFreePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** Starts a dedicated Redis server on loopback. Persistence is disabled, so a restart loses every key. */
export async function startRedis(requestedPort?: number) {
  const port = requestedPort ?? (await findFreePort());
  const server = execa("redis-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""], {
    reject: false,
  });
  await waitForOutput(server.stdout, "Ready to accept connections");
  const killServer = async () => {
    server.kill("SIGKILL");
    await server;
  };
  return { port, url: `redis://127.0.0.1:${port}`, killServer };
}
