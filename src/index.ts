export type { Arbitrary } from "fast-check";
export { toArbitrary } from "../generators/arbitrary.ts";
export { fromResult } from "../generators/calls/references.ts";
export { predicateCases } from "../generators/estamora/predicates/index.ts";
export { vectorCases } from "../generators/estamora/vectors/index.ts";
export { numericsGenerator } from "../generators/numerics/index.ts";
export { fromSchema } from "../generators/schema/index.ts";
export { toInputSchema } from "../generators/sources/standard-schema.ts";
export type { SchemaNode } from "../oracles/json-schema/node.ts";
export { type Breach, breaches, isValid } from "../oracles/json-schema/validate.ts";
export { type Config, defineConfig } from "./config/config.ts";
export type { Predicate, PredicateCase, ValueExpr } from "./contracts/estamora/expressions.ts";
export { SEP41_PROFILE } from "./contracts/estamora/sep41.ts";
export { Refusal, type Token } from "./contracts/estamora/token-object.ts";
export type { Vector } from "./contracts/estamora/vector.ts";
export type { EventLimits } from "./contracts/event.ts";
export { type NumericsRequest, type NumericsResponse, respond } from "./contracts/numerics.ts";
export { UsageError } from "./core/errors.ts";
export type { CaseGenerator, Mode } from "./core/generator.ts";
export type { Json } from "./core/json.ts";
export type { Oracle, Pass, Suite } from "./core/suite.ts";
export { decodeValue, encodeValue } from "./core/value-codec.ts";
export { type CallResult, createFailure, PASS, type Verdict } from "./core/verdict.ts";
export type { RunRecord } from "./engine/record.ts";
export { validateEvent } from "./evaluators/events.ts";
export { evaluateCase, explainCase } from "./evaluators/predicates/case.ts";
export { evaluatePredicate } from "./evaluators/predicates/evaluate.ts";
export { describeDecision, describeFault } from "./evaluators/predicates/messages.ts";
export { validateRequest } from "./evaluators/requests.ts";
export { evaluateExpression } from "./evaluators/vectors/expression-value.ts";
export { runCorpus, runVector } from "./evaluators/vectors/run.ts";
export { loadAssertions, loadCorpus, loadProfile, loadVectors } from "./files/estamora.ts";
export { loadSchema, schemaOf } from "./files/schema-file.ts";
export type { Finding } from "./fixtures/finding.ts";
export { type FuzzOptions, fuzz } from "./fuzz.ts";
export type { ShrinkResult, SignatureFunction } from "./shrink/minimize.ts";
export { type ShrinkOptions, shrink } from "./shrink.ts";
export {
  eventArbitrary,
  numericsRequestArbitrary,
  predicateCaseArbitrary,
  vectorArbitrary,
} from "./suites/arbitraries.ts";
export { defineSuite, type SubjectSpec, type SuiteDefinition, type Tolerance } from "./suites/define.ts";
export { SEP41_INTERFACE, SoundToken } from "./suites/vectors/subjects/reference-token.ts";
export { adoptToken, playScenario } from "./suites/vectors/subjects/token.ts";
