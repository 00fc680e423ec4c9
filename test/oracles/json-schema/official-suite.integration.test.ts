import { existsSync, readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compileSchema } from "../../../oracles/json-schema/compile.ts";
import { FORMATS } from "../../../oracles/json-schema/formats.ts";
import { breaches, isValid } from "../../../oracles/json-schema/validate.ts";
import { readDocument } from "../../../src/files/documents.ts";
import { getMetaSchema } from "../../../src/files/schema-file.ts";
import { resolveSharedPath } from "../../support/shared.ts";

const SUITE_DIRECTORY = resolveSharedPath("corpora/json-schema-test-suite");
const REMOTES_BASE_URI = "http://localhost:1234/";

/** These files are skipped because `1.0` and `1` parse to the same value, and content keywords are annotations here. */
const SKIPPED_OPTIONAL_FILES = ["zeroTerminatedFloats.json", "content.json"];

function retrieve(uri) {
  if (!uri.startsWith(REMOTES_BASE_URI)) return getMetaSchema(uri);
  return {
    value: readDocument(`${SUITE_DIRECTORY}/remotes/${uri.slice(REMOTES_BASE_URI.length)}`).value,
    name: uri,
    uri,
  };
}

const listJsonFiles = (directory) => readdirSync(directory).filter((name) => name.endsWith(".json"));

/** Returns the number of tests in `files`, and the description of each test that `isValid` or `breaches` fails. */
function runTestFiles(directory, files, options) {
  const failures = [];
  let count = 0;
  for (const file of files) {
    for (const group of readDocument(`${directory}/${file}`).value) {
      const node = compileSchema(group.schema, { ...options, retrieve });
      for (const { data, valid, description } of group.tests) {
        count++;
        if (isValid(node, data) !== valid || (breaches(node, data).length === 0) !== valid) {
          failures.push(`${file}: ${group.description}: ${description}`);
        }
      }
    }
  }
  return { count, failures };
}

describe.each([
  ["draft4", 4],
  ["draft7", 7],
  ["draft2019-09", 2019],
  ["draft2020-12", 2020],
])("the official tests of %s", (name, defaultDraft) => {
  const directory = `${SUITE_DIRECTORY}/tests/${name}`;

  test("every required test passes", () => {
    const { count, failures } = runTestFiles(directory, listJsonFiles(directory), {
      defaultDraft,
      assertFormats: false,
    });
    expect(failures).toEqual([]);
    expect(count).toBeGreaterThan(600);
  });

  test("the optional tests of every asserted format pass", () => {
    const formatDirectory = `${directory}/optional/format`;
    const files = [...FORMATS.keys(), "ecmascript-regex", "unknown"].map((format) => `${format}.json`);
    const existingFiles = files.filter((file) => existsSync(`${formatDirectory}/${file}`));
    const { count, failures } = runTestFiles(formatDirectory, existingFiles, { defaultDraft });
    expect(failures).toEqual([]);
    expect(count).toBeGreaterThan(150);
  });

  test("the other optional tests pass", () => {
    const files = listJsonFiles(`${directory}/optional`).filter((file) => !SKIPPED_OPTIONAL_FILES.includes(file));
    const { count, failures } = runTestFiles(`${directory}/optional`, files, { defaultDraft, assertFormats: false });
    expect(failures).toEqual([]);
    expect(count).toBeGreaterThan(50);
  });
});
