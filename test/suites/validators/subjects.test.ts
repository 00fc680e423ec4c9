import { createServer } from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { META_SCHEMA_URIS } from "../../../oracles/json-schema/dialect.ts";
import { VALIDATOR_SUBJECTS } from "../../../src/suites/validators/subjects/index.ts";
import { createProject } from "../../support/cli.ts";

const findEntry = (name) => VALIDATOR_SUBJECTS.find((entry) => entry.name === name);

/** Each schema accepts `[1]` and rejects `[0]` only if it is interpreted with its own draft. */
const SCHEMAS = [
  { $schema: META_SCHEMA_URIS[4], items: [{ minimum: 0, exclusiveMinimum: true }] },
  { $schema: META_SCHEMA_URIS[6], items: [{ exclusiveMinimum: 0 }] },
  {
    $schema: META_SCHEMA_URIS[7],
    items: [{ $ref: "#/definitions/a", maximum: 0 }],
    definitions: { a: { minimum: 1 } },
  },
  { $schema: META_SCHEMA_URIS[2019], items: [{ const: 1 }], unevaluatedItems: false },
  { prefixItems: [{ const: 1 }], items: false },
];

describe.each(VALIDATOR_SUBJECTS)("$name", (entry) => {
  test("interprets each schema with its draft", async () => {
    const subject = await entry.load();
    const supported = SCHEMAS.filter((schema) => subject.supportsCase({ schema }));
    expect(supported).toHaveLength(entry.name === "cfworker" ? 4 : 5);
    for (const schema of supported) {
      const validateInstance = (instance) => subject.run(structuredClone({ schema, instance }));
      expect([await validateInstance([1]), await validateInstance([0])], schema.$schema).toEqual([true, false]);
    }
  });

  test("never fetches a schema", async () => {
    let requestCount = 0;
    const server = createServer((_, response) => response.end(String(++requestCount)));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close());
    const subject = await entry.load();
    const schema = { $ref: `http://127.0.0.1:${server.address().port}/a` };

    const output = await (async () => subject.run({ schema, instance: 1 }))().catch(() => false);

    expect([output, requestCount]).toEqual([false, 0]);
  });
});

test("marks an intentional rejection as an unsupported schema", async () => {
  const subject = await findEntry("schemasafe").load();
  expect(() => subject.run({ schema: { type: "null", maxLength: 1 }, instance: 1 })).toThrow(/^Unsupported schema: /);
});

/** Mocks the working directory, until the test ends, as a project with package `name` installed at `version`. */
function installPackage(name, version, source) {
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(
    createProject({
      [`node_modules/${name}/package.json`]: JSON.stringify({ name, version }),
      [`node_modules/${name}/index.js`]: source,
    }),
  );
  onTestFinished(() => cwd.mockRestore());
}

test.each([
  ["1.10.0", "1.10.0"],
  ["1.0.0-rc.9", expect.stringMatching(/^1\.\d\.\d$/)],
])("uses the project's version %s unless it is too old", async (version, expectedVersion) => {
  installPackage("@exodus/schemasafe", version, "exports.validator = () => () => 'own';");

  const subject = await findEntry("schemasafe").load();

  expect(subject.versions).toEqual({ "@exodus/schemasafe": expectedVersion });
  expect(subject.run({ schema: {}, instance: 1 })).toBe(expectedVersion === version ? "own" : true);
});

test.each([
  ["4.6.0", "7"],
  ["5.0.0", { defaultDraft: "7" }],
])("cfworker %s receives the draft as %j", async (version, expectedArgument) => {
  const source = "exports.Validator = function (_, valid) { this.validate = () => ({ valid }); };";
  installPackage("@cfworker/json-schema", version, source);
  const subject = await findEntry("cfworker").load();
  expect(subject.run({ schema: { $schema: META_SCHEMA_URIS[7] }, instance: 1 })).toEqual(expectedArgument);
});

test("an incompatible version is a usage error, not a finding", async () => {
  installPackage("json-schema-library", "99.0.0", "exports.compile = () => {};");
  await expect(findEntry("json-schema-library").load()).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringContaining("cannot call json-schema-library 99.0.0"),
  });
});

test("clears the validator cache after a stack overflow", async () => {
  const source = `let compiled = 0;
    const endless = () => endless() + 1;
    exports.validator = () => { const own = ++compiled; return (value) => value === "endless" ? endless() : own; };`;
  installPackage("@exodus/schemasafe", "1.3.0", source);
  const { run } = await findEntry("schemasafe").load();
  const first = run({ schema: {}, instance: 1 });

  expect(run({ schema: {}, instance: 2 })).toBe(first);
  expect(() => run({ schema: {}, instance: "endless" })).toThrow(RangeError);
  expect(run({ schema: {}, instance: 1 })).toBe(first + 1);
});
