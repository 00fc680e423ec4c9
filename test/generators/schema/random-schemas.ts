/** Generates random schemas and patterns from a small set of keys and values, so that their keywords interact. */
const KEYS = ["a", "b", "ab", "c"];
const SCALARS = [null, true, false, 0, 1, 2, 3, 6, -1, 0.5, 1.5, 10, "", "a", "b", "ab", "ba", "abc", "1"];
const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object", "object"];

function generateArray(random, minLength, maxLength, generateItem) {
  return Array.from({ length: random.nextIntBetween(minLength, maxLength) }, generateItem);
}

export function generateRandomValue(random, depth = 2) {
  if (depth === 0 || random.nextBoolean(0.4)) return random.pickItem(SCALARS);
  const children = generateArray(random, 0, 3, () => generateRandomValue(random, depth - 1));
  return random.nextBoolean(0.4)
    ? children
    : Object.fromEntries(children.map((child) => [random.pickItem(KEYS), child]));
}

export function generateRandomSchema(random, depth = 3, isNested = false) {
  if (depth < 3 && random.nextBoolean(0.08)) return random.nextBoolean(0.5);
  if (isNested && random.nextBoolean(0.06)) return { $ref: "#" };
  const generateInPlaceSchema = () => generateRandomSchema(random, depth - 1, isNested);
  const generateChildSchema = () => generateRandomSchema(random, depth - 1, true);
  const generateKeys = () => [...new Set(generateArray(random, 1, 2, () => random.pickItem(KEYS)))];
  const generateLimit = (...names) => ({ [random.pickItem(names)]: random.nextIntBelow(4) });
  const leafGenerators = [
    () => ({ type: random.pickItem(TYPES) }),
    () => ({ type: [...new Set(generateArray(random, 1, 3, () => random.pickItem(TYPES)))] }),
    () => ({ enum: [generateRandomValue(random, 1), random.pickItem(SCALARS), "z"] }),
    () => generateLimit("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    () => ({ multipleOf: random.pickItem([2, 3, 0.5, 1.5]) }),
    () => generateLimit("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"),
    () => ({ pattern: random.pickItem(["^a", "b$", "^[ab]*$", "\\d", "^.{2}$"]) }),
    () => ({ uniqueItems: true }),
    () => ({ required: generateKeys() }),
    () => ({ dependentRequired: { [random.pickItem(KEYS)]: generateKeys() } }),
  ];
  const applicatorGenerators = [
    () => ({ properties: Object.fromEntries(generateKeys().map((key) => [key, generateChildSchema()])) }),
    () => ({
      properties: Object.fromEntries(generateKeys().map((key) => [key, generateChildSchema()])),
      required: generateKeys(),
    }),
    () => ({ patternProperties: { [random.pickItem(["^a", "b$"])]: generateChildSchema() } }),
    () => ({
      [random.pickItem(["additionalProperties", "unevaluatedProperties", "unevaluatedItems"])]:
        random.nextBoolean(0.5) && generateChildSchema(),
    }),
    () => ({ [random.pickItem(["items", "contains", "propertyNames"])]: generateChildSchema() }),
    () => ({ contains: generateChildSchema(), ...generateLimit("minContains", "maxContains") }),
    () => ({ prefixItems: generateArray(random, 1, 2, generateChildSchema) }),
    () => ({ [random.pickItem(["allOf", "anyOf", "oneOf"])]: generateArray(random, 1, 3, generateInPlaceSchema) }),
    () => ({ [random.pickItem(["allOf", "anyOf", "oneOf"])]: generateArray(random, 2, 3, generateInPlaceSchema) }),
    () => ({ not: generateInPlaceSchema() }),
    () => ({ if: generateInPlaceSchema(), then: generateInPlaceSchema(), else: generateInPlaceSchema() }),
    () => ({ dependentSchemas: { [random.pickItem(KEYS)]: generateInPlaceSchema() } }),
  ];
  const generateKeyword = () =>
    random.pickItem(depth > 0 && random.nextBoolean(0.6) ? applicatorGenerators : leafGenerators)();
  const type = depth === 3 ? [{ type: random.pickItem(["object", "object", "array", ["number", "string"]]) }] : [];
  return Object.assign({}, ...generateArray(random, 1, depth + 1, generateKeyword), ...type);
}

export function generateRandomPattern(random, depth = 2) {
  const generateSubpattern = () => generateRandomPattern(random, depth - 1);
  const generateElement = () => {
    if (random.nextBoolean(0.15)) return random.pickItem(["^", "$", "\\b", "\\B"]);
    if (depth > 0 && random.nextBoolean(0.2))
      return `(${random.pickItem(["?=", "?!", "?<=", "?<!"])}${generateSubpattern()})`;
    const atom =
      depth > 0 && random.nextBoolean(0.3)
        ? `(?:${generateSubpattern()})`
        : random.pickItem(["a", "b", "-", "[ab]", "[^a]", ".", "\\w"]);
    return atom + random.pickItem(["", "", "", "*", "+", "?", "{2}", "{1,3}", "*?"]);
  };
  return generateArray(random, 1, 2, () => generateArray(random, 1, 3, generateElement).join("")).join("|");
}
