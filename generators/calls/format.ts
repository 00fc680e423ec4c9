/** Formats calls and call sequences as JavaScript that can be pasted into a test. */
import { isDeepStrictEqual } from "node:util";
import { isArray, isObject, type Json, listNodes, type Path, replaceValueAt } from "../../src/core/json.ts";
import { decodeValue, formatValueAsCode, getTag } from "../../src/core/value-codec.ts";
import { CLASS_KEY, splitCurriedArguments } from "../sources/reserved-names.ts";
import { parseAccessor, splitStatus } from "./execute.ts";
import { type CallSequence, resolveReferences, SELF_RESULT } from "./references.ts";
import type { Method, SequenceModel } from "./sequence-generator.ts";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;
/** Matches the method name in a public state key that stores a method's result, such as `toJSON` or `size()`. */
const METHOD_KEY = /^(?:toJSON|toString|valueOf)$|^\w+(?=\(\)$)/;
/** At least this many identical consecutive statements are formatted as a loop. */
const LOOP_LENGTH_MIN = 4;
/** The placeholder prefix for a variable while arguments are formatted. It cannot occur in formatted JSON. */
const VARIABLE_MARKER = "\u0000variable ";

/** Snapshots of the reference's and the subject's outputs for a sequence. Either may be missing. */
export interface SequenceOutputs {
  readonly expected?: Json;
  readonly observed?: Json;
}

/** Returns the identifier of a subject's function: its export, the name of its file, or its name in the config. */
export function getCalleeName(subject: string): string {
  const name = /#([\w$]+)$|([\w$]+)(?:\.\w+)?$/.exec(subject)?.slice(1).join("") ?? "";
  return IDENTIFIER.test(name) && name !== "default" ? name : "subject";
}

function formatArguments(args: readonly Json[]): string {
  return args.map((argument) => formatValueAsCode(argument)).join(", ");
}

export function formatCall(callee: string, args: Json): string {
  return isArray(args)
    ? callee +
        splitCurriedArguments(args)
          .map((items) => `(${formatArguments(items)})`)
          .join("")
    : formatValueAsCode(args);
}

function formatAccess(path: Path): string {
  return path.map((key) => (IDENTIFIER.test(String(key)) ? `.${key}` : `[${JSON.stringify(key)}]`)).join("");
}

function formatMethodCall(method: string, args: readonly Json[]): string {
  if (method === "Symbol.iterator") return "[...instance]";
  const accessor = parseAccessor(method);
  const member = `instance${formatAccess([accessor?.key ?? method])}`;
  if (!accessor) return formatCall(member, args);
  return accessor.kind === "get" ? member : `${member} = ${formatArguments(args)}`;
}

/**
 * Returns the first member in which `expected` and `observed` differ, because an instance cannot be compared with a
 * literal.
 */
function selectMember(expected: Json, observed: Json | undefined): { access: string; value: Json } {
  const hasInstance = listNodes(expected).some(({ path }) => path.at(-1) === CLASS_KEY);
  const keys = hasInstance && !getTag(expected) ? Object.keys({ ...Object(expected), ...Object(observed) }) : [];
  const getMembers = (key: string): (Json | undefined)[] => [Object(expected)[key], Object(observed)[key]];
  const key = keys.find((candidate) => !isDeepStrictEqual(...(getMembers(candidate) as [Json, Json])));
  if (key === undefined) return { access: "", value: expected };
  const [expectedMember = { $Undefined: null }, observedMember] = getMembers(key);
  const { access, value } = selectMember(expectedMember, observedMember);
  const methodName = METHOD_KEY.exec(key)?.[0];
  const step =
    key === CLASS_KEY ? ".constructor.name" : formatAccess([isArray(expected) ? Number(key) : (methodName ?? key)]);
  return { access: `${step}${methodName ? "()" : ""}${access}`, value };
}

function formatAssertion(expression: string, expected: Json, observed: Json | undefined, isAsync: boolean): string {
  const errorClass = isObject(expected) ? expected.$Threw : undefined;
  if (typeof errorClass === "string") {
    const assertion = isAsync ? "await assert.rejects(async" : "assert.throws(";
    return `${assertion}${isAsync ? " " : ""}() => ${expression}, (error) => error.constructor.name === ${JSON.stringify(errorClass)});`;
  }
  const { access, value } = selectMember(expected, observed);
  const actual = !isAsync ? expression : access ? `(await ${expression})` : `await ${expression}`;
  return `assert.deepStrictEqual(${actual}${access}, ${value === SELF_RESULT ? "instance" : formatValueAsCode(value)});`;
}

function collapseRepeats(statements: readonly string[]): string[] {
  const lines: string[] = [];
  for (let start = 0, end = 0; start < statements.length; start = end) {
    while (statements[end] === statements[start]) end++;
    if (end - start < LOOP_LENGTH_MIN) lines.push(...statements.slice(start, end));
    else lines.push(`for (let count = 0; count < ${end - start}; count++) ${statements[start]}`);
  }
  return lines;
}

/** Formats the last call as an assertion of the reference's result, if that result is known. */
export function formatSequence(
  { methods }: SequenceModel,
  { constructorArguments, calls }: CallSequence,
  callee: string,
  { expected, observed }: SequenceOutputs,
): string {
  const listResults = (output: Json | undefined): (Json | undefined)[] =>
    calls.map(({ method }, index) => (isArray(output) ? Object(output[index])[method] : undefined));
  const expectedResults = listResults(expected);
  const knownResults = listResults(observed).map((result, index) => result ?? expectedResults[index]);
  // If the subject crashed and there is no reference, the results are unknown, so each `$Result` is assumed to resolve.
  const results = knownResults.map((result) =>
    isObject(result) && ("$Threw" in result || "$Skipped" in result) ? undefined : decodeValue(result ?? null),
  );
  const isAsync = splitStatus(observed).status?.isAsync ?? false;
  const awaitKeyword = isAsync ? "await " : "";
  const resolvedCalls = calls.map(({ method }, index) =>
    resolveReferences((methods.get(method) as Method).source, calls, index, results, knownResults[index] === undefined),
  );
  const usedIndexes = new Set(resolvedCalls.flatMap((call) => call?.bindings.map(({ callIndex }) => callIndex) ?? []));

  const statements = resolvedCalls.flatMap((resolved, index) => {
    if (!resolved) return [];
    const { args, bindings } = resolved;
    const markedArgs = bindings.reduce(
      (root, { path }, position) => replaceValueAt(root, path, VARIABLE_MARKER + position),
      args,
    );
    const expression = bindings.reduce(
      (code, { callIndex, resultPath }, position) =>
        code.replace(JSON.stringify(VARIABLE_MARKER + position), () => `result${callIndex}${formatAccess(resultPath)}`),
      formatMethodCall(calls[index].method, markedArgs as Json[]),
    );
    const result = index === calls.length - 1 ? expectedResults[index] : undefined;
    if (result !== undefined) return formatAssertion(expression, result, knownResults[index], isAsync);
    const knownResult = knownResults[index];
    if (isObject(knownResult) && "$Threw" in knownResult)
      return formatAssertion(expression, knownResult, knownResult, isAsync);
    return `${usedIndexes.has(index) ? `const result${index} = ` : ""}${awaitKeyword}${expression};`;
  });
  const creation = formatCall(/^[A-Z]/.test(callee) ? `new ${callee}` : awaitKeyword + callee, constructorArguments);
  return [`const instance = ${creation};`, ...collapseRepeats(statements)].join("\n");
}
