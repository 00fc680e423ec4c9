import { defineConfig, defineSuite } from "quarrel";
import { median, referenceMedian } from "./quarrel.example.js";

export default defineConfig({
  suites: [
    defineSuite<number[], number>({
      name: "median",
      // A JSON Schema or the path of a schema file. To use a fast-check arbitrary, set `arbitrary` instead.
      schema: { type: "array", minItems: 1, items: { type: "integer", minimum: 0, maximum: 1000 } },
      // Each subject is a function, "./module.ts#export", "lines:python3 engine.py" or a URL.
      subjects: { median },
      reference: referenceMedian,
    }),
  ],
});
