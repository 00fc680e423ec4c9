/** Runs the CLI in a temporary directory. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { RunRecord } from "../src/engine/record.ts";
import { computeMedian } from "./measure.ts";

export const CLI = join(import.meta.dirname, "../dist/src/cli/main.js");

export function createProject(files: Readonly<Record<string, string>> = {}): string {
  const directory = mkdtempSync(join(tmpdir(), "quarrel-bench-"));
  process.once("exit", () => rmSync(directory, { recursive: true, force: true }));
  process.setMaxListeners(process.getMaxListeners() + 1);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text);
  }
  return directory;
}

export async function runFuzzCommand(cwd: string, args: string): Promise<RunRecord> {
  const { stdout, stderr } = await execa("node", [CLI, "fuzz", ...args.split(" "), "--json"], { cwd, reject: false });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** Returns the median wall time of `node ARGS`. Throws unless the exit code is 0 or 1. */
export async function measureWallMs(cwd: string, args: readonly string[], repeatCount = 1): Promise<number> {
  const samples: number[] = [];
  while (samples.length < repeatCount) {
    const { durationMs, exitCode, stderr } = await execa("node", args, { cwd, reject: false, stdout: "ignore" });
    if (exitCode !== 0 && exitCode !== 1) throw new Error(`${args.join(" ")}: ${stderr}`);
    samples.push(durationMs);
  }
  return computeMedian(samples);
}
