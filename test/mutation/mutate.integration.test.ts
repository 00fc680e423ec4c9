import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, runQuarrel, runQuarrelJson } from "../support/cli.ts";

const SCHEMA = JSON.stringify({ type: "integer", minimum: 0, maximum: 40 });
const AD_HOC_OPTIONS = "--schema n.json --oracle ./reference.mjs --seed 1 --workers 1";

const GRADE_PROJECT_FILES = {
  "n.json": SCHEMA,
  "reference.mjs": 'export default (n) => (n < 30 ? "low" : "high");',
  "limits.ts": "export const LIMIT: number = 20 + 10;\n",
  "grade.ts": `import { LIMIT } from "./limits.js";
export default function grade(n: number): string {
  // Stryker disable next-line all: equivalent: no case is this large
  if (n > 1000) return "high";
  if (n < -5) return "</script>";
  return n < LIMIT ? "low" : "high";
}
`,
};

const formatSurvivors = ({ survivors }) =>
  survivors.map(({ file, line, replacement }) => `${file}:${line} ${replacement}`);
const readMutationReport = (directory) =>
  JSON.parse(readFileSync(join(directory, "reports/mutation/mutation.json"), "utf8"));

test("mutates a subject and its imports, and the saved set kills the same mutants as fuzzing", async () => {
  const directory = createProject(GRADE_PROJECT_FILES);
  const first = await runQuarrelJson(directory, `mutate --subject ./grade.ts ${AD_HOC_OPTIONS} --runs 300 --save`);

  expect(first).toMatchObject({ exitCode: 0, mutants: 14, killed: 11, survived: 3, killedByFixtures: 0 });
  expect(formatSurvivors(first)).toEqual(["grade.ts:5 false", "grade.ts:5 n <= -5", 'grade.ts:5 ""']);
  expect(first.survivors[0]).toMatchObject({ reached: true, cases: 300 });
  expect(first.survivors.at(-1)).toMatchObject({
    reached: false,
    diff: '-   if (n < -5) return "</script>";\n+   if (n < -5) return "";',
  });
  expect(first.ignoredAs).toEqual({ equivalent: first.ignored });
  for (const [name, text] of Object.entries(GRADE_PROJECT_FILES))
    expect(readFileSync(join(directory, name), "utf8")).toBe(text);

  const saved = readFileSync(join(directory, first.saved[0].file), "utf8").trim().split("\n");
  expect(saved.map((line) => JSON.parse(line).case).sort()).toEqual([0, 10, 30]);
  expect(readMutationReport(directory).files["limits.ts"].mutants).toMatchObject([
    { status: "Killed", static: true, location: { start: { line: 1, column: 30 } } },
  ]);
  const page = readFileSync(join(directory, "reports/mutation/mutation.html"), "utf8");
  expect(page).toContain('"\\u003c/script>');

  const second = await runQuarrelJson(
    directory,
    `mutate --subject ./grade.ts ${AD_HOC_OPTIONS} --runs 0 --save --threshold 90`,
  );
  expect(second).toMatchObject({ exitCode: 1, killed: first.killed, killedByFuzzing: 0, saved: [] });
  expect(readdirSync(join(directory, "test/regressions/n"))).toHaveLength(1);
  const replayed = await runQuarrelJson(
    directory,
    "replay --schema n.json --oracle ./reference.mjs --subject ./grade.ts",
  );
  expect(replayed.results.map(({ verdict }) => verdict)).toEqual(["pass", "pass", "pass"]);
});

test("kills mutants that loop, exit, never resolve, throw from a timer or crash the process, without affecting other mutants", async () => {
  const directory = createProject({
    "n.json": SCHEMA,
    "reference.mjs": "export default (n) => n;",
    "faulty.cjs": `let ready = 0;
while (ready < 3) ready++;
// Stryker disable all
const spin = () => /^(a+)+$/.test("a".repeat(60) + "b");
const abort = () => process.kill(process.pid, "SIGKILL");
// Stryker restore all
module.exports = async (n) => {
  let count = 0;
  while (count < n) count++;
  if (n.absent) process.exit(1);
  if (n.absent) await new Promise(Boolean);
  if (n.absent) spin();
  if (n.absent) abort();
  if (n.absent) setTimeout(JSON.parse, 5);
  return count + ready - 3;
};
`,
  });
  const result = await runQuarrelJson(directory, `mutate faulty.cjs ${AD_HOC_OPTIONS} --runs 20`);
  const kills = readMutationReport(directory).files["faulty.cjs"].mutants.map(
    ({ location, replacement, status, statusReason }) =>
      `${location.start.line} ${replacement} ${status} ${statusReason}`,
  );

  // The `;` mutants remove calls that the unmutated code never reaches.
  const survivors = ["10 false", "10 ;", "11 false", "12 false", "12 ;", "13 false", "13 ;", "14 false", "14 ;"];
  expect(formatSurvivors(result)).toEqual(survivors.map((survivor) => `faulty.cjs:${survivor}`));
  for (const pattern of [
    /^2 ready-- Timeout .*does not load/,
    /^9 count-- Timeout .*steps/,
    /^10 true Killed .*process\.exit/,
    /^11 true Timeout /,
    /^12 true Timeout /,
    /^13 true Killed .*SIGKILL/,
    /^14 true Killed .*uncaught SyntaxError/,
  ])
    expect(kills).toContainEqual(expect.stringMatching(pattern));
});

