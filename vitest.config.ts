import { enableCompileCache } from "node:module";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const INTEGRATION_GLOB = "test/**/*.integration.test.ts";
const COMMON_OPTIONS = {
  // Long enough that a loaded machine does not fail a test. Performance is measured in bench/.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Node runs the source itself. Vite's module runner makes every call of an imported function slower.
  experimental: { viteModuleRunner: false },
};

// The cache is keyed by content, so it is never stale.
process.env.NODE_COMPILE_CACHE ??= enableCompileCache().directory;

export default defineConfig({
  test: {
    // Many tests wait on a child process or a timer.
    maxWorkers: availableParallelism() + 1,
    projects: [
      {
        test: {
          ...COMMON_OPTIONS,
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [INTEGRATION_GLOB, "test/cases/**"],
        },
      },
      {
        test: {
          ...COMMON_OPTIONS,
          name: "integration",
          include: [INTEGRATION_GLOB],
          globalSetup: "test/support/build.ts",
          env: { QUARREL_CLI: "dist/src/cli/main.js" },
          // test/cases is one long file. Its tests run concurrently, so that no core is idle at the end of the run.
          maxConcurrency: availableParallelism(),
        },
      },
    ],
  },
});
