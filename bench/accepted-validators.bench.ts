/** Whether the accepted findings of `validators` hide a bug that is planted in the same keyword of the same library. */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { compileSchema } from "../oracles/json-schema/compile.ts";
import type { SchemaNode } from "../oracles/json-schema/node.ts";
import type { ValidatorCase } from "../src/contracts/validators.ts";
import type { FunctionSubject } from "../src/core/subject.ts";
import { fuzz } from "../src/fuzz.ts";
import { VALIDATOR_SUBJECTS } from "../src/suites/validators/subjects/index.ts";
import { createBuggyValidator } from "../test/support/buggy-schema-validators.ts";
import type { BenchmarkRow } from "./measure.ts";
import { createProject } from "./project.ts";

const RUNS = 8000;
const FIXTURES = join(import.meta.dirname, "../test/regressions/validators");
const dropLastItem = <Item>(items: readonly Item[] | undefined) =>
  items && items.length > 1 ? items.slice(0, -1) : items;

/** By keyword: the keywords to override in each node of a schema. */
const BUGS: Readonly<Record<string, (node: SchemaNode) => Partial<SchemaNode>>> = {
  required: ({ required }) => ({ required: dropLastItem(required) }),
  multipleOf: ({ multipleOf }) => ({ multipleOf: multipleOf !== undefined && multipleOf > 1 ? undefined : multipleOf }),
  contains: ({ minContains }) => ({ minContains: minContains === 2 ? 1 : minContains }),
  maximum: ({ maximum }) => ({ maximum: maximum !== undefined && maximum < 0 ? undefined : maximum }),
  exclusiveMinimum: ({ exclusiveMinimum, minimum }) => ({
    exclusiveMinimum: undefined,
    minimum: minimum ?? exclusiveMinimum,
  }),
  enum: (node) => ({ enum: dropLastItem(node.enum) }),
  patternProperties: ({ patternProperties }) => ({ patternProperties: dropLastItem(patternProperties) }),
  allOf: ({ allOf }) => ({ allOf: dropLastItem(allOf) }),
  unevaluatedProperties: (node) => ({
    unevaluatedProperties: node.anyOf ? compileSchema(true) : node.unevaluatedProperties,
  }),
};
/** For each library, the keywords in which it has an accepted finding. */
const KEYWORDS_BY_SUBJECT = {
  ajv: ["required", "multipleOf", "contains", "unevaluatedProperties"],
  hyperjump: ["multipleOf", "patternProperties"],
  schemasafe: ["exclusiveMinimum", "allOf", "unevaluatedProperties"],
  "json-schema-library": ["maximum", "enum", "contains", "patternProperties", "unevaluatedProperties"],
};

export default async function* benchmarkAcceptedValidators(): AsyncIterable<BenchmarkRow> {
  const validateCorrectly = createBuggyValidator(() => ({}));
  for (const [name, keywords] of Object.entries(KEYWORDS_BY_SUBJECT)) {
    const library = (await VALIDATOR_SUBJECTS.find((entry) => entry.name === name)?.load()) as FunctionSubject<unknown>;
    for (const keyword of keywords) {
      const validateWrongly = createBuggyValidator(BUGS[keyword]);
      const runPlanted = (input: ValidatorCase): unknown =>
        validateWrongly(input) === validateCorrectly(input) ? library.run(input as never) : validateWrongly(input);
      const fixtures = createProject();
      cpSync(FIXTURES, join(fixtures, "validators"), {
        recursive: true,
        filter: (file) => file === FIXTURES || file.includes(name),
      });
      const abortController = new AbortController();
      const { findings } = await fuzz("validators", {
        subjects: { [name]: runPlanted },
        seed: 1,
        runs: RUNS,
        fixtures,
        signal: abortController.signal,
        onFinding: ({ accepted, isNew }) => !accepted && isNew && abortController.abort(),
      });
      const plantedFindings = findings.filter(
        ({ isNew, case: input }) => isNew && validateWrongly(input) !== validateCorrectly(input),
      );
      yield { label: `${name}, ${keyword}`, unit: "found", quarrel: Math.min(1, plantedFindings.length), target: "1" };
    }
  }
}
