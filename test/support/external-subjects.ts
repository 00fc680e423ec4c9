/** Runs the faulty programs in `programs/`, and detects leaked processes and files. */
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { ExternalSubject, TimeoutPolicy } from "../../src/core/subject.ts";
import { createExternalEntry } from "../../src/executors/external.ts";

export const PROGRAMS_DIRECTORY = fileURLToPath(new URL("programs", import.meta.url));

/** Creates a temporary directory for one test, and a tag that identifies its processes. */
export function createSandbox() {
  const directory = mkdtempSync(join(tmpdir(), "sandbox-"));
  const tag = randomUUID();
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const listProcesses = () =>
    execFileSync("ps", ["-eww", "-o", "args"], { encoding: "utf8", maxBuffer: 2 ** 26 })
      .split("\n")
      .filter((line) => line.includes(tag));
  return {
    directory,
    tag,
    listProcesses,
    createSpec: (transport: "exec" | "lines", behavior: string) =>
      `${transport}:node ${transport}.mjs ${behavior} ${tag}`,
    listLeakedResources: () => [...listProcesses(), ...readdirSync(directory)],
  };
}

export async function loadSubject(spec: string, headers?: Record<string, string>) {
  const subject = (await createExternalEntry(spec, {
    cwd: PROGRAMS_DIRECTORY,
    headers,
  })?.load()) as ExternalSubject<unknown>;
  onTestFinished(() => subject[Symbol.asyncDispose]());
  return subject;
}

/** Returns a policy that allows `timeoutMs` per request and records its callbacks. */
export function createTimeoutPolicy(timeoutMs = 30_000, shouldStop = () => false) {
  const durationsMs = new Map<number, number>();
  const softTimeouts: number[] = [];
  const policy: TimeoutPolicy = {
    readClockMs: () => performance.now(),
    getTimeoutMs: () => timeoutMs,
    onCompleted: (index, elapsedMs) => void durationsMs.set(index, elapsedMs),
    onTimeout: (index) => void softTimeouts.push(index),
    shouldStop,
  };
  return { ...policy, durationsMs, softTimeouts };
}

export const createEchoResults = (requests: readonly unknown[]) =>
  requests.map((output) => ({ status: "returned", output }));

/** Values that a lossy transport would alter. */
export const ROUND_TRIP_VALUES = [
  -0,
  [2n ** 64n + 1n],
  "\ud800 é 😀 \n \u2028",
  JSON.parse('{"__proto__":{"a":1}}'),
  5e-324,
  null,
];
