import { createAjvValidator } from "../contracts/ajv-validator.ts";
import { DEFAULT_CONVENTIONS, EVENT_LIMITS, EVENT_SCHEMA, type EventLimits } from "../contracts/event.ts";

const matchesSchema = createAjvValidator<{ readonly time: string }>(EVENT_SCHEMA);

/**
 * Returns true if `value` is an operation event that satisfies the schema, the aggregate `limits`, and the Unicode and
 * calendar rules.
 */
export function validateEvent(value: unknown, limits?: Partial<EventLimits>): boolean {
  // Check the limits first, so that Ajv never recurses into deep or cyclic values.
  return isWithinLimits(value, limits) && matchesSchema(value) && isCalendarDate(value.time);
}

function isWithinLimits(root: unknown, limits: Partial<EventLimits> = {}): boolean {
  const { depth = EVENT_LIMITS.depth, nodes = EVENT_LIMITS.nodes, bytes = EVENT_LIMITS.bytes } = limits;
  const { rootDepth, scalarsHaveDepth, keysAreNodes, containersAreNodes } = { ...DEFAULT_CONVENTIONS, ...limits };
  let remainingNodes = nodes;
  let remainingBytes = bytes;

  function checkString(value: string): boolean {
    remainingBytes -= Buffer.byteLength(value);
    return remainingBytes >= 0 && value.isWellFormed();
  }

  function checkNode(value: unknown, level: number, keyCount = 0): boolean {
    // Stryker disable next-line ConditionalExpression,EqualityOperator: unreachable: cases use the default conventions
    const isContainer = Object(value) === value;
    // Stryker disable next-line all: unreachable: under the default conventions, every value is one node with a depth
    const [nodeCount, hasDepth] = [+(!isContainer || containersAreNodes) + keyCount, isContainer || scalarsHaveDepth];
    remainingNodes -= nodeCount;
    if (remainingNodes < 0 || (level > depth && hasDepth)) return false;
    if (typeof value === "string") return checkString(value);
    // Unlike `every`, `findIndex` visits the holes of a sparse array, so they count toward the node limit.
    if (Array.isArray(value)) return value.findIndex((item) => !checkNode(item, level + 1)) === -1;
    const members = value as Record<string, unknown>;
    return Object.keys(Object(value)).every(
      (key) => checkString(key) && checkNode(members[key], level + 1, Number(keysAreNodes)),
    );
  }

  return checkNode(root, rootDepth);
}

/** `Date` rolls an out-of-range day over into the next month. */
function isCalendarDate(time: string): boolean {
  return new Date(time).getUTCDate() === Number(time.slice(8, 10));
}
