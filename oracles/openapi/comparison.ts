/**
 * Compares the responses of two services. Each service has its own identifiers, timestamps and base URL, so values that
 * differ only in those are treated as equal.
 */
import { getValueAt, hasMatchingLeaf, isArray, isObject, type Json, type Path } from "../../src/core/json.ts";
import type { Difference } from "../../src/core/verdict.ts";
import { type Comparator, type ComparisonRules, createComparator } from "../differential/compare.ts";
import { isReadOnlyMethod, isSuccess } from "./operation.ts";
import type { Exchange, Step, StepDifference } from "./transcript.ts";

const DIFFERENCES_MAX = 100;
const IDENTIFIER_KEY = /(?:^|[_-])(?:id|uid|uuid|guid|pk|sid)s?$|[a-z](?:Id|ID|Uuid|Guid)s?$|^ID$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const TOKEN_SEPARATOR = /([^\w-]+)/;
const DATE_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/;
const TIME_KEY = /time|date|creat|updat|modif|start|since|expir|(?:_at|_on|At|On)$/i;
/** The maximum difference between the times at which two services started and stored their initial data. */
const START_DIFFERENCE_MS_MAX = 24 * 3600_000;
/** Every time zone offset is a multiple of this duration. */
const ZONE_STEP_MS = 15 * 60_000;
const CLOCK_DIFFERENCE_MS_MAX = 5000;

export interface ComparisonContext {
  /** The host and base path of the reference, and of the subject. */
  readonly bases: readonly [reference: string, subject: string];
  /** True once the services have assigned different numeric ids to one resource. Until then, numbers must be equal. */
  readonly hasDistinctNumbering: boolean;
  readonly nowMs: number;
}

function toEpochMs(value: unknown): number {
  if (typeof value === "string") return DATE_TIME.test(value) ? Date.parse(value) : Number.NaN;
  return typeof value === "number" && value > 1e9 ? (value > 1e11 ? value : value * 1000) : Number.NaN;
}

/** Returns true if `expected` is a timestamp, and `observed` has another format or differs by a time zone's offset. */
export function isClockMismatch({ expected, observed }: Pick<Difference, "expected" | "observed">): boolean {
  const getFormat = (value: unknown): string => String(value).replace(/\.\d+/, "").replace(/\d/g, "0");
  const distanceMs = Math.abs(toEpochMs(expected) - toEpochMs(observed));
  const stepCount = Math.round(distanceMs / ZONE_STEP_MS);
  const isZoneOffset =
    stepCount > 0 &&
    distanceMs < START_DIFFERENCE_MS_MAX &&
    Math.abs(distanceMs - stepCount * ZONE_STEP_MS) <= CLOCK_DIFFERENCE_MS_MAX;
  return (
    isZoneOffset ||
    (typeof expected === "string" && DATE_TIME.test(expected) && getFormat(expected) !== getFormat(observed))
  );
}

/**
 * Returns true if both values of `difference` are current timestamps of the services, in the same format and time zone.
 */
function areClockReadings(difference: Difference, nowMs: number): boolean {
  const [expectedMs, observedMs] = [difference.expected, difference.observed].map(toEpochMs);
  const distanceMs = Math.abs(expectedMs - observedMs);
  if (!(Math.abs(expectedMs - nowMs) < START_DIFFERENCE_MS_MAX) || isClockMismatch(difference)) return false;
  const arePast = Math.max(expectedMs, observedMs) < nowMs && TIME_KEY.test(String(difference.path.at(-1)));
  return distanceMs <= (arePast ? START_DIFFERENCE_MS_MAX : CLOCK_DIFFERENCE_MS_MAX);
}

/** Maps the reference's identifiers to the subject's, within one sequence. */
class IdentifierMap {
  /**
   * Maps each identifier of the reference to those of the subject. One number can identify resources of several types.
   */
  private readonly counterparts = new Map<string, Set<string>>();
  private readonly steps: readonly Step[];
  private readonly context: ComparisonContext;

  constructor(steps: readonly Step[], context: ComparisonContext) {
    this.steps = steps;
    this.context = context;
    for (const { bindings, subject, reference } of steps) {
      for (const { path } of bindings)
        this.addPair(getValueAt((reference as Exchange).args as Json, path), getValueAt(subject.args as Json, path));
    }
  }

  /** Returns true if the values of `difference` correspond. A new pair of identifiers is recorded. */
  matchesValues(difference: Difference, isCreation: boolean): boolean {
    const { path, expected, observed } = difference;
    if (typeof expected !== typeof observed || typeof expected === "object" || typeof expected === "boolean")
      return false;
    const key = String(path.findLast((segment) => typeof segment === "string"));
    const isIdentifier = IDENTIFIER_KEY.test(key);
    if ((typeof expected === "string" || isIdentifier) && this.hasPair(expected, observed)) return true;
    if (this.isRequestLiteral(expected)) return false;
    if (areClockReadings(difference, this.context.nowMs)) return true;
    const isNumbered = /^\d+$/.test(String(expected));
    const isNew = isNumbered
      ? isCreation || this.context.hasDistinctNumbering
      : isCreation || this.areRandomValues(expected, observed);
    if (isIdentifier && isNew && (isNumbered || !this.counterparts.has(String(expected))))
      return this.addPair(expected, observed);
    return typeof expected === "string" && this.matchesText(expected, observed as string);
  }

