#!/usr/bin/env node
/** Enables the compile cache, which applies only to the modules that are imported afterwards. */
import { enableCompileCache } from "node:module";
import { fileURLToPath } from "node:url";

// Worker processes inherit `NODE_COMPILE_CACHE`. Node ignores it if the directory is not writable.
process.env.NODE_COMPILE_CACHE ??= fileURLToPath(
  new URL("node_modules/.cache/quarrel", import.meta.resolve("#package")),
);
enableCompileCache();
await import("./run.ts");
