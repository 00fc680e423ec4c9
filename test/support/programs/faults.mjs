/** Faults shared by the mock programs. Each program echoes its case, but fails on a number of 100 or more. */
import { spawn } from "node:child_process";

export const isTrigger = (input) => typeof input === "number" && input >= 100;

export function sleepMs(durationMs) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);
}

/** Spawns a long-running process that inherits the pipes. Tests find it by `tag`. */
function spawnDescendant(tag, detached) {
  spawn("sh", ["-c", "trap '' TERM INT; sleep 60; :", tag], { detached, stdio: "inherit" }).unref();
}

export const FAULTS = {
  hangs() {
    process.on("SIGTERM", () => {}).on("SIGINT", () => {});
    console.error("stuck");
    sleepMs(60_000);
  },
  throws(input) {
    throw new RangeError(`cannot process ${input}`);
  },
  killed() {
    console.error("fatal error");
    process.kill(process.pid, "SIGKILL");
  },
  exits: () => process.exit(0),
  forks: (_input, tag) => spawnDescendant(tag, false),
  daemonizes: (_input, tag) => spawnDescendant(tag, true),
  "forks-and-hangs"(_input, tag) {
    spawnDescendant(tag, false);
    spawnDescendant(tag, true);
    FAULTS.hangs();
  },
  "daemonizes-and-dies"(_input, tag) {
    spawnDescendant(tag, true);
    process.exit(7);
  },
};
