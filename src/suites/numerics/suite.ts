import { numericsGenerator } from "../../../generators/numerics/index.ts";
import { type NumericsExpected, numericsOracle, validateNumericsRequest } from "../../../oracles/numerics/index.ts";
import type { NumericsRequest } from "../../contracts/numerics.ts";
import type { Suite, SuiteSettings } from "../../core/suite.ts";
import { createExternalEntry } from "../../executors/external.ts";
import { defineSuite } from "../define.ts";
import { ERROR_PLOT, hasConflict } from "./comparison.ts";
import { diagnoseFailure } from "./diagnosis/diagnose.ts";
import { reviewFailure } from "./diagnosis/review.ts";
import { exportRequest } from "./export.ts";
import { getOperation, getRegion, recordFeatures, repairRequest } from "./feedback.ts";
import { formatRequest, summarizeOutput } from "./format.ts";
import { matrixShrinking } from "./shrink/index.ts";
import { parseHostLimitsMode } from "./subjects/host-limits.ts";
import { MATHJS_ENTRIES } from "./subjects/mathjs.ts";
import { ML_MATRIX_ENTRIES } from "./subjects/ml-matrix.ts";
import { createProgramEntries } from "./subjects/programs.ts";

export default function createNumericsSuite(settings: SuiteSettings): Suite<NumericsRequest, NumericsExpected> {
  const hostLimits = parseHostLimitsMode(settings.settings?.numerics);
  return defineSuite<NumericsRequest, NumericsExpected>({
    name: "numerics",
    summary: "Linear solves and symmetric eigenvalues, checked against a certified enclosure of the exact result",
    generator: numericsGenerator,
    oracle: numericsOracle,
    subjects: [...ML_MATRIX_ENTRIES, ...MATHJS_ENTRIES, ...createProgramEntries(settings)],
    resolveSpec: (spec, cwd) => (spec.startsWith("exec:") ? createExternalEntry(spec, { cwd, hostLimits }) : undefined),
    shrinking: matrixShrinking,
    validateCase: validateNumericsRequest,
    getOperation,
    getRegion,
    diagnoseFailure,
    reviewFailure,
    extractFeatures: recordFeatures,
    hasConflict,
    plot: ERROR_PLOT,
    exportFinding: exportRequest,
    repairCase: repairRequest,
    formatCase: formatRequest,
    summarizeOutput,
  });
}
