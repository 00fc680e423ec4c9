import {
  executeSequence,
  METHODS_BY_NAME,
  type TokenCall,
  type TokenSequence,
} from "../../../../generators/estamora/sequences/sequence.ts";
import { getParameters, hasParameter, type Method } from "../../../../generators/estamora/vectors/scenario.ts";
import {
  createArrayShape,
  createEnumShape,
  createObjectShape,
  createValidationError,
  prefixErrorPath,
  refineShape,
  type Shape,
  validateAnyValue,
} from "../../../contracts/estamora/shape.ts";
import type { Json } from "../../../core/json.ts";
import { SCENARIO_FIELDS } from "../shrink/codec.ts";

const MAX_CALLS = 1000;

const { args, signers, ledger, balances, allowances } = SCENARIO_FIELDS;

function createTupleShape(...shapes: Shape[]): Shape {
  return refineShape<Json[]>(createArrayShape(validateAnyValue), (items) =>
    items.length === shapes.length
      ? shapes.map((shape, index) => prefixErrorPath(shape(items[index]), index)).find(Boolean)
      : createValidationError(`must have ${shapes.length} ${shapes.length === 1 ? "item" : "items"}`),
  );
}

const validateCall = refineShape<TokenCall>(
  createObjectShape({
    method: createEnumShape(...METHODS_BY_NAME.keys()),
    arguments: createTupleShape(args, createObjectShape({ ledger, signers })),
  }),
  (call) => {
    const method = METHODS_BY_NAME.get(call.method) as Method;
    const [values, transaction] = call.arguments;
    const missingName = getParameters(method).find((name) => !(name in values));
    if (missingName) return createValidationError(`lacks the field ${missingName}`, "arguments", 0);
    const isSignedRead = !hasParameter(method, "amount") && transaction.signers.length > 0;
    return isSignedRead ? createValidationError("must be empty for a read", "arguments", 1, "signers") : undefined;
  },
);

export const validateSequence = refineShape<TokenSequence>(
  createObjectShape({
    constructorArguments: createTupleShape(createObjectShape({ ledger, balances, allowances })),
    calls: createArrayShape(validateCall, 1),
  }),
  (sequence) => {
    if (sequence.calls.length > MAX_CALLS)
      return createValidationError(`must have at most ${MAX_CALLS} items`, "calls");
    return executeSequence(sequence)
      ? undefined
      : createValidationError(
          "must not decrease the ledger, and must keep all amounts and their sums from 0 to 2^127 - 1",
          "calls",
        );
  },
);
