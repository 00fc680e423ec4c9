const item = {
  type: "object",
  properties: { price: { type: "integer", minimum: 0, maximum: 1000 }, quantity: { type: "integer", minimum: 1, maximum: 100 } },
  required: ["price", "quantity"],
  additionalProperties: false,
};
const schema = { type: "array", items: item, maxItems: 6 };

export default {
  suites: [
    { name: "totals", schema, reference: "./reference.mjs", subjects: { buggy: "./buggy.mjs" } },
    { name: "correct", schema, reference: "./reference.mjs", subjects: { correct: "./correct.mjs" } },
  ],
  subjects: { requests: { validator: "./validator.ts" } },
};
