import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.ts";
import { loadTarget } from "../../src/config/targets.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { createProject } from "../support/cli.ts";
import { createCorruptionArbitrary, expectParsedOrRejected } from "../support/corruption.ts";

const CONFIG = {
  suites: [
    {
      ...{ name: "own", summary: "ours", schema: { type: "integer" }, reference: "./a.mjs", referenceRefuses: true },
      subjects: { fast: "./b.mjs", served: { url: "http://127.0.0.1/", headers: { a: "b" } } },
      tolerance: { absolute: 1, paths: { "/a": { relative: 1 } } },
    },
  ],
  subjects: { events: { mine: "./c.mjs" } },
  ...{ fixtures: "f", out: "o", corpus: "c", timeoutMs: 100, memoryMb: 100, settings: { events: { depth: 5 } } },
};

test.each([
  ["json", `\ufeff${JSON.stringify(CONFIG, null, 2).replaceAll("\n", "\r\n")}`],
  ["cjs", `module.exports = ${JSON.stringify(CONFIG)};`],
])("a config may be %s", async (extension, text) => {
  const name = `quarrel.config.${extension}`;
  expect(await loadConfig(join(createProject({ [name]: text }), name))).toMatchObject(CONFIG);
});

test("an invalid config is rejected with the location of the error, or its suites load", async () => {
  const file = join(createProject(), "c.json");
  await expectParsedOrRejected(
    createCorruptionArbitrary(CONFIG),
    100,
    /c\.json|[sS]ubject|[sS]uite|schema|settings\.|no such file/,
    async (value) => {
      writeFileSync(file, stringifyJson(value));
      const config = await loadConfig(file);
      for (const name of ["own", "events"]) await loadTarget(name, { subjects: [] }, config);
    },
  );
});

test("loads a UTF-16 config, and reports a config path that is a directory", async () => {
  const directory = createProject({ "c.cjs": Buffer.from("\ufeffmodule.exports = {};", "utf16le") });
  await expect(loadConfig(join(directory, "c.cjs"))).resolves.toMatchObject({ directory });
  await expect(loadConfig(directory)).rejects.toThrow("it is a directory");
});
