import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { quote } from "shlex";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { createProject, ROOT, runQuarrel, runQuarrelJson } from "../support/cli.ts";
import { createEquality, createLiteral, createVector, readBalance } from "../support/estamora.ts";
import { BUNDLE, FILES } from "../support/estamora-bundle.ts";

const SUPPORT_DIRECTORY = join(ROOT, "test/support");
const createTransferVector = (expectedBalance) =>
  createVector("transfer", ["ann", "ben", "40"], {
    state: [createEquality(readBalance("ann"), createLiteral(expectedBalance))],
  });
const getVerdicts = ({ results }) => results.map(({ verdict }) => verdict);

function getExportPath(directory, { fixture }) {
  const exports = join(dirname(fixture), "exports");
  return join(exports, readdirSync(join(directory, exports))[0]);
}

test("check runs a directory of YAML and JSON vectors, and reports the failed check", async () => {
  const directory = createProject({
    "v/right.json": JSON.stringify(createTransferVector("60")),
    "v/wrong.yaml": stringify(createTransferVector("61")),
  });
  const { stdout, exitCode } = await runQuarrel(directory, "check vectors v");
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^pass +v.right\.json.*\nfail +v.wrong\.yaml.*\n.*The check state \S+ expected "61" but/);
  expect(stdout).not.toContain("interface");
});

test("a vector that violates a cross-reference rule is rejected with its file and line", async () => {
  const text = stringify({ ...createTransferVector("60"), method: "mint" });
  const { stderr, exitCode } = await runQuarrel(createProject({ "a.yaml": text }), "check vectors a.yaml");
  expect(exitCode).toBe(2);
  expect(stderr).toContain(`a.yaml:${text.split("\n").indexOf("method: mint") + 1} at /method`);
});

test("a bug in a token program is exported as a vector that fails on the equivalent module and passes on the reference token", async () => {
  const directory = createProject();
  const program = `lines:${[process.execPath, join(SUPPORT_DIRECTORY, "programs/token.mjs")].map(quote).join(" ")}`;
  const run = await runQuarrelJson(directory, [
    ..."fuzz vectors --runs 200 --seed 1 --workers 1 --subject".split(" "),
    program,
  ]);
  expect(run).toMatchObject({ exitCode: 1, findings: [{ kind: "wrong-acceptance" }] });

  const subjects = [
    "--subject",
    join(SUPPORT_DIRECTORY, "faulty-tokens.mjs#AllowsOverdraft"),
    "--subject",
    "token/sound",
  ];
  const checkResult = await runQuarrelJson(directory, [
    "check",
    "vectors",
    getExportPath(directory, run.findings[0]),
    ...subjects,
  ]);
  expect(getVerdicts(checkResult)).toEqual(["fail", "pass"]);
});

test("a predicates case shrinks to a replayable fixture and to a vector that passes on the reference token", async () => {
  const faultyEvaluatorUrl = pathToFileURL(join(SUPPORT_DIRECTORY, "predicate-bugs.mjs"));
  const world = { balances: { ann: "-7", ben: "9" }, allowances: [], ledger_sequence: 3 };
  const half = { kind: "arithmetic", op: "/", operands: [readBalance("ann"), createLiteral(2)] };
  const predicate = {
    kind: "all_of",
    predicates: [createEquality(readBalance("ben"), createLiteral(9)), createEquality(half, createLiteral(-3))],
  };
  const directory = createProject({
    "floor.mjs": `import { createEvaluator } from "${faultyEvaluatorUrl}"; export default createEvaluator("floor-division");`,
    "case.json": JSON.stringify({ predicate, inputs: {}, before: world, after: world }),
  });

  const { findings } = await runQuarrelJson(directory, "shrink predicates case.json --subject ./floor.mjs");

  expect(JSON.stringify(findings[0].case.predicate).match(/"kind"/g).length).toBeLessThanOrEqual(5);
  expect(getVerdicts(await runQuarrelJson(directory, "replay --subject ./floor.mjs"))).toEqual(["fail"]);
  expect(
    getVerdicts(await runQuarrelJson(directory, ["check", "vectors", getExportPath(directory, findings[0])])),
  ).toEqual(["pass"]);
});

const createBundleProject = (changes = {}) =>
  createProject(
    Object.fromEntries(
      Object.entries({ ...FILES, ...changes }).map(([name, content]) => [name, JSON.stringify(content)]),
    ),
  );

test("check prints the conformance verdict of each subject on a bundle", async () => {
  const directory = createBundleProject({ "vectors/sep-41/transfer.yaml": createTransferVector("60") });
  const faultyTokens = ["OmitsEvent", "MissingDecimals"].map((name) =>
    join(SUPPORT_DIRECTORY, `faulty-tokens.mjs#${name}`),
  );
  const subjects = ["token/sound", ...faultyTokens].flatMap((subject) => ["--subject", subject]);

  const { exitCode, results, conformance } = await runQuarrelJson(directory, ["check", "vectors", BUNDLE, ...subjects]);

  expect([exitCode, results.length]).toEqual([1, 12]);
  expect(Object.values(conformance)).toEqual(["CONFORMANT", "PARTIALLY_CONFORMANT", "NON_CONFORMANT"]);
});

test("a bundle with an undecided vector is inconclusive, and one that does not load is a profile error", async () => {
  const unreadable = createVector("name", [], {
    state: [{ kind: "unchanged", target: { kind: "sum", over: "supply" } }],
  });
  const inconclusive = await runQuarrel(
    createBundleProject({ "vectors/sep-41/sum.yaml": unreadable }),
    `check vectors ${BUNDLE}`,
  );
  const invalid = await runQuarrel(
    createBundleProject({ "vectors/sep-41/shared.yaml": {} }),
    `check vectors ${BUNDLE}`,
  );

  expect([inconclusive.exitCode, inconclusive.stdout.split("\n").at(-1)]).toEqual([
    2,
    "INCONCLUSIVE  token/sound  sep-41@1.0",
  ]);
  expect([invalid.exitCode, invalid.stderr]).toEqual([2, expect.stringMatching(/PROFILE_ERROR: .*shared\.yaml/)]);
});
