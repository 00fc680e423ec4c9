import { Random } from "../../src/core/random.ts";
import { type FuzzOptions, fuzz } from "../../src/fuzz.ts";
import { createCustomSuite } from "../../src/suites/custom/suite.ts";
import { createProject } from "./cli.ts";

/** Searches the short-form `definition` in this process, with a new fixtures directory. */
export function fuzzDefinition(definition, options: FuzzOptions = {}) {
  return fuzz({ name: "custom", ...definition }, { seed: 1, runs: 300, fixtures: createProject(), ...options });
}

/** Returns the values that a subject of `definition` receives for the first `count` cases. */
export function generateArguments(definition, count = 100) {
  const context = { directory: process.cwd(), knownSubjects: [] };
  const { generator, adaptExport } = createCustomSuite(
    { name: "custom", ...definition },
    context,
    (entries) => entries,
  );
  const nextCase = generator.createBatch({ random: new Random(1), firstIndex: 0 });
  const callSubject = adaptExport?.((...args) => (definition.parameters ? args : args[0])) ?? ((input) => input);
  return Array.from({ length: count }, () => callSubject(nextCase().case));
}
