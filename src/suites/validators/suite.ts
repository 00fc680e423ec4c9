import { addFormatCases } from "../../../generators/validators/format-cases.ts";
import { GENERATED_CASES } from "../../../generators/validators/generated-cases.ts";
import { createUserSchemaGenerator } from "../../../generators/validators/user-schema-cases.ts";
import { CaseOracle } from "../../../oracles/json-schema/case-oracle.ts";
import { listReachableNodes } from "../../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { memoizeSchemaCompiler } from "../../contracts/schema-cache.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import { getValueAt, isObject } from "../../core/json.ts";
import { formatJson } from "../../core/json-text.ts";
import type { Experiment, ExportedFile, ExportRequest, Pass, Suite, SuiteSettings } from "../../core/suite.ts";
import type { Failure } from "../../core/verdict.ts";
import { getMetaSchema, loadSchema } from "../../files/schema-file.ts";
import { defineSuite } from "../define.ts";
import { CLEANUP_PASSES, countEmptyReferences } from "./cleanup-passes.ts";
import { diagnoseFailure } from "./diagnose.ts";
import { createFixedSchemaProbe, diagnoseFixedSchemaFailure } from "./fixed-schema.ts";
import { generateReductions } from "./reductions.ts";
import { VALIDATOR_SUBJECTS } from "./subjects/index.ts";

/**
 * This many attempts fully reduce a generated case. A large user-supplied schema is reduced further during shrinking.
 */
const DIAGNOSIS_ATTEMPTS_MAX = 400;
const REVIEW_ATTEMPTS_MAX = 2000;

export default function createValidatorsSuite({ schema, settings }: SuiteSettings): Suite<ValidatorCase, boolean> {
  const oracle = new CaseOracle(getMetaSchema);
  const getCachedRegion = memoizeSchemaCompiler((schema) => getRegion(oracle.getSchemaNode(schema)));
  const assertFormats = getValueAt(settings ?? {}, ["validators", "assertFormats"]) === true;
  const generatedCases = assertFormats ? addFormatCases(GENERATED_CASES) : GENERATED_CASES;
  const reduceCase: Pass<ValidatorCase> = (input) => generateReductions(input, oracle.getSchemaNode(input.schema));
  const userCases =
    schema === undefined
      ? undefined
      : createUserSchemaGenerator(loadSchema(schema, { assertFormats }), oracle, assertFormats);
  const createExperiment = (input: ValidatorCase, failure: Failure, attemptsMax: number): Experiment<ValidatorCase> => {
    const experiment = diagnoseFailure(oracle, input, failure, attemptsMax);
    return userCases ? diagnoseFixedSchemaFailure(oracle, input, failure, experiment) : experiment;
  };
  return defineSuite({
    name: "validators",
    summary: "JSON Schema validators, against a reference validator",
    generator: userCases ?? generatedCases,
    oracle,
    subjects: VALIDATOR_SUBJECTS,
    supportProbe: userCases && createFixedSchemaProbe(userCases.schema),
    shrinking: {
      passes: [reduceCase, ...CLEANUP_PASSES].map(preserveCaseOptions),
      rank: countEmptyReferences,
    },
    validateCase: (value) => oracle.validateCase(value),
    diagnoseFailure: (input, failure) => createExperiment(input, failure, DIAGNOSIS_ATTEMPTS_MAX),
    reviewFailure: (input, failure) => createExperiment(input, failure, REVIEW_ATTEMPTS_MAX),
    getRegion: ({ schema }) => getCachedRegion(schema),
    exportFinding: createOfficialTestFile,
  });
}

/** Copies the other fields of the case to each candidate, because `pass` yields only a schema and an instance. */
function preserveCaseOptions(pass: Pass<ValidatorCase>): Pass<ValidatorCase> {
  return (input) => Iterator.from(pass(input)).map((candidate) => ({ ...input, ...candidate }));
}

/**
 * Groups schemas by reference kind, because infinite loops in validators come from references, especially dynamic ones.
 */
function getRegion(root: SchemaNode): string {
  const referenceNodes = listReachableNodes(root).filter(({ refs }) => refs);
  if (referenceNodes.length === 0) return "no references";
  const isDynamic = ({ source }: SchemaNode): boolean =>
    isObject(source) && (source.$dynamicRef ?? source.$recursiveRef) !== undefined;
  return referenceNodes.some(isDynamic) ? `dynamic references of draft ${root.draft}` : "references";
}

/** Returns the finding as a file in the format of the JSON Schema Test Suite. */
function createOfficialTestFile({
  id,
  subject,
  input,
  expected: truth,
  explanation,
}: ExportRequest<ValidatorCase, boolean>): ExportedFile {
  const test = { description: `${subject}: ${explanation}`, data: input.instance, valid: truth };
  return {
    name: `${id}.suite.json`,
    text: `${formatJson([{ description: id, schema: input.schema, tests: [test] }])}\n`,
  };
}
