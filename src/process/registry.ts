/**
 * Registry of this process's child process groups and temporary directories. Ensures that none outlives the process.
 * Each child leads a process group, so that one signal terminates all its descendants. As a result, neither Ctrl-C
 * nor a signal to the parent's group reaches it. An `exit` handler covers a normal exit. A reaper process covers the
 * rest: an unhandled signal, running out of memory, or SIGKILL while another subject is in an infinite loop.
 */
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { resolveScript } from "../core/script-path.ts";
import { cleanUpOrphanResources, killProcessGroup } from "./cleanup.ts";

const activeGroupIds = new Set<number>();
const activeDirectories = new Set<string>();
let reaper: ChildProcess | undefined;

function startReaper(): void {
  if (reaper || activeDirectories.size === 0) return;
  reaper = spawn(process.execPath, [resolveScript("process/reaper")], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
    env: {},
  });
  // Reaper errors are ignored, because the reaper is needed only for cleanup after an abnormal exit.
  for (const emitter of [reaper, reaper.stdin]) emitter?.on("error", () => undefined);
  reaper.unref();
  sendRegistryToReaper();
}

function cleanUpResources(): void {
  cleanUpOrphanResources({ groupIds: [...activeGroupIds], directories: [...activeDirectories] });
  reaper?.kill("SIGKILL");
}

function sendRegistryToReaper(): void {
  reaper?.stdin?.write(`${JSON.stringify({ groupIds: [...activeGroupIds], directories: [...activeDirectories] })}\n`);
}

/**
 * Creates and registers a directory that only the current user can access. The reaper starts after `reaperDelayMs`, so
 * a shorter command avoids that cost.
 */
export function createTemporaryDirectory(reaperDelayMs = 0): string {
  const directory = mkdtempSync(join(resolve(tmpdir()), "quarrel-"));
  if (activeDirectories.size === 0) process.on("exit", cleanUpResources);
  activeDirectories.add(directory);
  sendRegistryToReaper();
  if (reaperDelayMs === 0) startReaper();
  else setTimeout(startReaper, reaperDelayMs).unref();
  return directory;
}

/** Removes `directory`, and kills every process that was started with it as TMPDIR. */
export function releaseTemporaryDirectory(directory: string): void {
  if (!activeDirectories.delete(directory)) return;
  cleanUpOrphanResources({ groupIds: [], directories: [directory] });
  sendRegistryToReaper();
  if (activeDirectories.size > 0) return;
  process.off("exit", cleanUpResources);
  reaper?.kill("SIGKILL");
  reaper = undefined;
}

export function registerProcessGroup(groupId: number): void {
  activeGroupIds.add(groupId);
  sendRegistryToReaper();
}

/**
 * Sends SIGKILL to process group `groupId` and unregisters it. Later calls do nothing, because the OS may reuse the id.
 */
export function terminateProcessGroup(groupId: number): void {
  if (!activeGroupIds.delete(groupId)) return;
  killProcessGroup(groupId);
  sendRegistryToReaper();
}
