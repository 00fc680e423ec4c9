/** An event validator written from the published contract, with bugs that can be enabled by name. */

const SCENARIOS = `science agents people robotics payments supply-chain healthcare manufacturing agriculture real-estate
  creative enterprise custom`.split(/\s+/);
const EVIDENCE = "artifact_digest test_report review_record execution_trace measurement source_reference".split(" ");

/**
 * Maps each bug to its cause, and the maximum number of nodes that its shrunk case may add to the 35 of the minimal
 * event.
 */
export const INJECTED_BUGS = {
  "depth-one-more": ["depth", 10],
  "depth-from-one": ["convention rootDepth: 1", 9],
  "depth-skips-arrays": ["depth", 10],
  "depth-of-empty-containers": ["convention rootDepth: 1, scalarsHaveDepth: false", 9],
  "nodes-one-more": ["nodes", 478],
  "nodes-exclusive": ["nodes", 477],
  "nodes-skip-null": ["nodes", 478],
  "nodes-count-keys": ["convention keysAreNodes: true", 223],
  "bytes-one-more": ["bytes", 9],
  "bytes-exclusive": ["bytes", 9],
  "bytes-skip-keys": ["bytes", 9],
  "bytes-in-utf16": ["bytes", 5],
  "bytes-of-astral": ["bytes", 3],
  "bytes-as-escaped": ["bytes", 5],
  "surrogates-in-keys": ["Unicode", 1],
  "surrogate-at-end": ["Unicode", 1],
  "lone-low-surrogate": ["Unicode", 1],
  "rejects-replacement-character": ["wrongly-rejected: non-ASCII characters", 1],
  "length-in-utf16": ["wrongly-rejected: non-ASCII characters", 1],
  "length-exclusive": ["wrongly-rejected: maxLength", 0],
  "length-one-more": ["wrongly-accepted: maxLength", 1],
  "every-century-leaps": ["calendar", 0],
  "no-century-leaps": ["calendar", 0],
  "long-november": ["calendar", 0],
  "leap-day-in-every-month": ["calendar", 0],
  "two-digit-years": ["calendar", 0],
  "leap-second": ["wrongly-accepted: time pattern", 0],
  "long-fraction": ["wrongly-accepted: time pattern", 0],
  "dot-matches-anything": ["wrongly-accepted: time pattern", 0],
  "newline-before-end": ["wrongly-accepted: white space", 0],
  "patterns-unanchored": ["wrongly-accepted: pattern", 0],
  "patterns-coerce": ["wrongly-accepted: type", 1],
  "uuid-any-case": ["wrongly-accepted: uuid pattern", 0],
  "uuid-version-0": ["wrongly-accepted: uuid pattern", 0],
  "uuid-to-version-5": ["wrongly-rejected: uuid", 0],
  "at-sign-in-one-field": ["wrongly-accepted: identifier pattern", 0],
  "owner-unchecked": ["wrongly-accepted: identifier unchecked", 0],
  "budget-unchecked": ["wrongly-accepted: budget unchecked", 0],
  "urn-name-of-33": ["wrongly-accepted: source pattern", 0],
  "plain-http": ["wrongly-accepted: source pattern", 0],
  "fractional-count": ["wrongly-accepted: count type", 0],
  "count-of-zero": ["wrongly-rejected: count", 0],
  "count-wraps": ["wrongly-accepted: count far out of range", 0],
  "automatic-falsy": ["wrongly-accepted: automatic const", 0],
  "inherited-members": ["wrongly-accepted: enum", 0],
  "inherited-extras": ["wrongly-accepted: additionalProperties", 1],
  "adjacent-repeats-only": ["wrongly-accepted: uniqueItems", 2],
  "repeats-ignore-case": ["wrongly-rejected: criteria", 1],
  "nine-criteria": ["wrongly-accepted: criteria maxItems", 8],
  "scenario-left-out": ["wrongly-rejected: scenario_id", 0],
  "reserved-at-top-only": ["wrongly-accepted: parameter name not", 2],
  "prototype-allowed": ["wrongly-accepted: parameter name not", 1],
  "inherited-names-reserved": ["wrongly-rejected: parameter name", 1],
  "items-unchecked": ["wrongly-accepted: parameter unchecked", 2],
  "numbers-to-2-53": ["wrongly-accepted: parameter range", 1],
  "integers-only": ["wrongly-rejected: parameter scalar", 1],
  "63-items": ["wrongly-rejected: parameter items", 65],
  "65-nested-members": ["wrongly-accepted: parameter maxProperties", 66],
  "parameters-as-list": ["wrongly-accepted: parameter type", 0],
  "null-object-throws": ["refusal: TypeError", -34],
};

