import { mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { SEP41_PROFILE } from "../../src/contracts/estamora/sep41.ts";
import { replaceValueAt } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { loadAssertions, loadCorpus, loadProfile, loadVectors } from "../../src/files/estamora.ts";
import { createCorruptionArbitrary, expectParsedOrRejected } from "../support/corruption.ts";
import { createEquality, createLiteral, createVector } from "../support/estamora.ts";
import { BUNDLE, createBalanceVector, FILES } from "../support/estamora-bundle.ts";

const tempDirectory = mkdtempSync(join(tmpdir(), "quarrel-estamora-"));
afterAll(() => rmSync(tempDirectory, { recursive: true }));

/**
 * Writes `files`, skipping undefined entries, and returns the root directory. Uses JSON, which is valid YAML and faster
 * to serialize.
 */
function writeFiles(files) {
  const root = mkdtempSync(join(tempDirectory, "tree-"));
  for (const [name, content] of Object.entries(files).filter(([, item]) => item !== undefined)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), typeof content === "string" ? content : JSON.stringify(content, null, 1));
  }
  return root;
}
const createBundle = (changes = {}) => join(writeFiles({ ...FILES, ...changes }), BUNDLE);
const editBundleFile = (name, path, value) => ({
  [`${BUNDLE}/${name}`]: replaceValueAt(FILES[`${BUNDLE}/${name}`], path, value),
});

test("a profile loads without its vector directories", () => {
  const directory = createBundle({
    [`${BUNDLE}/vectors/balance/own.yaml`]: undefined,
    "vectors/sep-41/shared.yaml": undefined,
  });
  expect(loadProfile(`${directory}/`)).toMatchObject(SEP41_PROFILE);
});

test.each([
  [{ [`${BUNDLE}/events.yaml`]: undefined }, /events\.yaml: no such file/],
  [
    editBundleFile("profile.yaml", ["estamora_spec_version"], "2.0"),
    /profile\.yaml:2 at \/estamora_spec_version: only version 1\.0/,
  ],
  [editBundleFile("profile.yaml", ["profile", "id"], "other"), /profile\.yaml:4 at \/profile\/id: .* not sep-41/],
  [
    editBundleFile("profile.yaml", ["includes", "methods"], "../methods.yaml"),
    /at \/includes\/methods: must be the name/,
  ],
  [
    editBundleFile("methods.yaml", ["methods", 0, "requirement"], "maybe"),
    /methods\.yaml:6 at \/methods\/0\/requirement: must be one of/,
  ],
  [
    editBundleFile("authorization.yaml", ["authorization_rules", 0, "actor"], { kind: "argument" }),
    /actor: needs the field argument/,
  ],
  [editBundleFile("events.yaml", ["events", 0, "topics", 0, "index"], 8), /index: must be an integer from 0 to 7/],
  [
    editBundleFile("behavior.yaml", ["behaviors", 0, "method"], "mint"),
    /behavior\.yaml:5 at \/behaviors\/0\/method: "mint" is not/,
  ],
])("an invalid bundle is rejected with the error location: %#", (changes, message) => {
  expect(() => loadProfile(createBundle(changes))).toThrow(message);
});

test("a corpus contains the YAML files of the listed directories, sorted by path, without following symbolic links", () => {
  const directory = createBundle();
  symlinkSync(directory, join(directory, "vectors/balance/loop"));
  symlinkSync(join(directory, "profile.yaml"), join(directory, "vectors/balance/link.yaml"));
  expect(loadCorpus(directory).vectors.map(({ id }) => id)).toEqual(["owned", "wildcard", "shared"]);
});

test.each([
  [{ "vectors/sep-41/shared.yaml": undefined }, /sep-41: the profile lists this vector directory/],
  [{ [`${BUNDLE}/vectors/balance/own.yaml`]: undefined }, /balance: contains 0 vectors/],
  [{ "vectors/sep-41/shared.yaml": createBalanceVector("owned") }, /shared\.yaml:2 at \/id: another vector/],
  [{ "vectors/common/named.yaml": createBalanceVector("named") }, /named\.yaml:3 at \/profile: must be "\*"/],
  [
    { [`${BUNDLE}/vectors/balance/own.yaml`]: createBalanceVector("owned", "*") },
    /own\.yaml:3 at \/profile: must be "sep-41"/,
  ],
  [{ "vectors/common/2/3/4/5/6/7/8/9/far.yaml": createBalanceVector("far-down", "*") }, /deeper than the limit of 8/],
])("an invalid corpus is rejected: %#", (changes, message) => {
  expect(() => loadCorpus(createBundle(changes))).toThrow(message);
});

test("YAML with a BOM and CRLF loads the same vectors as JSON Lines", () => {
  const vectors = [createBalanceVector("first"), createBalanceVector("second")];
  const root = writeFiles({
    "a.yaml": `\ufeff${vectors.map((item) => stringify(item)).join("---\n")}`.replaceAll("\n", "\r\n"),
    "a.jsonl": vectors.map((item) => JSON.stringify(item)).join("\n\n"),
  });
  for (const name of ["a.yaml", "a.jsonl"]) expect(loadVectors(join(root, name), SEP41_PROFILE)).toEqual(vectors);
});

test("an invalid vector is rejected with the line of the error", () => {
  const text = stringify(createBalanceVector("faulty")).replace("ref: ann", "ref: dan");
  const line = text.split("\n").findIndex((item) => item.includes("ref: dan")) + 1;
  expect(() => loadVectors(join(writeFiles({ "v.yaml": text }), "v.yaml"), SEP41_PROFILE)).toThrow(
    `v.yaml:${line} at /inputs/id/ref: "dan" is not a declared actor`,
  );
});

test("an assertion set loads, unless it is empty", () => {
  const { assertions } = createVector("name", [], { assertions: [createEquality(createLiteral(1), createLiteral(1))] });
  const root = writeFiles({ "full.yaml": { assertions }, "empty.yaml": "assertions: []" });
  expect(loadAssertions(join(root, "full.yaml"))).toEqual(assertions);
  expect(() => loadAssertions(join(root, "empty.yaml"))).toThrow(
    "empty.yaml:1 at /assertions: must have at least 1 entry",
  );
});

test("a corrupted bundle either loads or is rejected with a file name", async () => {
  const root = writeFiles(FILES);
  const edits = Object.entries(FILES).map(([name, value]) =>
    fc.tuple(fc.constant(join(root, name)), createCorruptionArbitrary(value)),
  );
  await expectParsedOrRejected(fc.oneof(...edits), 30, /tree-/, ([file, value]) => {
    renameSync(file, `${file}.sound`);
    writeFileSync(file, stringifyJson(value));
    try {
      loadCorpus(join(root, BUNDLE));
    } finally {
      renameSync(`${file}.sound`, file);
    }
  });
});
