import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.ts";
import { loadTarget } from "../../src/config/targets.ts";
import { computeRunIdentity, findIdentityMismatch } from "../../src/distributed/identity.ts";
import { createProject } from "../support/cli.ts";

const FILES = {
  "quarrel.config.mjs": `import reference from "./reference.mjs";
    export default { suites: [{ name: "double", schema: { type: "integer" }, subjects: { fast: "./fast.ts" }, reference }] };`,
  "reference.mjs": "export default (value) => value * 2;\n",
  "fast.ts": 'import { FACTOR } from "./factor";\nexport default (value: number) => value * FACTOR;\n',
  "factor.ts": "export const FACTOR = 2;\n",
};

async function computeIdentity(overrides = {}) {
  const config = await loadConfig(join(createProject({ ...FILES, ...overrides }), "quarrel.config.mjs"));
  const selection = { subjects: [] };
  return computeRunIdentity([await loadTarget("double", selection, config)], selection, config);
}

test.each(["reference.mjs", "fast.ts", "factor.ts"])(
  "an edit of %s is a mismatch, unlike its line endings",
  async (name) => {
    const run = await computeIdentity();
    expect(findIdentityMismatch(run, await computeIdentity({ [name]: `${FILES[name]}// edited` }))).toMatch(/differs/);
    const checkout = await computeIdentity({ [name]: FILES[name].replaceAll("\n", "\r\n") });
    expect(findIdentityMismatch(run, checkout)).toBeUndefined();
  },
);
