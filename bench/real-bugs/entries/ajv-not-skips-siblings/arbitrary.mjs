import * as fc from "fast-check";

const key = fc.constantFrom("a", "b", "c");
const number = fc.integer({ min: -5, max: 5 });
const length = fc.nat(5);
const { schema, data } = fc.letrec((tie) => {
  const subschema = tie("schema");
  const subschemas = fc.array(subschema, { minLength: 1, maxLength: 3 });
  const assertion = fc.oneof(
    fc.record({ type: fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object") }),
    fc.record({ const: tie("data") }),
    fc.record({ minimum: number }),
    fc.record({ maximum: number }),
    fc.record({ minLength: length }),
    fc.record({ maxLength: length }),
    fc.record({ minItems: length }),
    fc.record({ uniqueItems: fc.boolean() }),
    fc.record({ required: fc.uniqueArray(key) }),
    fc.record({ additionalProperties: fc.boolean() }),
  );
  const applicator = fc.oneof(
    fc.record({ properties: fc.dictionary(key, subschema, { maxKeys: 2 }) }),
    fc.record({ items: subschema }),
    fc.record({ allOf: subschemas }),
    fc.record({ anyOf: subschemas }),
    fc.record({ oneOf: subschemas }),
    fc.record({ not: subschema }),
  );
  return {
    schema: fc
      .array(fc.oneof({ maxDepth: 3 }, assertion, applicator), { maxLength: 3 })
      .map((keywords) => Object.assign({}, ...keywords)),
    data: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(fc.constant(null), fc.boolean(), number, fc.string()),
      fc.array(tie("data"), { maxLength: 3 }),
      fc.dictionary(key, tie("data"), { maxKeys: 3 }),
    ),
  };
});

export default fc.record({ schema, data });
