import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mergeCoverage } from "../../src/core/coverage.ts";
import { fuzz } from "../../src/fuzz.ts";
import { readRecord } from "../../src/report/read.ts";
import { formatRunSummary } from "../../src/report/terminal.ts";
import { writeReports } from "../../src/report/write.ts";
import { createProject } from "../support/cli.ts";
import { fuzzDefinition } from "../support/custom-suite.ts";

const RESIDUE_COUNT = 60;
/** A subject with one branch per residue. It records the residues that any of its instances receives. */
const RESIDUES_SOURCE = `export default (n) => {
${Array.from({ length: RESIDUE_COUNT }, (_, residue) => `  if (n % ${RESIDUE_COUNT} === ${residue})\n    return ${residue};`).join("\n")}
};`;

async function fuzzResidues(seed, runs, options = {}) {
  const executedResidues = new Set();
  const definition = {
    name: "residues",
    schema: { type: "integer", minimum: 0, maximum: 1e9 },
    subjects: { residue: join(createProject({ "residue.mjs": RESIDUES_SOURCE }), "residue.mjs") },
    property: (_, residue) => void executedResidues.add(residue),
  };
  const record = await fuzzDefinition(definition, { seed, runs, coverage: true, ...options });
  return { record, executedResidues };
}

function listReachedResidues({ unreachedLines }) {
  const isResidueReached = (line) => !unreachedLines.some(([first, last]) => first <= line && line <= last);
  return new Set(
    Array.from({ length: RESIDUE_COUNT }, (_, residue) => residue).filter((residue) =>
      isResidueReached(3 + 2 * residue),
    ),
  );
}

test("the coverage of a short run is that of its own cases, and runs merge to their union", async () => {
  const [first, second] = [await fuzzResidues(1, 40), await fuzzResidues(2, 40)];
  const [firstCoverage, secondCoverage] = [first, second].map(({ record }) => record.coverage);
  expect(firstCoverage.isComplete).toBe(true);
  expect(listReachedResidues(firstCoverage.files[0])).toEqual(first.executedResidues);
  expect(first.executedResidues).not.toEqual(second.executedResidues);

  const renamed = { ...secondCoverage, files: [{ ...secondCoverage.files[0], file: firstCoverage.files[0].file }] };
  const [merged] = mergeCoverage([firstCoverage, renamed]).files;
  const union = first.executedResidues.union(second.executedResidues);
  expect(listReachedResidues(merged)).toEqual(union);
  expect(merged.branches.filter(({ isTaken, description }) => isTaken && description.endsWith("true"))).toHaveLength(
    union.size,
  );
});

test("the library measures coverage only on request", async () => {
  expect((await fuzzResidues(1, 10, { coverage: undefined })).record.coverage).toBeUndefined();
});

test("the reports give the unreached source, say that a long run was sampled, and include an LCOV file", async () => {
  const project = createProject({
    "clamp.ts":
      "export function clamp(n: number) {\n  if (n > 9) {\n    return 9;\n  }\n  return n;\n}\nexport function reference(n: number) {\n  return n;\n}",
    "quarrel.config.mjs": `import { clamp, reference } from "./clamp.ts";
      export default { suites: [{ name: "clamp", schema: { enum: [1, 2] }, subjects: { clamp }, reference }] };`,
  });
  const config = join(project, "quarrel.config.mjs");
  const record = await fuzz("clamp", { config, seed: 1, runs: 11_000, workers: 1, coverage: true });
  writeReports(record, project);

  const summary = formatRunSummary(readRecord(join(project, "report.json")));
  expect(summary).toMatch(/Branch coverage: 1 of 2 \(50%\), measured on a sample/);
  expect(summary).toMatch(/clamp.ts:2 +never: `n > 9` is true\n.*clamp.ts:3 +not reached: return 9;\n\n/);
  expect(
    readFileSync(join(project, "report.lcov"), "utf8")
      .replace(/SF:.*clamp.ts/, "SF")
      .split("\n"),
  ).toEqual(
    "TN:quarrel SF BRDA:2,0,0,0 BRDA:2,0,1,1 BRF:2 BRH:1 DA:2,1 DA:3,0 DA:5,1 DA:8,1 LF:4 LH:3 end_of_record ".split(
      " ",
    ),
  );

  writeReports({ ...record, coverage: undefined }, project);
  expect(existsSync(join(project, "report.lcov"))).toBe(false);
  writeFileSync(join(project, "report.lcov"), "TN:\n");
  expect(() => writeReports(record, project)).toThrow("was not written by Quarrel");
});

test("a subject that loads only once passes, with a note", async () => {
  const source =
    'if (globalThis.coverageTestLoaded) throw new Error("loaded twice"); globalThis.coverageTestLoaded = true; export default (n) => n;';
  const subjects = { once: join(createProject({ "once.mjs": source }), "once.mjs") };
  const { notes } = await fuzzDefinition(
    { name: "once", schema: { type: "integer" }, subjects },
    { runs: 10, coverage: true },
  );
  expect(notes).toEqual(["The coverage of once was not measured: loaded twice"]);
});
