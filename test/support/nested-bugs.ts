/** Ten bugs, each behind three or more nested conditions on specific values, in a function that prices a shipment. */

export const SHIPMENT_SCHEMA = {
  type: "object",
  required: ["carrier", "weight", "address", "parcels"],
  additionalProperties: false,
  properties: {
    carrier: { type: "string", maxLength: 16 },
    service: { enum: ["ground", "air", "sea", "courier"] },
    weight: { type: "integer", minimum: 0, maximum: 100000 },
    insured: { type: "number", minimum: 0, maximum: 1e6 },
    coupon: { type: "string", maxLength: 24 },
    tags: { type: "array", items: { type: "string", maxLength: 12 }, maxItems: 10 },
    address: {
      type: "object",
      required: ["country", "zip"],
      properties: { country: { type: "string", pattern: "^[A-Z]{2}$" }, zip: { type: "integer" } },
    },
    parcels: {
      type: "array",
      maxItems: 20,
      items: {
        type: "object",
        required: ["sku", "count"],
        properties: { sku: { type: "string" }, count: { type: "integer", minimum: 1 }, fragile: { type: "boolean" } },
      },
    },
  },
};

/** The conditions of each bug, outermost first. */
export const NESTED_BUGS: Record<string, readonly string[]> = {
  equalities: ['s.carrier === "postnord"', "s.weight === 31500", "s.address.zip === 41263"],
  "narrow ranges": [
    "s.weight > 7200 && s.weight < 7210",
    "s.insured > 1499.5 && s.insured < 1500.5",
    's.service === "sea"',
  ],
  "prefix and suffix": ['s.coupon?.startsWith("SPRING-")', 's.coupon.endsWith("-VIP")', 's.address.country === "NZ"'],
  "an item": ['s.parcels[1]?.sku === "battery"', "s.parcels[1].count === 144", "s.parcels[1].fragile === true"],
  members: [
    's.tags?.includes("hazmat")',
    's.tags.includes("frozen")',
    's.tags.includes("express")',
    "s.weight === 613",
  ],
  lengths: ["s.parcels.length === 13", "s.carrier.length === 11", "s.address.zip === 90210"],
  "two fields alike": [
    's.address.country === "JP"',
    "s.weight > 5000",
    "s.address.zip === s.weight",
    's.carrier === "yamato"',
  ],
  remainders: ["s.address.zip % 997 === 411", "s.weight % 251 === 77", 's.coupon === "FREESHIP"'],
  "letter by letter": ['s.carrier[0] === "q"', 's.carrier[1] === "x"', 's.carrier[2] === "7"', 's.carrier[3] === "!"'],
  "six deep": [
    's.service === "air"',
    's.address.country === "BR"',
    's.carrier === "correios"',
    "s.insured === 250.75",
    "s.address.zip === -4040",
    "s.parcels[0]?.count === 365",
  ],
};

/**
 * Returns the source of a module with the bugs in `names`. Each corrupts a different output field, so that a finding
 * identifies the bug.
 */
export function createPricerSource(names: readonly string[]): string {
  const bugs = names.map(
    (name) => `${NESTED_BUGS[name].map((condition) => `if (${condition}) `).join("")}price.${getFieldName(name)} = 1;`,
  );
  return `export default function (s) {\nconst price = { total: s.weight + s.parcels.length };\n${bugs.join("\n")}\nreturn price;\n}\n`;
}

export function getFieldName(name: string): string {
  return `fee_${name.replaceAll(" ", "_")}`;
}
