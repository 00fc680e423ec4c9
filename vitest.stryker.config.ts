import { defineConfig } from "vitest/config";

/**
 * The tests that Stryker runs: the evaluators' saved fixture set, and the oracle tests that are fast enough to run per
 * mutant. STRYKER_TESTS restricts them to a glob, because Stryker's --testFiles activates mutants only after modules
 * have loaded.
 */
const { STRYKER_TESTS } = process.env;

export default defineConfig({
  test: {
    include: STRYKER_TESTS ? [STRYKER_TESTS] : ["test/mutation/saved-set.test.ts", "test/oracles/**/*.test.ts"],
    exclude: ["**/*.integration.test.ts", "**/*.slow.test.ts"],
    testTimeout: 120_000,
  },
});
