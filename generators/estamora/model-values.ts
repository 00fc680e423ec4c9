/** Converts reference model values to their representation in a case. */
import type { ModelValue } from "../../oracles/estamora/values.ts";
import { createActor, createLiteral } from "../../src/contracts/estamora/builders.ts";
import type { TaggedValue, ValueExpr } from "../../src/contracts/estamora/expressions.ts";

export function toTaggedValue(modelValue: ModelValue): TaggedValue {
  switch (modelValue.type) {
    case "integer":
      return { integer: String(modelValue.integer) };
    case "text":
      return { text: modelValue.text };
    case "address":
      return { address: modelValue.text };
    case "bool":
      return { bool: modelValue.bool };
    case "absent":
      return null;
    case "record":
      return { record: modelValue.fields };
    case "sequence":
      return { sequence: modelValue.items };
  }
}

/**
 * Returns a single node that evaluates to `modelValue`, or undefined if none exists. An Integer becomes a Text literal
 * of its digits.
 */
export function toConstantExpression(modelValue: ModelValue): ValueExpr | undefined {
  switch (modelValue.type) {
    case "integer":
      return createLiteral(String(modelValue.integer));
    case "text":
      return createLiteral(modelValue.text);
    case "address":
      return createActor(modelValue.text);
    case "bool":
      return createLiteral(modelValue.bool);
    case "absent":
      return createLiteral(null);
    default:
      return undefined;
  }
}
