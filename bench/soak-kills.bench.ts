/** Kills a run at random times and resumes it, then parses every file that it wrote. */
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { Random } from "../src/core/random.ts";
import type { BenchmarkRow } from "./measure.ts";
import { CLI, createProject } from "./project.ts";

const KILL_COUNT = 50;
/** This subject has many bugs, so that a run spends most of its time writing fixtures. */
const FAULTY_SOURCE = `export default (list) => {\n${Array.from({ length: 12 }, (_, length) => `if (list.length === ${length + 1}) throw new Error();`).join("\n")}\nreturn 0;\n};`;

function isCorruptJson(file: string): boolean {
  try {
    JSON.parse(readFileSync(file, "utf8"));
    return false;
  } catch {
    return true;
  }
}

export default async function* benchmarkKills(): AsyncIterable<BenchmarkRow> {
  const cwd = createProject({
    "list.json": '{"type":"array"}',
    "reference.mjs": "export default () => 0;",
    "faulty.mjs": FAULTY_SOURCE,
  });
  const args =
    "fuzz --schema list.json --oracle ./reference.mjs --subject ./faulty.mjs --time 1h --corpus corpus --resume";
  const random = new Random(1);
  const counts = { reported: 0, lost: 0, read: 0, corrupt: 0 };
  for (let kill = 0; kill < KILL_COUNT; kill++) {
    if (kill % 5 === 0) rmSync(join(cwd, "test"), { recursive: true, force: true });
    const run = execa("node", [CLI, ...args.split(" ")], { cwd, reject: false });
    await sleep(200 + random.nextIntBelow(3000));
    run.kill("SIGKILL");
    const { stdout, signal, stderr } = await run;
    if (signal !== "SIGKILL") throw new Error(`The run exited before SIGKILL: ${stderr}`);
    const reported = [...stdout.matchAll(/quarrel replay (\S+)/g)].map(([, file]) => join(cwd, file));
    const files = readdirSync(cwd, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".json"));
    counts.reported += reported.length;
    counts.lost += reported.filter((file) => !existsSync(file)).length;
    counts.read += files.length;
    counts.corrupt += files.filter((name) => isCorruptJson(join(cwd, name))).length;
  }
  yield {
    label: `${KILL_COUNT} kills, ${counts.reported} findings reported`,
    unit: "lost",
    quarrel: counts.lost,
    target: "0",
  };
  yield { label: `${counts.read} files read after them`, unit: "corrupt", quarrel: counts.corrupt, target: "0" };
}
