/**
 * Identifies the keyword that a validator implements incorrectly, so that one bug produces one finding.
 * The case is reduced while it still fails. The most complex remaining keyword is the cause; the others only expose it.
 * For keywords that usually share an implementation, the simplest one is tested too.
 */
import type { CaseOracle } from "../../../oracles/json-schema/case-oracle.ts";
import { listReachableNodes } from "../../../oracles/json-schema/graph.ts";
import type { ValidatorCase } from "../../contracts/validators.ts";
import { omitKeys } from "../../core/collections.ts";
import { getValueAt, type JsonObject, replaceValueAt } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import type { Experiment } from "../../core/suite.ts";
import { GENERATED_CODE } from "../../core/thrown-error.ts";
import type { Failure, Verdict } from "../../core/verdict.ts";
import { generateEquivalentCases } from "./equivalent-cases.ts";
import { generateReductions } from "./reductions.ts";
import { iterateSubschemas, renameDataNames } from "./subschemas.ts";

/** Ordered from most to least complex. Keywords joined by `|` form one rule, named after the first. */
const KEYWORDS_BY_COMPLEXITY: readonly (readonly string[])[] = `
  $dynamicRef|$dynamicAnchor $recursiveRef|$recursiveAnchor unevaluatedItems unevaluatedProperties
  $id|id $anchor $ref contains|minContains|maxContains uniqueItems propertyNames
  dependencies|dependentRequired|dependentSchemas if|then|else oneOf anyOf multipleOf format default
  patternProperties additionalProperties prefixItems additionalItems
  exclusiveMinimum exclusiveMaximum minimum maximum minLength maxLength pattern
  minItems maxItems minProperties maxProperties required items properties allOf not enum const type`
  .trim()
  .split(/\s+/)
  .map((rule) => rule.split("|"));

/** Each of these keywords passes its annotations to an `unevaluated` keyword through a separate code path. */
const ANNOTATION_SOURCES = ["contains", "if", "dependencies", "oneOf", "anyOf", "$ref", "not", "allOf"];

const INHERITED_NAMES = Object.getOwnPropertyNames(Object.prototype);
/** Property names in data that a validator may misinterpret as keywords. */
const KEYWORD_NAMES = ["$ref", "$id", "id", "$schema", "type", "properties", "enum", "default"];

/**
 * A wrongly resolved dynamic reference causes a wrong output, an error or an infinite loop, depending on its target.
 */
const DYNAMIC_REFERENCES = ["$dynamicRef", "$recursiveRef"];

/** After this many hangs or crashes, the experiment stops running cases and uses the results it has. */
const EXECUTION_FAILURES_MAX = 8;

type ValidatorExperiment<Result> = Generator<ValidatorCase, Result, Verdict | undefined>;
/** Runs `input` and returns true if it fails with the same failure kind. */
type FailurePredicate = (input: ValidatorCase) => ValidatorExperiment<boolean>;

export function* diagnoseFailure(
  oracle: CaseOracle,
  input: ValidatorCase,
  failure: Failure,
  attemptsMax: number,
): Experiment<ValidatorCase> {
  let executionFailureCount = 0;
  const reproducesFailure: FailurePredicate = function* (candidate) {
    if (executionFailureCount >= EXECUTION_FAILURES_MAX || oracle.validateCase(candidate)) return false;
    const verdict = yield { ...input, ...candidate };
    if (verdict?.kind !== "fail") return false;
    if (verdict.failure === "hang" || verdict.failure === "crash") executionFailureCount++;
    return verdict.failure === failure.failure;
  };
  // A stack overflow is too expensive to reproduce often, and a hang or crash is too expensive to reproduce at all.
  if (failure.failure === "stack-overflow") return yield* diagnoseStackOverflow(oracle, input, reproducesFailure);
  if (failure.failure !== "wrong-value" && failure.failure !== "refusal") return failure.cause;
  // Generated code throws when it uses a value that another keyword's code should have defined, and many keyword pairs
  // can trigger this.
  const isRuntimeError = /^(?:Type|Reference)Error/.test(failure.cause) && failure.cause.endsWith(GENERATED_CODE);
  const isCompileError =
    failure.cause.startsWith("SyntaxError") && failure.getExplanation().includes("Unexpected token");
  if (isRuntimeError || isCompileError) return extractErrorPhrase(failure.getExplanation());
  const smallest = yield* reduceCase(oracle, input, reproducesFailure, attemptsMax);
  // A bug in property name handling can cause a wrong output or an error; the "=" prefix merges both into one finding.
  const [keywordName, withoutKeywords] = yield* findRequiredName(oracle, smallest, KEYWORD_NAMES, reproducesFailure);
  if (keywordName) return "=a keyword's name as data";
  const [inheritedName, renamedCase] = yield* findRequiredName(
    oracle,
    withoutKeywords,
    INHERITED_NAMES,
    reproducesFailure,
  );
  let rule = selectRule(oracle, smallest);
  if (rule === "format" && input.assertFormats) return describeFormatFailure(oracle, { ...input, ...smallest });
  for (const [simplerRule, equivalentCase] of generateEquivalentCases(
    rule,
    renamedCase,
    inheritedName,
    failure.failure === "refusal",
  )) {
    if (oracle.validateCase(equivalentCase) || (yield equivalentCase)?.kind !== "fail") continue;
    rule = simplerRule;
    break;
  }
  if (inheritedName) return `=${rule.split(" ")[0]} with an inherited name`;
  return DYNAMIC_REFERENCES.includes(rule) ? `=${rule}` : rule;
}

