import * as fc from "fast-check";
import { joinItems } from "../../shared/arbitraries.mjs";

const content = fc.string({ unit: fc.constantFrom("a", "b", "1", " ", ",", '"', "\n"), maxLength: 6 });
const quotedField = content.map((field) => `"${field.replaceAll('"', '""')}"`);
const typedField = fc.oneof(
  fc.integer(),
  fc.double(),
  fc.boolean(),
  fc.date({ noInvalidDate: true }).map((date) => date.toISOString()),
);
const row = joinItems(fc.oneof(fc.string({ maxLength: 6 }), quotedField, typedField), ",", 5);

export default fc.oneof(joinItems(row, "\n", 5), joinItems(row, "\r\n", 5));
