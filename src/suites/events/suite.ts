import { createEventGenerator } from "../../../generators/events/index.ts";
import { createAcceptanceOracle } from "../../../oracles/acceptance/oracle.ts";
import { memoizeViolations, type Violation } from "../../../oracles/acceptance/violations.ts";
import { describeMetrics } from "../../../oracles/events/metrics.ts";
import { createEventViolationFinder } from "../../../oracles/events/violations.ts";
import { parseEventLimits } from "../../contracts/event-settings.ts";
import type { Json } from "../../core/json.ts";
import type { Suite, SuiteSettings } from "../../core/suite.ts";
import { diagnoseFailure } from "../acceptance/diagnose.ts";
import { defineSuite } from "../define.ts";
import { createEventModel } from "./contract-model.ts";
import { diagnoseConvention, explainConvention } from "./conventions.ts";
import { formatEvent } from "./format.ts";
import { createEventShrinking } from "./shrink.ts";

export default function createEventsSuite({ settings }: SuiteSettings = {}): Suite<Json, readonly Violation[]> {
  const limits = parseEventLimits(settings?.events);
  const findViolations = memoizeViolations(createEventViolationFinder(limits));
  const model = createEventModel(limits, findViolations);
  return defineSuite({
    name: "events",
    summary:
      "Operation events on and past every limit, against the schema and its aggregate, Unicode and calendar rules",
    generator: createEventGenerator(limits, findViolations),
    oracle: createAcceptanceOracle("event", findViolations, (event) => describeMetrics(event, limits)),
    subjects: [
      {
        name: "quarrel/events",
        summary: "Quarrel's own validateEvent",
        isDefault: true,
        load: async () => {
          const { validateEvent } = await import("../../evaluators/events.ts");
          return { run: (event: Json) => validateEvent(event, limits) };
        },
      },
    ],
    expectsObjects: true,
    shrinking: createEventShrinking(limits, findViolations),
    formatCase: formatEvent,
    diagnoseFailure: (input, failure) => diagnoseFailure(model, input, failure),
    *reviewFailure(input, failure) {
      return yield* diagnoseConvention(limits, input, yield* diagnoseFailure(model, input, failure));
    },
    explainCause: explainConvention,
  });
}
