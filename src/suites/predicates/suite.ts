import { createPredicateGenerator } from "../../../generators/estamora/predicates/index.ts";
import { predicateOracle, schemaPredicateOracle } from "../../../oracles/estamora/oracle.ts";
import type { ModelOutcome } from "../../../oracles/estamora/predicates.ts";
import type { PredicateCase } from "../../contracts/estamora/expressions.ts";
import { parsePredicateSettings } from "../../contracts/estamora/settings.ts";
import type { Json } from "../../core/json.ts";
import type { Suite, SuiteSettings } from "../../core/suite.ts";
import { defineSuite } from "../define.ts";
import { diagnosePredicateCase } from "./diagnose.ts";
import { exportCase, isExportableCase } from "./export.ts";
import { reportFeatures } from "./features.ts";
import { formatCase } from "./format.ts";
import { PREDICATE_PASSES } from "./shrink/passes.ts";
import { countPortabilityIssues } from "./shrink/portability.ts";
import { rankCase } from "./shrink/rank.ts";
import { validatePredicateCase } from "./validate.ts";

/** A generic mutation can produce a case with unspecified behavior. Returns null to discard it. */
function discardNonPortableCase(mutated: Json): Json {
  return validatePredicateCase(mutated) === undefined && countPortabilityIssues(mutated as PredicateCase) === 0
    ? mutated
    : null;
}

/** Of two cases with the same node count, prefers one that can be exported as a vector. */
function rankExportability(input: PredicateCase): number {
  return rankCase(input) + (isExportableCase(input) ? 0 : 0.5);
}

export default function createPredicatesSuite({ settings }: SuiteSettings = {}): Suite<PredicateCase, ModelOutcome> {
  const { beyondSchema } = parsePredicateSettings(settings?.predicates);
  return defineSuite({
    name: "predicates",
    summary: "Estamora predicates over two token worlds, against a model of their semantics",
    generator: createPredicateGenerator(beyondSchema),
    oracle: beyondSchema ? predicateOracle : schemaPredicateOracle,
    subjects: [
      {
        name: "quarrel/predicates",
        summary: "Quarrel's built-in predicate evaluator",
        isDefault: true,
        load: async () => ({ run: (await import("../../evaluators/predicates/case.ts")).evaluateCase }),
      },
    ],
    shrinking: { passes: PREDICATE_PASSES, rank: rankExportability },
    validateCase: (value) => validatePredicateCase(value),
    diagnoseFailure: diagnosePredicateCase,
    extractFeatures: (input, _reply, expected, onFeature) => reportFeatures(input, expected, onFeature),
    repairCase: discardNonPortableCase,
    formatCase,
    exportFinding: exportCase,
  });
}