/**
 * Returns a cause with the format name and the validity, because each format has its own code, and a false accept is a
 * different bug from a false reject.
 */
function describeFormatFailure(oracle: CaseOracle, input: ValidatorCase): string {
  const format = listReachableNodes(oracle.getSchemaNode(input.schema)).find((node) => node.format)?.format;
  return `${oracle.computeExpected(input) ? "valid" : "invalid"} ${format}`;
}

/** Returns the JavaScript engine's error phrase in `explanation`, without the property name or expression. */
function extractErrorPhrase(explanation: string): string {
  return (
    /Cannot \w+ properties of \w+|is not (?:a function|iterable|defined)|Unexpected token/.exec(explanation)?.[0] ??
    GENERATED_CODE
  );
}

function* diagnoseStackOverflow(
  oracle: CaseOracle,
  { schema, instance }: ValidatorCase,
  reproducesFailure: FailurePredicate,
): ValidatorExperiment<string> {
  const { draft } = oracle.getSchemaNode(schema);
  const keyword = draft === 2019 ? "$recursiveRef" : "$dynamicRef";
  const references = [...iterateSubschemas(schema, draft)].filter(([, subschema]) => subschema[keyword] !== undefined);
  if (references.length === 0) return "";
  const edited = references.reduce(
    (result, [path]) => replaceValueAt(result, path, omitKeys(getValueAt(result, path) as JsonObject, keyword)),
    schema,
  );
  return (yield* reproducesFailure({ schema: edited, instance })) ? "" : `=${keyword}`;
}

function* reduceCase(
  oracle: CaseOracle,
  start: ValidatorCase,
  reproducesFailure: FailurePredicate,
  attemptsMax: number,
): ValidatorExperiment<ValidatorCase> {
  const tried = new Set([stringifyJson(start)]);
  let smallest = start;
  for (let isReduced = true; isReduced;) {
    isReduced = false;
    for (const candidate of generateReductions(smallest, oracle.getSchemaNode(smallest.schema))) {
      if (tried.size > attemptsMax) break;
      const key = stringifyJson(candidate);
      if (tried.has(key)) continue;
      tried.add(key);
      isReduced = yield* reproducesFailure(candidate);
      if (!isReduced) continue;
      smallest = candidate;
      break;
    }
  }
  return smallest;
}

function selectRule(oracle: CaseOracle, { schema }: ValidatorCase): string {
  const { draft } = oracle.getSchemaNode(schema);
  const subschemas = Array.from(iterateSubschemas(schema, draft), ([, subschema]) => omitKeys(subschema, "$schema"));
  const usedKeywords = new Set(subschemas.flatMap(Object.keys));
  const rules = KEYWORDS_BY_COMPLEXITY.filter((keywords) => keywords.some((keyword) => usedKeywords.has(keyword))).map(
    ([name]) => name,
  );
  const [rule = "other keywords"] = rules;
  if (
    rule === "$ref" &&
    draft <= 7 &&
    subschemas.some((subschema) => subschema.$ref && Object.keys(subschema).length > 1)
  ) {
    return "$ref with ignored siblings";
  }
  const source = rule.startsWith("unevaluated") && ANNOTATION_SOURCES.find((name) => rules.includes(name));
  return source ? `${rule} with ${source}` : rule;
}

/**
 * Returns one of the `names` that `input` uses, if renaming all of them removes the failure. Otherwise returns the
 * renamed case, so that the names cannot trigger another bug in a later experiment.
 */
function* findRequiredName(
  oracle: CaseOracle,
  input: ValidatorCase,
  names: readonly string[],
  reproducesFailure: FailurePredicate,
): ValidatorExperiment<[needed: string | undefined, failing: ValidatorCase]> {
  let usedName: string | undefined;
  const renamedCase = renameDataNames(input, oracle.getSchemaNode(input.schema).draft, (name) => {
    if (!names.includes(name)) return name;
    usedName ??= name;
    // Preserve the length, which may be relevant to the failure.
    return `${name.slice(0, -1)}q`;
  });
  if (usedName === undefined || oracle.validateCase(renamedCase)) return [undefined, input];
  return (yield* reproducesFailure(renamedCase)) ? [undefined, renamedCase] : [usedName, input];
}
