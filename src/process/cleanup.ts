/**
 * Finds, measures and kills a program's descendant processes. Those outside its process group require Linux's /proc.
 */
import { readdirSync, readFileSync, rmSync } from "node:fs";

/** The resources that would outlive this process without cleanup. */
export interface OrphanResources {
  readonly groupIds: readonly number[];
  readonly directories: readonly string[];
}

/** The maximum number of kill passes. One is not enough, because a process may fork after it is listed. */
const MAX_KILL_PASSES = 10;

function listProcessIds(): number[] {
  return process.platform === "linux" ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
}

/** Returns an empty string if process `pid` has exited or belongs to another user. */
function readProcFile(pid: number, fileName: "environ" | "stat" | "status"): string {
  try {
    return readFileSync(`/proc/${pid}/${fileName}`, "utf8");
  } catch {
    return "";
  }
}

function killProcess(pid: number, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has already exited.
  }
}

export function killProcessGroup(groupId: number, signal?: NodeJS.Signals): void {
  killProcess(-groupId, signal);
}

/**
 * Kills processes that left their process group, such as daemons. They are identified by `directory` in their inherited
 * TMPDIR.
 */
export function killOrphans(directory: string): void {
  const isOrphan = (pid: number): boolean => `\0${readProcFile(pid, "environ")}`.includes(`\0TMPDIR=${directory}`);
  for (let pass = 0; pass < MAX_KILL_PASSES; pass++) {
    const orphans = listProcessIds().filter(isOrphan);
    if (orphans.length === 0) return;
    for (const pid of orphans) killProcess(pid);
  }
}

export function removeDirectory(directory: string): void {
  // Retry, because a process that was just killed may still complete a write.
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
}

export function cleanUpOrphanResources({ groupIds, directories }: OrphanResources): void {
  for (const groupId of groupIds) killProcessGroup(groupId);
  directories.forEach(killOrphans);
  directories.forEach(removeDirectory);
}

/** Returns the maximum peak resident set size of any process in group `groupId`. */
export function getGroupPeakMemoryBytes(groupId: number): number {
  // In `stat`, the fields after the command name are the state, the parent id and the process group id.
  const isGroupMember = (pid: number): boolean =>
    /^.*\) \S+ \d+ (\d+)/s.exec(readProcFile(pid, "stat"))?.[1] === String(groupId);
  const getPeakKib = (pid: number): number => Number(/^VmHWM:\s*(\d+)/m.exec(readProcFile(pid, "status"))?.[1] ?? 0);
  return 1024 * Math.max(0, ...listProcessIds().filter(isGroupMember).map(getPeakKib));
}