export function createValidator(...bugs) {
  const hasBug = (bug) => bugs.includes(bug);
  const selectByBug = (bug, buggy, correct) => (hasBug(bug) ? buggy : correct);
  const isObject = (value) =>
    typeof value === "object" && (value !== null || hasBug("null-object-throws")) && !Array.isArray(value);
  const lengthMargin = selectByBug("length-exclusive", -1, selectByBug("length-one-more", 1, 0));
  const createStringCheck = (min, max) => (value) => {
    if (typeof value !== "string") return false;
    const { length } = hasBug("length-in-utf16") ? value : [...value];
    return length >= min && length <= max + lengthMargin;
  };
  const createPatternCheck = (source, max, flags) => {
    const end = selectByBug("patterns-unanchored", "", selectByBug("newline-before-end", "\\n?$", "$"));
    const regex = new RegExp(`^(?:${source})${end}`, flags);
    return (input) => {
      const value = hasBug("patterns-coerce") && Array.isArray(input) ? input.join() : input;
      return (max ? createStringCheck(1, max)(value) : typeof value === "string") && regex.test(value);
    };
  };
  const createEnumCheck = (names) => (value) =>
    names.includes(value) || (hasBug("inherited-members") && typeof value === "string" && value in {});
  const createConstCheck = (expected) => (value) => value === expected;
  const createObjectCheck = (fields) => (value) =>
    isObject(value) &&
    Object.keys(value).every((key) => (hasBug("inherited-extras") ? key in fields : Object.hasOwn(fields, key))) &&
    Object.entries(fields).every(([key, checkValue]) => Object.hasOwn(value, key) && checkValue(value[key]));
  const hasUniqueItems = (items) =>
    hasBug("adjacent-repeats-only")
      ? items.every((item, index) => item !== items[index + 1])
      : new Set(hasBug("repeats-ignore-case") ? items.map((item) => item.toLowerCase()) : items).size === items.length;
  const createSetCheck = (max, checkValue) => (value) =>
    Array.isArray(value) &&
    value.length >= 1 &&
    value.length <= max &&
    value.every(checkValue) &&
    hasUniqueItems(value);

  const versions = selectByBug("uuid-version-0", "0-8", selectByBug("uuid-to-version-5", "1-5", "1-8"));
  const isUuid = createPatternCheck(
    `[0-9a-f]{8}-[0-9a-f]{4}-[${versions}][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`,
    undefined,
    selectByBug("uuid-any-case", "i", ""),
  );
  const isIdentifier = createPatternCheck("[A-Za-z0-9][A-Za-z0-9._:/-]*", 128);
  const label = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?";
  const isSource = createPatternCheck(
    `urn:[A-Za-z0-9][A-Za-z0-9-]{0,${selectByBug("urn-name-of-33", 32, 31)}}:[A-Za-z0-9][A-Za-z0-9._~:/-]*|` +
      `https${selectByBug("plain-http", "?", "")}://${label}(\\.${label})*(/[A-Za-z0-9._~:/-]*)?`,
    256,
  );
  const matchesTimePattern = createPatternCheck(
    `\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])T([01]\\d|2[0-3]):[0-5]\\d:([0-5]\\d${selectByBug("leap-second", "|60", "")})` +
      `(${selectByBug("dot-matches-anything", ".", "\\.")}\\d{1,${selectByBug("long-fraction", 9, 3)}})?Z`,
  );

  function isTime(value) {
    if (!matchesTimePattern(value)) return false;
    const [year, month, day] = String(value).slice(0, 10).split("-").map(Number);
    const centuryLeaps = hasBug("every-century-leaps") || (year % 400 === 0 && !hasBug("no-century-leaps"));
    const leapDay = year % 4 === 0 && (year % 100 !== 0 || centuryLeaps) ? 1 : 0;
    const days = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, selectByBug("long-november", 31, 30), 31][month - 1];
    if (hasBug("two-digit-years") && year < 100) return false;
    return day <= days + (month === 2 || hasBug("leap-day-in-every-month") ? leapDay : 0);
  }

  function isCount(value) {
    if (hasBug("fractional-count") ? typeof value !== "number" : !Number.isInteger(value)) return false;
    const number = selectByBug("count-wraps", value | 0, value);
    return number >= selectByBug("count-of-zero", 1, 0) && number <= 1e9;
  }

  function isReservedKey(key, level) {
    if (hasBug("reserved-at-top-only") && level > 0) return false;
    if (hasBug("inherited-names-reserved") && key in {}) return true;
    return key === "__proto__" || key === "constructor" || (key === "prototype" && !hasBug("prototype-allowed"));
  }

  function isParameter(value, level = 0) {
    if (value === null || typeof value === "boolean") return true;
    if (typeof value === "string") return createStringCheck(-1, 2048)(value);
    if (typeof value !== "object") {
      return (
        Math.abs(Number(value)) <= 2 ** 53 - selectByBug("numbers-to-2-53", 0, 1) &&
        selectByBug("integers-only", Number.isInteger(value), true)
      );
    }
    if (Array.isArray(value)) {
      return (
        value.length <= selectByBug("63-items", 63, 64) &&
        (hasBug("items-unchecked") || value.every((item) => isParameter(item, level + 1)))
      );
    }
    const keys = Object.keys(value);
    return (
      keys.length <= (hasBug("65-nested-members") && level > 0 ? 65 : 64) &&
      keys.every(
        (key) => createStringCheck(1, 64)(key) && !isReservedKey(key, level) && isParameter(value[key], level + 1),
      )
    );
  }

  const matchesSchema = createObjectCheck({
    specversion: createConstCheck("1.0"),
    id: isUuid,
    source: isSource,
    type: createConstCheck("ai.zeroexternal.operation.requested.v1"),
    subject: isIdentifier,
    time: isTime,
    datacontenttype: createConstCheck("application/json"),
    data: createObjectCheck({
      profile: createConstCheck("zeroexternal.operation.v1"),
      operation_id: isUuid,
      scenario_id: createEnumCheck(
        SCENARIOS.filter((name) => name !== selectByBug("scenario-left-out", "real-estate")),
      ),
      actor: createObjectCheck({
        id: isIdentifier,
        kind: createEnumCheck(["agent", "person", "robot", "service", "organization"]),
        owner_id: selectByBug("owner-unchecked", () => true, isIdentifier),
      }),
      intent: createObjectCheck({
        action: isIdentifier,
        target: isIdentifier,
        expected_revision: isCount,
        parameters: (value) =>
          value !== null &&
          (isObject(value) || (hasBug("parameters-as-list") && Array.isArray(value))) &&
          isParameter(value),
      }),
      capability_ref: selectByBug(
        "at-sign-in-one-field",
        createPatternCheck("[A-Za-z0-9][A-Za-z0-9._:/@-]*", 128),
        isIdentifier,
      ),
      budget: selectByBug("budget-unchecked", () => true, createObjectCheck({ unit: isIdentifier, maximum: isCount })),
      idempotency_key: isIdentifier,
      evidence_required: createSetCheck(6, createEnumCheck(EVIDENCE)),
      acceptance: createObjectCheck({
        reviewer_id: isIdentifier,
        criteria: createSetCheck(selectByBug("nine-criteria", 9, 8), createStringCheck(1, 256)),
      }),
      settlement: createObjectCheck({
        mode: createEnumCheck(["none", "separate_acceptance"]),
        automatic: selectByBug("automatic-falsy", (value) => !value, createConstCheck(false)),
      }),
    }),
  });

  function isWellFormedString(string) {
    if (hasBug("rejects-replacement-character") && string.includes("\ufffd")) return false;
    const rest = string.replaceAll(/[\ud800-\udbff][\udc00-\udfff]/g, "a");
    const high = selectByBug("surrogate-at-end", /[\ud800-\udbff]./s, /[\ud800-\udbff]/);
    return !high.test(rest) && (hasBug("lone-low-surrogate") || !/[\udc00-\udfff]/.test(rest));
  }

  function countBytes(string) {
    if (hasBug("bytes-in-utf16")) return string.length;
    if (hasBug("bytes-of-astral")) return Buffer.byteLength(string.replaceAll(/[\ud800-\udfff]/g, "€"));
    return Buffer.byteLength(hasBug("bytes-as-escaped") ? JSON.stringify(string).slice(1, -1) : string);
  }

  function isWithinLimits(event) {
    let [nodes, bytes] = [0, 0];
    const visitNode = (value, depth) => {
      const isContainer = typeof value === "object" && value !== null;
      if (value !== null || !hasBug("nodes-skip-null")) nodes++;
      if (depth + Number(isContainer && hasBug("depth-of-empty-containers")) > selectByBug("depth-one-more", 13, 12))
        return false;
      if (typeof value === "string") bytes += countBytes(value);
      if (!isContainer) return typeof value !== "string" || isWellFormedString(value);
      if (Array.isArray(value))
        return value.every((item) => visitNode(item, depth + selectByBug("depth-skips-arrays", 0, 1)));
      return Object.entries(value).every(([key, member]) => {
        nodes += selectByBug("nodes-count-keys", 1, 0);
        bytes += selectByBug("bytes-skip-keys", 0, countBytes(key));
        return (hasBug("surrogates-in-keys") || isWellFormedString(key)) && visitNode(member, depth + 1);
      });
    };
    return (
      visitNode(event, selectByBug("depth-from-one", 1, 0)) &&
      nodes <= selectByBug("nodes-one-more", 513, selectByBug("nodes-exclusive", 511, 512)) &&
      bytes <= selectByBug("bytes-one-more", 16_385, selectByBug("bytes-exclusive", 16_383, 16_384))
    );
  }

  return (event) => matchesSchema(event) && isWithinLimits(event);
}
