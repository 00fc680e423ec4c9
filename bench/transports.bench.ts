/**
 * Out-of-process engines: the throughput of one worker that sends and evaluates cases, compared with the same program
 * without Quarrel. Measures wall time, because the two processes run concurrently, and so requires two idle cores.
 */
import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { NumericsRequest } from "../src/contracts/numerics.ts";
import type { Json } from "../src/core/json.ts";
import { Random } from "../src/core/random.ts";
import type { SubjectEntry } from "../src/core/subject.ts";
import { Harness } from "../src/engine/harness.ts";
import { createLinesSubject, encodeJsonRequest } from "../src/executors/lines.ts";
import type { ExecutionOptions } from "../src/executors/subject-executor.ts";
import type { Command } from "../src/process/managed-process.ts";
import { packRequest } from "../src/suites/numerics/subjects/program-client.ts";
import { createProgramEntries, type ProgramEntry } from "../src/suites/numerics/subjects/programs.ts";
import numerics from "../src/suites/numerics/suite.ts";
import { type BenchmarkRow, computeMedian } from "./measure.ts";

const BATCHES = 12;
const BATCH_SIZE = 512;
const CASES = BATCHES * BATCH_SIZE;
const ROUNDS = 3;
const WARM_UP_MS = 1000;
const EXECUTION_OPTIONS: ExecutionOptions = {
  attempt: { shouldTraceCalls: false, crashRecords: [] },
  timeout: "learnt",
  crashesMax: 1,
  stopMs: Infinity,
};

const suite = numerics({});

function createLinesEntry(numpy: ProgramEntry): ProgramEntry {
  const script = fileURLToPath(new URL("numpy-lines.py", import.meta.url));
  const getCommand = (): Command => ({ ...numpy.getCommand(), args: [script] });
  return {
    ...numpy,
    name: "lines: (NumPy, JSON)",
    wireFormat: "json",
    getCommand,
    load: async () => createLinesSubject(getCommand()),
  };
}

/** Times one complete run of the program, with stdin read from `requestsPath` and stdout discarded. */
function measureStandaloneSeconds({ file, args, env }: Command, requestsPath: string): number {
  const input = openSync(requestsPath, "r");
  const startMs = performance.now();
  execFileSync(file, args, { env, stdio: [input, "ignore", "ignore"] });
  closeSync(input);
  return (performance.now() - startMs) / 1000;
}

async function* compareTransport(
  entry: ProgramEntry,
  batches: NumericsRequest[][],
  directory: string,
): AsyncIterable<BenchmarkRow> {
  const encodeRequest = entry.wireFormat === "json" ? encodeJsonRequest : packRequest;
  const lines = batches.flat().map((request, index) => `${encodeRequest(index + 1, request)}\n`);
  const [singleRequestPath, allRequestsPath] = [join(directory, "one"), join(directory, "all")];
  writeFileSync(singleRequestPath, lines[0]);
  writeFileSync(allRequestsPath, lines.join(""));

  const subjects = [entry as SubjectEntry<Json>];
  const harness = new Harness({ suite, subjects, getReplayArguments: () => [] }, undefined);
  const [executor] = await harness.loadExecutors([entry.name]);
  async function measureHarnessRate(): Promise<number> {
    const startMs = performance.now();
    let evaluatedCount = 0;
    for (const batch of batches)
      evaluatedCount += (await harness.evaluateCases(executor, batch as Json[], EXECUTION_OPTIONS)).filter(
        Boolean,
      ).length;
    return (evaluatedCount * 1000) / (performance.now() - startMs);
  }

  for (const endMs = performance.now() + WARM_UP_MS; performance.now() < endMs;) await measureHarnessRate();
  const rates = { harness: [] as number[], standalone: [] as number[], startup: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    rates.harness.push(await measureHarnessRate());
    const startSeconds = measureStandaloneSeconds(entry.getCommand(), singleRequestPath);
    rates.startup.push(1 / startSeconds);
    rates.standalone.push(CASES / (measureStandaloneSeconds(entry.getCommand(), allRequestsPath) - startSeconds));
  }
  await harness.close();

  const row = { label: entry.name, unit: "cases/s", quarrel: computeMedian(rates.harness) };
  yield {
    ...row,
    peer: { name: "one process per request", value: computeMedian(rates.startup) },
    target: "at least 200x",
  };
  yield { ...row, peer: { name: "the engine alone", value: computeMedian(rates.standalone) }, target: "at least 0.7x" };
}

export default async function* benchmarkTransports(): AsyncIterable<BenchmarkRow> {
  const batches = Array.from({ length: BATCHES }, (_, index) => {
    const generateCase = suite.generator.createBatch({ random: new Random(1, index), firstIndex: index * BATCH_SIZE });
    return Array.from({ length: BATCH_SIZE }, () => generateCase().case);
  });
  const [octave, octaveJson, numpy] = createProgramEntries({});
  const directory = mkdtempSync(join(tmpdir(), "quarrel-bench-"));
  try {
    for (const entry of [createLinesEntry(numpy), numpy, octave, octaveJson])
      yield* compareTransport(entry, batches, directory);
  } finally {
    rmSync(directory, { recursive: true });
  }
}