test("mutates a memoized function in the config, but not its reference", async () => {
  const directory = createProject({
    "square.ts": `const known = new Map<number, number>();
export function square(n: number): number {
  if (!known.has(n)) known.set(n, n * n);
  return known.get(n) as number;
}
`,
    "quarrel.config.ts": `import { defineConfig } from "quarrel";
import { square } from "./square.js";
export default defineConfig({
  suites: [{ name: "squares", schema: ${SCHEMA}, subjects: { square }, reference: (n) => square(n) }],
});
`,
  });
  const result = await runQuarrelJson(directory, "mutate square.ts --seed 1 --runs 100 --workers 1");

  expect(formatSurvivors(result)).toEqual(["square.ts:3 true"]);
  expect(result.killed).toBe(4);
});

test("kills mutants that change only a private field of the output, or the getter that exposes it", async () => {
  const money = `class Money {
  #cents;
  constructor(units) { this.#cents = units * 100; }
  get units() { return this.#cents / 100; }
}
export default (n) => new Money(n + 1);
`;
  const directory = createProject({ "n.json": SCHEMA, "reference.mjs": money, "money.mjs": money });

  const result = await runQuarrelJson(directory, `mutate money.mjs ${AD_HOC_OPTIONS} --runs 20`);

  expect(formatSurvivors(result)).toEqual([]);
  expect(result.killed).toBe(6);
});

test("the kills do not depend on the worker count", async () => {
  const readKills = async (workers) => {
    const directory = createProject({
      "n.json": JSON.stringify({ type: "integer", minimum: 0, maximum: 100_000 }),
      "reference.mjs": "export default (n) => n % 97 > 90 && n % 7 >= 5;",
      "subject.mjs": "export default (n) => n % 97 > 90 && n % 7 >= 5 && n >= -1;",
    });
    await runQuarrel(directory, `mutate subject.mjs ${AD_HOC_OPTIONS} --runs 1500 --workers ${workers}`);
    return readMutationReport(directory).files["subject.mjs"].mutants;
  };

  expect(await readKills(3)).toEqual(await readKills(1));
});

test("module instances that exceed the heap limit together kill no mutant", async () => {
  const unusedConstants = Array.from({ length: 24 }, (_, index) => `export const unused${index} = "a";`);
  const directory = createProject({
    "quarrel.config.json": '{ "memoryMb": 128 }',
    "n.json": SCHEMA,
    "reference.mjs": "export default (n) => n;",
    "table.mjs": "export const table = new Array(1e6).fill(0.5);",
    "subject.mjs": `import "./table.mjs";\n${unusedConstants.join("\n")}\nexport default (n) => n;`,
  });

  const result = await runQuarrelJson(directory, `mutate subject.mjs ${AD_HOC_OPTIONS} --runs 8`);

  expect(result).toMatchObject({ survived: 24, killed: 1 });
});

test("reports no score if the unmutated code fails", async () => {
  const directory = createProject({ ...GRADE_PROJECT_FILES, "limits.ts": "export const LIMIT = 5;" });
  const { exitCode, stderr } = await runQuarrel(directory, `mutate grade.ts ${AD_HOC_OPTIONS}`);

  expect(exitCode).toBe(2);
  expect(stderr).toContain("./grade.ts fails a generated case before it is mutated");
  expect(existsSync(join(directory, "reports"))).toBe(false);
});

test.each([
  ["mutate absent.ts --suite predicates", "absent.ts: no such file"],
  ["mutate n.json --suite predicates", "only JavaScript and TypeScript"],
  ["mutate grade.ts", "Specify the subject's suite"],
  [`mutate limits.ts --subject ./reference.mjs ${AD_HOC_OPTIONS} --runs 5`, "does not import limits.ts"],
  [`mutate --subject exec:true ${AD_HOC_OPTIONS}`, "has no source to mutate"],
])("rejects %s", async (command, cause) => {
  const { exitCode, stderr } = await runQuarrel(createProject(GRADE_PROJECT_FILES), command);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
