/** Computes the blocks of a long output on several threads. Each thread runs the same command line. */
import { on } from "node:events";
import { availableParallelism } from "node:os";
import { parentPort, Worker, workerData } from "node:worker_threads";

/** The minimum number of blocks per thread. Starting a thread takes about as long as computing this many. */
const BLOCKS_PER_THREAD_MIN = 32;
/** The maximum number of threads. With more, the main thread cannot write the output fast enough. */
const THREADS_MAX = 8;
/** The number of blocks that a thread may be ahead of the output. */
const PREFETCHED_BLOCKS = 8;

/** Computes one block. `seed` is the main thread's seed, which may have been chosen randomly. */
export type BlockFunction = (blockIndex: number, seed: number) => string;

/** Handles block requests in a thread that `computeBlocks` started, until the thread is terminated. */
export async function serveBlocks(computeBlock: BlockFunction): Promise<void> {
  const port = parentPort as NonNullable<typeof parentPort>;
  for await (const [blockIndex] of on(port, "message")) port.postMessage(computeBlock(blockIndex, workerData));
}

/** Yields the blocks in order. `computeBlock` must depend only on its arguments. */
export async function* computeBlocks(
  computeBlock: BlockFunction,
  blockCount: number,
  seed: number,
  isParallel: boolean,
): AsyncGenerator<string> {
  const threadCount = Math.min(
    availableParallelism(),
    isParallel ? THREADS_MAX : 1,
    Math.ceil(blockCount / BLOCKS_PER_THREAD_MIN),
  );
  // A thread's stdout and stderr are not forwarded, because they would duplicate those of the main thread.
  const options = { argv: process.argv.slice(2), workerData: seed, stdout: true, stderr: true };
  const workers = Array.from({ length: threadCount - 1 }, () => new Worker(process.argv[1], options));
  const results = workers.map((worker) => on(worker, "message", { close: ["exit"] }));
  let requestedCount = 0;
  try {
    for (let index = 0; index < blockCount; index++) {
      for (; requestedCount < Math.min(blockCount, index + PREFETCHED_BLOCKS * threadCount); requestedCount++)
        workers[(requestedCount % threadCount) - 1]?.postMessage(requestedCount);
      // If a thread has failed, the main thread computes its blocks, and so reports the error.
      const result = await results[(index % threadCount) - 1]?.next();
      yield result?.value?.[0] ?? computeBlock(index, seed);
    }
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
