// Runs the entry's grammar on Hegel, by resolving "fast-check" to the equivalent generators.
import { registerHooks } from "node:module";
import * as hegel from "@hegeldev/hegel";
import { loadProperty } from "./property.mjs";

export default async function runSearch(options) {
  const url = import.meta.resolve("./hegel-generators.mjs");
  registerHooks({
    resolve: (specifier, context, nextResolve) => nextResolve(specifier === "fast-check" ? url : specifier, context),
  });
  const { arbitrary, checkInput } = await loadProperty(options);
  hegel.test((testCase) => checkInput(testCase.draw(arbitrary)), {
    seed: options.seed,
    testCases: 1e9,
    database: hegel.Database.disabled,
    suppressHealthCheck: Object.values(hegel.HealthCheck),
  });
}
