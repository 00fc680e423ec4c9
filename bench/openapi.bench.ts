/** Regressions between two versions of a service, and the request rate against that of a bare client. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent, createServer, type RequestListener, request } from "node:http";
import type { AddressInfo } from "node:net";
import { fuzz } from "../src/index.ts";
import { createShop, REGRESSIONS, SHOP_DOCUMENT, type SourceEdit } from "../test/support/shop/regressions.ts";
import { type BenchmarkRow, getCpuMs } from "./measure.ts";
import { createProject, runFuzzCommand } from "./project.ts";

const SEED = Number(process.env.SEED ?? 1);
const RUNS_MAX = 10_000;
const CPU_SECONDS_MAX = 10;
const THROUGHPUT = { seconds: 8, concurrency: 16 };

async function startServer(listener: RequestListener): Promise<{ url: string } & Disposable> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

/** Returns the CPU time of Quarrel and both services up to the first shrunk and saved finding, or Infinity. */
async function measureRegression(edit: SourceEdit): Promise<number> {
  using subject = await startServer(await createShop(edit));
  using reference = await startServer(await createShop());
  const controller = new AbortController();
  const startSeconds = getCpuMs() / 1000;
  let seconds = Infinity;
  const onFinding = (): void => {
    seconds = Math.min(seconds, getCpuMs() / 1000 - startSeconds);
    controller.abort();
  };
  const suite = {
    name: "shop",
    openapi: SHOP_DOCUMENT,
    subjects: { new: subject.url },
    reference: reference.url,
  };
  await fuzz(suite, { seed: SEED, runs: RUNS_MAX, fixtures: createProject(), signal: controller.signal, onFinding });
  return seconds;
}

async function sendBareRequests(url: string): Promise<void> {
  const options = {
    method: "POST",
    agent: new Agent({ keepAlive: true }),
    headers: { "content-type": "application/json" },
  };
  const endMs = performance.now() + THROUGHPUT.seconds * 1000;
  const sendRequests = async (): Promise<void> => {
    while (performance.now() < endMs)
      await new Promise((resolve) =>
        request(`${url}/customers`, options, (response) => response.resume().on("end", resolve)).end(
          '{"email":"a@b.c","country":"US"}',
        ),
      );
  };
  await Promise.all(Array.from({ length: THROUGHPUT.concurrency }, sendRequests));
  options.agent.destroy();
}

/** The service runs in another process, which reports its URL and then its request count. */
async function measureThroughput(): Promise<BenchmarkRow> {
  const child = fork(import.meta.filename);
  const [url] = await once(child, "message");
  const measureRate = async (sendRequests: () => Promise<unknown>): Promise<number> => {
    const startMs = performance.now();
    await sendRequests();
    const seconds = (performance.now() - startMs) / 1000;
    child.send("count");
    return (await once(child, "message"))[0] / seconds;
  };
  // Exclude `/orders`: open orders prevent the deletion of products, which would slow the service during the run.
  const args = `--openapi ${SHOP_DOCUMENT} --operation !/orders* --subject ${url} --seed ${SEED} --time ${THROUGHPUT.seconds}s`;
  const quarrel = await measureRate(() => runFuzzCommand(createProject(), args));
  const peer = { name: "node:http", value: await measureRate(() => sendBareRequests(url)) };
  child.kill();
  return { label: "requests, whole command", unit: "per second", quarrel, peer, target: "at least 0.5x" };
}

export default async function* runBenchmark(): AsyncGenerator<BenchmarkRow> {
  yield await measureThroughput();
  let foundCount = 0;
  for (const [label, edit] of Object.entries(REGRESSIONS)) {
    const seconds = await measureRegression(edit);
    foundCount += Number(seconds <= CPU_SECONDS_MAX);
    yield { label, unit: "CPU seconds", quarrel: seconds };
  }
  yield { label: `regressions found in ${CPU_SECONDS_MAX} s`, unit: "of 20", quarrel: foundCount, target: "18" };
}

if (import.meta.main) {
  const listener = await createShop();
  let requestCount = 0;
  const { url } = await startServer((incoming, response) => {
    requestCount++;
    listener(incoming, response);
  });
  process.on("message", () => {
    process.send?.(requestCount);
    requestCount = 0;
  });
  process.on("disconnect", () => process.exit());
  process.send?.(url);
}
