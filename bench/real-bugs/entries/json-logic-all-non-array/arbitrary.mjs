import * as fc from "fast-check";
import { createJsonObject, jsonScalar } from "../../shared/arbitraries.mjs";

const key = fc.constantFrom("a", "b", "c");
const operator = fc.constantFrom(
  "var",
  "missing",
  "if",
  "==",
  "===",
  "!=",
  "!",
  "!!",
  "or",
  "and",
  "<",
  "<=",
  ">",
  "max",
  "min",
  "+",
  "-",
  "*",
  "/",
  "%",
  "map",
  "filter",
  "reduce",
  "all",
  "none",
  "some",
  "merge",
  "in",
  "cat",
  "substr",
);
const { rule } = fc.letrec((tie) => ({
  rule: fc.oneof(
    { maxDepth: 3 },
    jsonScalar,
    key.map((name) => ({ var: [name] })),
    tie("list"),
    tie("operation"),
  ),
  list: fc.array(tie("rule"), { maxLength: 3 }),
  operation: fc.tuple(operator, tie("list")).map(([name, operands]) => ({ [name]: operands })),
}));

export default fc.record({ rule, data: createJsonObject(key, jsonScalar) });
