import { createRequestGenerator } from "../../../generators/requests/index.ts";
import { createAcceptanceOracle } from "../../../oracles/acceptance/oracle.ts";
import { memoizeViolations, type Violation } from "../../../oracles/acceptance/violations.ts";
import { findRequestViolations } from "../../../oracles/requests/violations.ts";
import type { Json } from "../../core/json.ts";
import type { Suite } from "../../core/suite.ts";
import { diagnoseFailure } from "../acceptance/diagnose.ts";
import { createViolationFilter } from "../acceptance/shrink-filter.ts";
import { defineSuite } from "../define.ts";
import { createRequestModel } from "./contract-model.ts";
import { REQUEST_PASSES } from "./shrink.ts";

export default function createRequestsSuite(): Suite<Json, readonly Violation[]> {
  const findViolations = memoizeViolations(findRequestViolations);
  const model = createRequestModel(findViolations);
  return defineSuite({
    name: "requests",
    summary: "Numerics requests on and past every limit, against the schema and the host's rules",
    generator: createRequestGenerator(findViolations),
    oracle: createAcceptanceOracle("request", findViolations),
    subjects: [
      {
        name: "quarrel/requests",
        summary: "Quarrel's own validateRequest",
        isDefault: true,
        load: async () => ({ run: (await import("../../evaluators/requests.ts")).validateRequest }),
      },
    ],
    expectsObjects: true,
    shrinking: { createCandidateFilter: createViolationFilter(findViolations), passes: REQUEST_PASSES },
    diagnoseFailure: (input, failure) => diagnoseFailure(model, input, failure),
  });
}
