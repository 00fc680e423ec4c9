import { isSequence, type TokenSequence } from "../../../generators/estamora/sequences/sequence.ts";
import { createVectorGenerator } from "../../../generators/estamora/vectors/index.ts";
import type { Scenario } from "../../../generators/estamora/vectors/scenario.ts";
import { SEP41_PROFILE } from "../../contracts/estamora/sep41.ts";
import { parseVectorSettings } from "../../contracts/estamora/settings.ts";
import type { Json } from "../../core/json.ts";
import type { Suite, SuiteSettings } from "../../core/suite.ts";
import { createPlan, type Plan, type UnboundPlan } from "../../evaluators/vectors/plan.ts";
import { validateVector } from "../../evaluators/vectors/vector-rules.ts";
import { loadProfile } from "../../files/estamora.ts";
import { defineSuite } from "../define.ts";
import { addSequences, type TokenCase } from "./cases.ts";
import { diagnoseVector } from "./diagnose.ts";
import { exportVector, formatVector, summarizeTranscript } from "./export.ts";
import { createProfileGenerator, validateSequenceSteps } from "./profile-generator.ts";
import { diagnoseSequence } from "./sequences/diagnose.ts";
import { exportSequence, formatSequence } from "./sequences/export.ts";
import { createSequencePlan, getSequenceVerdict, type SequencePlan } from "./sequences/oracle.ts";
import { createTokenShrinking } from "./sequences/shrink.ts";
import { validateSequence } from "./sequences/validate.ts";
import { createWasmEntry, getTokenTraits, TOKEN_SUBJECTS } from "./subjects/index.ts";
import { adoptToken } from "./subjects/token.ts";
import { getTokenVerdict } from "./verdict.ts";

type TokenPlan = Plan | UnboundPlan | SequencePlan;

function serializePlan(plan: TokenPlan): Json {
  if ("steps" in plan) return plan.steps.map(serializePlan);
  const { expected } = plan.vector;
  return { outcome: expected.outcome, failure: expected.failure ?? expected.failure_category ?? null };
}

export default function createVectorsSuite({
  profile: directory,
  settings,
}: SuiteSettings): Suite<TokenCase, TokenPlan, Scenario | TokenSequence> {
  const profile = directory === undefined ? SEP41_PROFILE : loadProfile(directory);
  const vectorSettings = parseVectorSettings(settings?.vectors);
  const { maxEntryTtl, sequences } = vectorSettings;
  const sep41Generator = createVectorGenerator(maxEntryTtl);
  const generator =
    directory === undefined ? sep41Generator : createProfileGenerator(sep41Generator, profile, directory);
  // The request and the expected result of a case are computed consecutively, so the last plan is cached.
  let cached: { input: TokenCase; plan: TokenPlan } | undefined;
  const getPlan = (input: TokenCase): TokenPlan => {
    if (cached?.input !== input)
      cached = { input, plan: isSequence(input) ? createSequencePlan(input, profile) : createPlan(input, profile) };
    return cached.plan;
  };
  return defineSuite<TokenCase, TokenPlan, Scenario | TokenSequence>({
    name: "vectors",
    summary: "Estamora vectors and call sequences, run on a SEP-41 token",
    generator: sequences === false ? generator : addSequences(generator, maxEntryTtl),
    subjects: TOKEN_SUBJECTS,
    validateCase(value) {
      if (!isSequence(value)) return validateVector(value, profile);
      return validateSequence(value) ?? (directory === undefined ? undefined : validateSequenceSteps(value, profile));
    },
    toRequest: (input) => getPlan(input).scenario,
    adaptExport: adoptToken,
    resolveSpec: (spec, specDirectory) => createWasmEntry(spec, specDirectory, vectorSettings),
    getSubjectTraits: (subject) => getTokenTraits(subject, vectorSettings),
    shrinking: createTokenShrinking(maxEntryTtl),
    diagnoseFailure: (input, failure) =>
      isSequence(input) ? diagnoseSequence(input, failure, maxEntryTtl) : diagnoseVector(input, failure),
    formatCase: (input) => (isSequence(input) ? formatSequence(input) : formatVector(input)),
    summarizeOutput: summarizeTranscript,
    exportFinding: ({ input, ...finding }) =>
      isSequence(input) ? exportSequence({ ...finding, input }) : exportVector({ ...finding, input }),
    oracle: {
      computeExpected: getPlan,
      evaluateExecution: (_input, callResult, plan) =>
        "steps" in plan ? getSequenceVerdict(plan, callResult) : getTokenVerdict(plan, callResult),
      serializeExpected: serializePlan,
    },
  });
}
