import { join } from "node:path";
import { expect, test } from "vitest";
import { listSourceEdits, revertEdits } from "../../../src/engine/triage/source-changes.ts";
import { fuzz } from "../../../src/index.ts";
import { createProject } from "../../support/cli.ts";

const REFERENCE = `import { roundDown } from "./old.js";
function halve(value) { return value / 2; }
export default function price(qty, cents) {
  let total = qty * cents;
  if (qty >= 10) total -= 5;
  total = roundDown(total);
  return total;
}
`;

async function listEdits(...replacements) {
  const source = replacements.reduce((text, [search, replacement]) => text.replace(search, replacement), REFERENCE);
  const files = new Map([["/new/price.js", source]]);
  return { files, edits: await listSourceEdits(files, new Map([["/old/price.js", REFERENCE]])) };
}

test("an edit has the same id when lines and comments are added above it", async () => {
  const [edit] = (await listEdits([">= 10", "> 10"])).edits;
  const shifted = (await listEdits([">= 10", "> 10"], ["function halve", "\n\n// Halves.\nfunction halve"])).edits;

  expect(edit).toMatchObject({ reference: ">=", subject: ">", location: "price.js:5", isLocal: true });
  expect(shifted).toMatchObject([{ id: edit.id, location: "price.js:8" }]);
});

test("adjacent added statements are separate edits", async () => {
  const { edits } = await listEdits([
    "  let total",
    "  if (qty === 1) return 0; if (cents === 2) return 1;\n  let total",
  ]);
  expect(edits.map(({ subject }) => subject)).toEqual(["if (qty === 1) return 0;", "if (cents === 2) return 1;"]);
});

test("reverting every edit restores the tokens of the reference", async () => {
  const { files, edits } = await listEdits(
    ["  total = roundDown(total);\n", ""],
    ["qty * cents", "qty * (cents + 1)"],
    ["-= 5", "+= 6"],
  );
  const stripSpace = (text) => text.replaceAll(/\s/g, "");
  expect(stripSpace(revertEdits(files, edits).get("/new/price.js"))).toBe(stripSpace(REFERENCE));
});

test("an edit that could contain many bugs is never the cause of a finding", async () => {
  expect((await listEdits(["./old.js", "./new.js"])).edits).toEqual([]);
  expect((await listEdits(["roundDown(total)", "halve(total)"])).edits).toMatchObject([{ isLocal: false }]);
  expect((await listEdits(["total;\n}", "qty > 1 ? 0 : cents > 1 ? 1 : total;\n}"])).edits).toMatchObject([
    { isLocal: false },
  ]);
});

test("unrelated sources have no edits", async () => {
  expect(
    await listSourceEdits(new Map([["/a.js", "export default () => 1;"]]), new Map([["/b.js", REFERENCE]])),
  ).toEqual([]);
});

test("reverting an edit of a regular expression restores it exactly", async () => {
  const createFiles = (pattern) => new Map([["/a.js", `${REFERENCE}const pattern = /${pattern}/;`]]);
  const edits = await listSourceEdits(createFiles("(a)-(b)-(c)"), createFiles("^(a)-(b)-(c)$"));
  expect(revertEdits(createFiles("(a)-(b)-(c)"), edits)).toEqual(createFiles("^(a)-(b)-(c)$"));
});

test("the two ends of an added block are one edit", async () => {
  const { edits } = await listEdits(
    ["  if (qty", "  if (cents) {\n  if (qty"],
    ["  return total", "  }\n  return total"],
  );
  expect(edits).toMatchObject([{ subject: "if (cents) { … }" }]);
});

const PARSER = `function parseKey(key) {
  key = key.trim();
  key = key.toLowerCase();
  return key;
}
function parseValue(value, fallback) {
  if (value === undefined) return fallback;
  value = value.replaceAll("+", " ");
  return value;
}
module.exports = function parse(text) {
  const [key, value] = text.split("=");
  const result = {};
  result.key = parseKey(key);
  result.value = parseValue(value, "");
  return result;
};
`;

/** Returns the cases of the findings between `PARSER` and a version with `replacements`, both in `directoryName`. */
async function searchParser(directoryName, replacements, formatSource = (source) => source) {
  const source = replacements.reduce((text, [search, replacement]) => text.replace(search, replacement), PARSER);
  const directory = createProject({
    [`${directoryName}/old/index.cjs`]: formatSource(PARSER, "a"),
    [`${directoryName}/new/index.cjs`]: formatSource(source, "b"),
  });
  const [reference, subject] = ["old", "new"].map((name) => join(directory, directoryName, name, "index.cjs"));
  const schema = { enum: ["a", "a=b", "A=b", " a=b", "a=+", "A=+", "c=d", "e=f"] };
  const { findings } = await fuzz(
    { name: "parse", schema, reference, subjects: { subject } },
    { seed: 1, runs: 64, fixtures: createProject() },
  );
  return findings.map((finding) => finding.case).sort();
}

const KEY_EDITS = [
  ["key.trim()", "key"],
  ["key.toLowerCase()", "key"],
];

test("each edit of the project is a finding, and each changed function of an installed package", async () => {
  const replacements = [...KEY_EDITS, ['"+", " "', '"+", "_"']];
  expect(await searchParser("lib", replacements)).toHaveLength(3);
  expect(await searchParser("node_modules", replacements)).toHaveLength(2);
});

test("edits that work only together are one finding", async () => {
  const replacements = [
    ["value, fallback", "value"],
    ["return fallback", "return null"],
    ['value, ""', "value"],
  ];
  expect(await searchParser("lib", replacements)).toEqual(["a"]);
});

test("each changed function of a minified package is a finding, regardless of the assigned names", async () => {
  const minifySource = (source, prefix) =>
    source
      .replaceAll(/(?<!\.)\b(?:key|value|parseKey|parseValue)\b/g, (name) => prefix + name.length.toString(36))
      .replaceAll("\n", "") + `(${prefix}=>${prefix});`.repeat(30);
  const replacements = [...KEY_EDITS, ['"+", " "', '"+", "_"'], ['value, "")', 'value, "-")']];
  expect(await searchParser("node_modules", replacements, minifySource)).toHaveLength(3);
});
