import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { vectorCases } from "../../generators/estamora/vectors/index.ts";
import { Random } from "../../src/core/random.ts";
import { createProject, ROOT } from "./cli.ts";
import { resolveSharedPath } from "./shared.ts";
import { writeToken } from "./soroban/compile.ts";

const readRepositoryFile = (path: string) => readFileSync(join(ROOT, path), "utf8");
const REQUEST = JSON.stringify({
  schema: "szl.numerics.request/v1",
  request_id: "a",
  operation: "MATRIX_SOLVE",
  inputs: { matrix: [[2]], rhs: [1] },
  tolerance: { absolute: 0, relative: 1e-9 },
});
const createLinesProgram = (parameterName: string, outputExpression: string) => `#!/usr/bin/env node
  import("quarrel").then(async (quarrel) => {
    for await (const line of (await import("node:readline")).createInterface({ input: process.stdin })) {
      const { id, case: ${parameterName} } = JSON.parse(line);
      console.log(JSON.stringify({ id, answer: await ${outputExpression} }));
    }
  });`;
const EVALUATOR = `import { evaluateCase } from "quarrel";
  import { same } from "./lib/compare.js";
  export default (input) => { const outcome = evaluateCase(input); return same(outcome, "held") ? "held" : outcome; };`;
const CRD = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  spec: {
    group: "example.test",
    names: { kind: "Order" },
    versions: [{ name: "v1", storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
};
/** A stub with the same command line as the numerics host's adapter, which is external. It rejects every request. */
const OCTAVE_ADAPTER = `paths = argv();
jsondecode(fileread(paths{1}));
error("unsupported request");
`;

/** The shared corpus is a selection of the published vectors, so the copied profile lists only the directories that exist. */
function copyEstamoraBundle(directory: string) {
  for (const name of ["profiles", "vectors"])
    cpSync(resolveSharedPath(`corpora/estamora/${name}`), join(directory, name), { recursive: true });
  const bundleDirectory = join(directory, "profiles/sep-41/1.0");
  const profileFile = join(bundleDirectory, "profile.yaml");
  const profile = parse(readFileSync(profileFile, "utf8"));
  profile.includes.vectors = readdirSync(join(bundleDirectory, "vectors"));
  chmodSync(profileFile, 0o644);
  writeFileSync(profileFile, stringify(profile));
}

/** Creates a project with Quarrel installed and every file that the documented commands reference. */
export function createDocsProject() {
  const vector = stringify(vectorCases.createBatch({ random: new Random(1), firstIndex: 0, mode: "valid" })().case);
  const order = readRepositoryFile("examples/own-schema/order.json");
  const directory = createProject({
    "package.json": '{ "type": "module" }',
    "order.json": order,
    "order.schema.json": order,
    "openapi.yaml": stringify({ openapi: "3.1.0", components: { schemas: { Order: JSON.parse(order) } } }),
    "api.yaml": readRepositoryFile("examples/openapi-service/openapi.yaml"),
    "crd.yaml": stringify(CRD),
    "octave_adapter.m": OCTAVE_ADAPTER,
    "fast.ts": readRepositoryFile("examples/own-schema/fast.ts"),
    "reference.ts": readRepositoryFile("examples/own-schema/reference.ts"),
    "engine.py": readRepositoryFile("examples/python-engine/engine.py"),
    "my engine.py": readRepositoryFile("examples/python-engine/engine.py"),
    "engine.mjs": 'export { default } from "./test/support/reference-numerics-a.mjs";',
    "request.json": REQUEST,
    "requests.jsonl": REQUEST,
    "validate.mjs": 'import { validateEvent } from "quarrel"; export default (event) => validateEvent(event);',
    "my-validator.mjs":
      'import { isValid, schemaOf } from "quarrel"; export default (c) => isValid(schemaOf(c.schema), c.instance);',
    "my-evaluator.mjs": EVALUATOR.replace("compare.js", "same.mjs"),
    "my-evaluator.ts": EVALUATOR,
    "lib/same.mjs": "export const same = (left, right) => left === right;",
    "lib/compare.ts": "export const same = (left: string, right: string) => left === right;",
    evaluate: createLinesProgram("input", "quarrel.evaluateCase(input)"),
    "my-token.mjs": readRepositoryFile("examples/token/token.mjs"),
    "token-program.mjs": createLinesProgram("scenario", "quarrel.adoptToken(quarrel.SoundToken)(scenario)"),
    "transfer.yaml": vector,
    "more-vectors/one.yaml": vector,
    "my-vectors/one.yaml": vector,
  });
  chmodSync(join(directory, "evaluate"), 0o755);
  mkdirSync(join(directory, "node_modules"));
  mkdirSync(join(directory, "test"));
  for (const name of ["fast-check", "vitest", "@stryker-mutator"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(directory, "node_modules", name));
  }
  symlinkSync(ROOT, join(directory, "node_modules/quarrel"));
  symlinkSync(join(ROOT, "test/support"), join(directory, "test/support"));
  copyEstamoraBundle(directory);
  const token = writeToken(directory);
  for (const path of ["token.wasm", "target/wasm32v1-none/release/token.wasm"]) cpSync(token, join(directory, path));
  return directory;
}
