/** The operation event's rules: its schema, the calendar, Unicode and three aggregate limits. */
import { EVENT_SCHEMA, type EventLimits } from "../../src/contracts/event.ts";
import { findSchemaViolations, type Violation, type ViolationFinder } from "../acceptance/violations.ts";
import { compileSchema } from "../json-schema/compile.ts";
import { DEPTH_MEASURED_MAX, measureEvent } from "./metrics.ts";

const AGGREGATES = ["depth", "nodes", "bytes"] as const;
export const CALENDAR = "calendar";
const UNICODE = "Unicode";

export function createEventViolationFinder(limits: EventLimits): ViolationFinder {
  const schema = compileSchema(EVENT_SCHEMA);
  return (value) => {
    const metrics = measureEvent(value, limits);
    if (metrics.depth >= DEPTH_MEASURED_MAX) return [{ rule: "depth", path: [] }];
    const violations = mapFormatToCalendar(findSchemaViolations(schema, value));
    if (metrics.illFormed) violations.push({ rule: UNICODE, ...metrics.illFormed });
    for (const rule of AGGREGATES) if (metrics[rule] > limits[rule]) violations.push({ rule, path: [] });
    return violations;
  };
}

/**
 * Replaces a `format` violation with a calendar violation. If `time` matches its pattern, the format checks only the
 * calendar.
 */
function mapFormatToCalendar(violations: Violation[]): Violation[] {
  if (!violations.some(({ rule }) => rule === "format")) return violations;
  const otherViolations = violations.filter(({ rule }) => rule !== "format");
  return otherViolations.some(({ title }) => title === "time")
    ? otherViolations
    : [...otherViolations, { rule: CALENDAR, path: ["time"] }];
}
