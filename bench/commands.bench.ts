/** Wall time of CLI commands, on one small input and on inputs ten times the typical size. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { BenchmarkRow } from "./measure.ts";
import { CLI, createProject, measureWallMs } from "./project.ts";

const STARTUP_REPEATS = 9;
const SUITES = ["numerics", "requests", "events", "validators", "predicates", "vectors"];

function createLargeSchema(): string {
  const createDefinition = (index: number): object => ({
    type: "object",
    required: ["id"],
    properties: {
      id: { type: "string", pattern: `^[a-z]{2}-${index}$` },
      amount: { type: "number", minimum: index, multipleOf: 0.25 },
      next: { oneOf: [{ type: "null" }, { $ref: `#/$defs/part${(index * 7 + 1) % 4000}` }] },
      tags: { type: "array", uniqueItems: true, items: { enum: ["a", "b", index] } },
    },
  });
  const names = Array.from({ length: 4000 }, (_, index) => `part${index}`);
  const properties = Object.fromEntries(names.slice(0, 400).map((name) => [name, { $ref: `#/$defs/${name}` }]));
  return JSON.stringify({
    type: "object",
    properties,
    $defs: Object.fromEntries(names.map((name, index) => [name, createDefinition(index)])),
  });
}

function createLargeCase(): string {
  const rows = Array.from({ length: 16_000 }, (_, id) => ({
    id,
    name: `item ${id * 7919}`,
    sizes: [id % 97, id / 8],
    open: id % 3 > 0,
  }));
  return JSON.stringify({ rows });
}

export default async function* benchmarkCommands(): AsyncIterable<BenchmarkRow> {
  const cwd = createProject({
    "large.schema.json": createLargeSchema(),
    "any.json": "{}",
    "large.json": createLargeCase(),
    "reference.mjs": "export default () => false;",
    "faulty.mjs":
      "export default (value) => value?.rows?.some?.((row) => row?.id > 9000 && row.sizes?.[0] === 96) === true;",
  });
  const generateCases = (suite: string, count: number, file: string): Promise<unknown> =>
    execa("node", [CLI, "generate", suite, "--seed", "1", "--count", String(count)], {
      stdout: { file: join(cwd, file) },
      buffer: false,
    });
  const timeCommand = (args: string, repeatCount?: number): Promise<number> =>
    measureWallMs(cwd, [CLI, ...args.split(" ")], repeatCount);

  const peer = { name: "a bare Node start", value: await measureWallMs(cwd, ["-e", "0"], STARTUP_REPEATS) };
  yield {
    label: "`--help`",
    unit: "ms",
    quarrel: await timeCommand("--help", STARTUP_REPEATS),
    peer,
    target: "at most 3x",
  };
  for (const suite of SUITES) {
    await generateCases(suite, 1, `${suite}.json`);
    const quarrel = await timeCommand(`check ${suite} ${suite}.json`, STARTUP_REPEATS);
    yield { label: `\`check ${suite}\`, one case`, unit: "ms", quarrel, peer, target: "at most 10x" };
  }

  await generateCases("vectors", 10_000, "vectors.jsonl");
  await generateCases("predicates", 1_000_000, "million.jsonl");
  const customSuiteArgs = "--schema any.json --oracle ./reference.mjs --subject ./faulty.mjs";
  const largeCommands = {
    "`generate`, 1,000 values of a 1 MB schema": "generate large.schema.json --count 1000",
    "`check vectors`, 10,000 vectors": "check vectors vectors.jsonl",
    "`oracle predicates`, a million lines": "oracle predicates million.jsonl",
    "`shrink`, a 1 MB case": `shrink any large.json ${customSuiteArgs} --fixtures shrunk`,
  };
  for (const [label, args] of Object.entries(largeCommands))
    yield { label, unit: "ms", quarrel: await timeCommand(args) };

  await generateCases("events", 10_000, "events.jsonl");
  mkdirSync(join(cwd, "many"));
  const identity = { format: "quarrel.fixture/v1", suite: "events", subject: "quarrel/events" };
  for (const [id, line] of readFileSync(join(cwd, "events.jsonl"), "utf8").trim().split("\n").entries()) {
    const fixture = JSON.stringify({ ...identity, id: `f${id}`, kind: "", signature: "", explanation: "" });
    writeFileSync(join(cwd, `many/${id}.json`), `${fixture.slice(0, -1)},"case":${line}}`);
  }
  yield { label: "`replay`, 10,000 fixtures", unit: "ms", quarrel: await timeCommand("replay many") };
}
