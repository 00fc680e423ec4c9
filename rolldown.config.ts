/**
 * Replaces the entry points that `tsc` has emitted with bundles. A run starts several processes, and loading hundreds of
 * modules took most of their time. The other files of `dist` remain, because `mutate` loads the built-in evaluators from them.
 */
import { defineConfig } from "rolldown";

const ENTRY_POINTS = [
  "index",
  "vitest",
  "cli/main",
  "config/worker-main",
  "config/export-worker-main",
  "mutation/worker/main",
];
/** Nearly every process loads these modules, so they share one chunk with the modules that they import. */
const COMMON_MODULES = /src\/(?:config\/targets|suites\/custom\/suite|engine\/(?:run|workers\/in-process-worker))\.ts$/;

export default defineConfig({
  input: Object.fromEntries(ENTRY_POINTS.map((name) => [name, `src/${name}.ts`])),
  // A module that is imported both statically and lazily stays lazy when Quarrel runs from source.
  checks: { ineffectiveDynamicImport: false },
  platform: "node",
  external: /^(?![./]|src\/)/,
  output: {
    dir: "dist/src",
    chunkFileNames: "chunks/[name].js",
    comments: false,
    codeSplitting: { groups: [{ name: "common", test: COMMON_MODULES }] },
  },
});
