/** Validators with one injected bug each, created by mutating every node of the compiled schema. */
import { compileSchema } from "../../oracles/json-schema/compile.ts";
import { listReachableNodes } from "../../oracles/json-schema/graph.ts";
import { isValid } from "../../oracles/json-schema/validate.ts";
import { memoizeSchemaCompiler } from "../../src/contracts/schema-cache.ts";

const ACCEPT_ALL = compileSchema(true);
const createLengthPattern = (isValidLength) => ({ regex: { test: (value) => isValidLength(value.length) } });
const appendAllOf = (node, keywords) => [...(node.allOf ?? []), { ...ACCEPT_ALL, ...keywords }];
const recompilePattern = (pattern, source, flags = "u") => pattern && { regex: new RegExp(source, flags) };

/** Maps each bug to its expected cause, and a function that returns the keywords to override in a node. */
export const INJECTED_BUGS = {
  "lengths count UTF-16 units": [
    "maxLength",
    ({ minLength = 0, maxLength = Infinity, ...node }) => ({
      minLength: undefined,
      maxLength: undefined,
      allOf: appendAllOf(node, {
        pattern: createLengthPattern((length) => minLength <= length && length <= maxLength),
      }),
    }),
  ],
  "exclusiveMinimum includes its bound": [
    "exclusiveMinimum",
    (node) => ({ exclusiveMinimum: undefined, allOf: appendAllOf(node, { minimum: node.exclusiveMinimum }) }),
  ],
  "a maxItems of 0 is taken for none": ["maxItems", ({ maxItems }) => ({ maxItems: maxItems || undefined })],
  "oneOf allows several matches": [
    "oneOf",
    (node) => ({ oneOf: undefined, allOf: appendAllOf(node, { anyOf: node.oneOf }) }),
  ],
  "patterns match line by line": [
    "pattern",
    ({ pattern }) => ({ pattern: recompilePattern(pattern, pattern?.source, "mu") }),
  ],
  "a minContains of 0 is taken for 1": ["contains", ({ minContains }) => ({ minContains: minContains || undefined })],
  "else needs a then": ["if", (node) => ({ else: node.then && node.else })],
  "only the first dependency counts": [
    "dependencies",
    ({ dependentRequired }) => ({
      dependentRequired: dependentRequired && new Map([...dependentRequired].slice(0, 1)),
    }),
  ],
  "inherited names are always present": [
    "=required with an inherited name",
    ({ required }) => ({ required: required?.filter((key) => !(key in {})) }),
  ],
  "a null const is taken for none": ["const", (node) => ({ const: node.const ?? undefined })],
};

export function createBuggyValidator(mutateNode) {
  const compileCached = memoizeSchemaCompiler((schema) => {
    const root = compileSchema(schema, { defaultDraft: 2020, assertFormats: false });
    for (const node of listReachableNodes(root)) Object.assign(node, mutateNode(node));
    return root;
  });
  return ({ schema, instance }) => isValid(compileCached(schema), instance);
}
