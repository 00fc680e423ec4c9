import { createProject } from "./cli.ts";

export const INTEGER_ARRAY_SCHEMA = {
  type: "array",
  items: { type: "integer", minimum: -1000, maximum: 1000 },
  maxItems: 12,
};

/** Returns the source of a subject that runs `statements` and then sums an array. */
export const createSumSource = (statements: string) =>
  `export default function sum(list) {\n${statements}\nreturn list.reduce((total, item) => total + item, 0);\n}\n`;

export const SUM_SUITE_ARGS = "--schema list.json --oracle ./reference.mjs --subject ./subject.mjs";

/** Creates a project for the ad hoc suite in `SUM_SUITE_ARGS`. */
export function createSumProject(statements: string, files: Record<string, string> = {}) {
  const defaultFiles = {
    "list.json": JSON.stringify(INTEGER_ARRAY_SCHEMA),
    "reference.mjs": createSumSource(""),
    "subject.mjs": createSumSource(statements),
  };
  return createProject({ ...defaultFiles, ...files });
}

export const THREE_BUGS = `
if (list.length === 3) throw new RangeError("three");
if (list.length > 4 && list[0] > 500) return list.nothing.here;
if (list.length === 1 && list[0] < -10) return 0;`;