  /**
   * Renames the identifier keys of `observed` to the corresponding keys of `expected`, for objects that are keyed by
   * resource id.
   */
  alignKeys(expected: Json | undefined, observed: Json): Json {
    if (isArray(observed))
      return isArray(expected) ? observed.map((item, index) => this.alignKeys(expected[index], item)) : observed;
    if (!isObject(observed) || !isObject(expected)) return observed;
    const missingKeys = Object.keys(expected).filter((key) => !Object.hasOwn(observed, key));
    return Object.fromEntries(
      Object.entries(observed).map(([key, child]) => {
        const index = Object.hasOwn(expected, key)
          ? -1
          : missingKeys.findIndex((missingKey) => this.matchesText(missingKey, key));
        const alignedKey = index === -1 ? key : missingKeys.splice(index, 1)[0];
        return [alignedKey, this.alignKeys(getValueAt(expected, [alignedKey]), child)];
      }),
    );
  }

  private areRandomValues(expected: unknown, observed: unknown): boolean {
    return (
      String(expected).length === String(observed).length &&
      [expected, observed].every((value) => /^(?=.*\d)[\w-]{8,}$/.test(String(value)))
    );
  }

  /** Compares strings that may contain identifiers and URLs, such as links and error messages. */
  private matchesText(expected: string, observed: string): boolean {
    const [referenceBase, subjectBase] = this.context.bases;
    const [left, right] = [expected, observed.replaceAll(subjectBase, () => referenceBase)].map((text) =>
      text.split(TOKEN_SEPARATOR),
    );
    const isNewUuid = (token: string, other: string): boolean =>
      UUID.test(token) &&
      UUID.test(other) &&
      !this.counterparts.has(token) &&
      !this.isRequestLiteral(token) &&
      this.addPair(token, other);
    return (
      left.length === right.length &&
      left.every(
        (token, index) => token === right[index] || this.hasPair(token, right[index]) || isNewUuid(token, right[index]),
      )
    );
  }

  /** Returns true if `value` is a literal of the case, which both services must then return unchanged. */
  private isRequestLiteral(value: unknown): boolean {
    const isLiteral =
      !this.counterparts.has(String(value)) && (typeof value === "string" || !this.context.hasDistinctNumbering);
    return (
      isLiteral &&
      this.steps.some(({ reference }) =>
        hasMatchingLeaf((reference as Exchange).args as Json, (leaf) => leaf === value),
      )
    );
  }

  private hasPair(expected: unknown, observed: unknown): boolean {
    return this.counterparts.get(String(expected))?.has(String(observed)) === true;
  }

  private addPair(expected: unknown, observed: unknown): true {
    this.counterparts.getOrInsertComputed(String(expected), () => new Set()).add(String(observed));
    return true;
  }
}

function getContent({ response }: Exchange): Json {
  return response.body === undefined ? (response.text ?? null) : response.body;
}

export function getResponseValue(exchange: Exchange, path: Path): Json | undefined {
  return getValueAt(getContent(exchange), path);
}

/** Returns true if the step shows that the services assign different numeric ids to their resources. */
export function hasDistinctNumbers({ operation, subject, reference }: Step): boolean {
  if (
    isReadOnlyMethod(operation.method) ||
    !isSuccess(subject.response.status) ||
    subject.response.text === reference?.response.text
  )
    return false;
  const [expected, observed] = [reference?.response.body, subject.response.body];
  const hasOwnId = (left: Json | undefined, right: Json | undefined): boolean =>
    isObject(left) &&
    isObject(right) &&
    Object.entries(left).some(
      ([key, value]) =>
        IDENTIFIER_KEY.test(key) &&
        /^\d+$/.test(String(value)) &&
        /^\d+$/.test(String(right[key])) &&
        value !== right[key] &&
        !hasMatchingLeaf(subject.args as Json, (leaf) => leaf === value),
    );
  return (
    hasOwnId(expected, observed) ||
    (isObject(expected) &&
      isObject(observed) &&
      Object.keys(expected).some((key) => hasOwnId(expected[key], observed[key])))
  );
}

export class ResponseComparator {
  private readonly compareValues: Comparator;

  constructor(rules: ComparisonRules) {
    this.compareValues = createComparator(rules);
  }

  /** Each of `steps` must have a `reference` exchange. */
  listDifferences(steps: readonly Step[], context: ComparisonContext): StepDifference[] {
    let identifiers: IdentifierMap | undefined;
    return steps.flatMap((step): StepDifference[] => {
      const { operation, subject } = step;
      const reference = step.reference as Exchange;
      const [expectedStatus, status] = [reference.response.status, subject.response.status];
      if (expectedStatus !== status) return [{ step, expected: expectedStatus, observed: status }];
      // The body of a server error has stack traces and file names, which differ between versions.
      if (reference.response.text === subject.response.text || status >= 500) return [];
      identifiers ??= new IdentifierMap(steps, context);
      const map = identifiers;
      const isCreation = !isReadOnlyMethod(operation.method) && isSuccess(status);
      const expected = getContent(reference);
      const findDifferences = (observed: Json): readonly Difference[] =>
        this.compareValues(expected, observed, DIFFERENCES_MAX, (difference) =>
          map.matchesValues(difference, isCreation),
        ).differences;
      const differences = findDifferences(getContent(subject));
      // A link may precede the identifier that it contains, so a second pass uses the identifier pairs that the first
      // recorded.
      const remaining =
        differences.length === 0 ? differences : findDifferences(map.alignKeys(expected, getContent(subject)));
      return remaining.map((difference) => ({ ...difference, step }) as StepDifference);
    });
  }
}
