/**
 * `quarrel diff` with no config: on the bugs of the triage programs, on a project of 1,000 files, and on the histories
 * of real libraries. `DIFF_LIBRARIES` names a directory with a clone of each of `LIBRARIES`, with its dependencies.
 */
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import type { ExportRunRecord } from "../src/diff/summary.ts";
import { resolveSharedPath } from "../test/support/shared.ts";
import type { BenchmarkRow } from "./measure.ts";
import { CLI, createProject } from "./project.ts";

/** The latest commits, up to four, whose subject starts with "fix" and describes a change of results. */
const LIBRARIES: Readonly<Record<string, { readonly sources: string; readonly fixes: string }>> = {
  "compare-versions": { sources: "src", fixes: "8b624e0 760e273" },
  "path-to-regexp": { sources: "src", fixes: "7dd6f8f 762bc6b" },
  remeda: { sources: "packages/remeda/src", fixes: "b9792628 6c4edeb9 362dd05d 486032b7" },
  scule: { sources: "src", fixes: "57cfd15 e32421a 3815767 9927800" },
  tempo: { sources: "src", fixes: "849d63a 4bf7dc9 c450222 4972427" },
  tinycolor: { sources: "src", fixes: "a4984a6 eeb5577 63af7ec 4a643b7" },
};
const TEST_PATHSPECS = [":!*.spec.ts", ":!*.test*.ts", ":!*__tests__*"];
const SEARCH_OPTIONS = ["--seed", "1", "--workers", "1"];

function runGit(cwd: string, ...args: string[]): string {
  return execaSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", ...args], { cwd }).stdout;
}

function createRepository(files: Readonly<Record<string, string>>): string {
  const directory = createProject(files);
  for (const args of [["init"], ["add", "--all"], ["commit", "--message", "Base"]]) runGit(directory, ...args);
  return directory;
}

async function runDiff(
  cwd: string,
  runs: number,
  specs: readonly string[] = [],
): Promise<ExportRunRecord & { exitCode?: number }> {
  const args = [CLI, "diff", ...specs, "--runs", String(runs), ...SEARCH_OPTIONS, "--json"];
  const { stdout, stderr, exitCode } = await execa("node", args, { cwd, reject: false });
  if (!stdout) throw new Error(stderr);
  return { ...JSON.parse(stdout), exitCode };
}

/** Returns the wall time from the start of `quarrel diff` to its first finding. */
async function measureFirstFindingMs(cwd: string): Promise<number> {
  const startMs = performance.now();
  const subprocess = execa("node", [CLI, "diff", ...SEARCH_OPTIONS], { cwd, reject: false });
  for await (const line of subprocess) {
    if (!line.startsWith("NEW")) continue;
    const elapsedMs = performance.now() - startMs;
    subprocess.kill();
    return elapsedMs;
  }
  return Infinity;
}

/** Module `index` imports module `index >> 1`, so most modules transitively import the first few. */
function createModuleSource(index: number, operator = ">"): string {
  const parent = index >> 1;
  return `${index > 0 ? `import { computeFee${parent} } from "./fee${parent}.js";` : ""}
    export interface Order${index} { id: string; quantity: number; tags?: string[]; zone: "near" | "far" }
    export function computeFee${index}(order: Order${index}): number {
      const fee = ${index > 0 ? `computeFee${parent}(order)` : "0"} + (order.zone === "far" ? ${index} : 0);
      return order.quantity ${operator} 10 ? fee + 1 : fee;
    }`;
}

async function* measureLatency(): AsyncIterable<BenchmarkRow> {
  for (const [fileCount, editedIndex, target] of [
    [3, 2, "under 2,000"],
    [1000, 40, "under 10,000"],
    [1000, 0, "under 10,000"],
  ] as const) {
    const names = Array.from({ length: fileCount }, (_, index) => `src/fee${index}.ts`);
    const directory = createRepository(
      Object.fromEntries(names.map((name, index) => [name, createModuleSource(index)])),
    );
    writeFileSync(join(directory, names[editedIndex]), createModuleSource(editedIndex, ">="));
    const label = `first finding, ${fileCount} files, ${editedIndex === 0 ? "all" : "few"} affected`;
    yield { label, unit: "ms", quarrel: await measureFirstFindingMs(directory), target };
  }
}

/** Renames the local variables whose names occur nowhere as a property. */
function refactorProgram(source: string): string {
  const localNames = new Set([...source.matchAll(/\b(?:const|let) (\w+) =/g)].map(([, name]) => name));
  const renamable = [...localNames].filter(
    (name) => !new RegExp(`[.{,]\\s*${name}\\b\\s*[,}:]|\\.${name}\\b|\\b${name}\\??:|"${name}"`).test(source),
  );
  return renamable.reduce((text, name) => text.replaceAll(new RegExp(`\\b${name}\\b`, "g"), `${name}Renamed`), source);
}

async function* measureTriagePrograms(): AsyncIterable<BenchmarkRow> {
  const root = resolveSharedPath("benchmarks/triage/programs");
  let [caughtCount, passedCount] = [0, 0];
  for (const name of readdirSync(root)) {
    const source = readFileSync(join(root, name, "program.ts"), "utf8");
    const directory = createRepository({ "program.ts": source });
    for (const { find, replace } of JSON.parse(readFileSync(join(root, name, "bugs.json"), "utf8")).bugs) {
      writeFileSync(
        join(directory, "program.ts"),
        source.replace(find, () => replace),
      );
      if ((await measureFirstFindingMs(directory)) < Infinity) caughtCount++;
    }
    writeFileSync(join(directory, "program.ts"), refactorProgram(source));
    const { exitCode, cases } = await runDiff(directory, 5000);
    if (exitCode === 0 && cases > 0) passedCount++;
  }
  yield { label: "triage bugs caught", unit: "of 30", quarrel: caughtCount, target: "30" };
  yield { label: "refactorings that pass", unit: "of 6", quarrel: passedCount, target: "6" };
}

/** Each fix is applied to its parent as an uncommitted edit, without its tests. */
async function* measureLibraries(root: string): AsyncIterable<BenchmarkRow> {
  for (const [name, { sources, fixes }] of Object.entries(LIBRARIES)) {
    const directory = createProject();
    const commits = fixes.split(" ");
    runGit(directory, "clone", "--shared", join(root, name), ".");
    symlinkSync(join(root, name, "node_modules"), join(directory, "node_modules"));
    const { exports, findings } = await runDiff(directory, 100, [sources]);
    yield {
      label: `${name}: exports tested`,
      unit: `of ${exports.length}`,
      quarrel: exports.filter(({ isTested }) => isTested).length,
    };
    yield {
      label: `${name}: findings between identical revisions`,
      unit: "findings",
      quarrel: findings.length,
      target: "0",
    };
    let caughtCount = 0;
    for (const commit of commits) {
      runGit(directory, "checkout", "--force", `${commit}^`);
      runGit(directory, "checkout", commit, "--", sources, ...TEST_PATHSPECS);
      if ((await measureFirstFindingMs(directory)) < Infinity) caughtCount++;
    }
    yield { label: `${name}: fixes caught`, unit: `of ${commits.length}`, quarrel: caughtCount };
  }
}

export default async function* runDiffBenchmark(): AsyncIterable<BenchmarkRow> {
  yield* measureLatency();
  yield* measureTriagePrograms();
  if (process.env.DIFF_LIBRARIES) yield* measureLibraries(process.env.DIFF_LIBRARIES);
}
