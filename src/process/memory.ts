/** Measures the memory that this process retains, including buffers, which V8's heap limit does not count. */
import { writeSync } from "node:fs";
import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** The memory limit that the numerics contract sets for an engine. */
export const MEMORY_MB_DEFAULT = 512;
/** The `cause` of a crash in which the process exhausted its memory. */
export const OUT_OF_MEMORY = "out of memory";
/** The usable fraction of the heap limit. V8 aborts slightly below the limit, after seconds of garbage collection. */
const USABLE_FRACTION = 0.9;

/** `process.exit` is saved at load time, because a subject can overwrite it. */
const exitProcess = process.exit.bind(process);
let limitBytes = MEMORY_MB_DEFAULT * 2 ** 20;
/** The buffers that were allocated while loading, such as the memory of a WebAssembly module. */
let loadedBufferBytes = 0;
let collectGarbage: (() => void) | undefined;

export function getMemoryLimitBytes(): number {
  return limitBytes;
}

export function setMemoryLimit(memoryMb: number): void {
  limitBytes = memoryMb * 2 ** 20;
}

/** Excludes from the limit the buffers that `load` allocates. */
export async function excludeLoadedBuffers<Result>(load: () => Promise<Result>): Promise<Result> {
  const previousBytes = getHeapStatistics().external_memory;
  const result = await load();
  loadedBufferBytes += Math.max(0, getHeapStatistics().external_memory - previousBytes);
  return result;
}

/** Returns the allocated bytes, including uncollected garbage. It takes microseconds. */
export function getAllocatedBytes(): number {
  const { used_heap_size: heapBytes, external_memory: bufferBytes } = getHeapStatistics();
  return heapBytes + Math.max(0, bufferBytes - loadedBufferBytes);
}

/** Returns the bytes that remain allocated after a forced garbage collection, which takes milliseconds. */
export function measureRetainedBytes(): number {
  if (!collectGarbage) {
    setFlagsFromString("--expose-gc");
    collectGarbage = runInNewContext("gc") as () => void;
  }
  // Buffers are released concurrently after a collection, and a second collection waits until that has finished.
  collectGarbage();
  collectGarbage();
  return getAllocatedBytes();
}

/** Returns true if the retained memory, minus `baselineBytes`, exceeds the limit. */
export function isMemoryExhausted(baselineBytes = 0): boolean {
  const thresholdBytes = baselineBytes + USABLE_FRACTION * limitBytes;
  return getAllocatedBytes() > thresholdBytes && measureRetainedBytes() > thresholdBytes;
}

/** Terminates this worker as V8 would at its heap limit. The coordinator then starts another worker. */
export function exitOutOfMemory(): never {
  writeSync(process.stderr.fd, `${OUT_OF_MEMORY}\n`);
  return exitProcess(1);
}
