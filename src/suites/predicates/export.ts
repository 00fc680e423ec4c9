/**
 * Exports a predicates case as a vector, if possible. The predicate becomes a state assertion, negated if it is
 * violated. The vector's call takes a conforming token from the before world to the after world, for all state that the
 * predicate reads.
 */
import {
  type Execution,
  executeScenario,
  getScenarioActors,
  hasDuplicateParty,
  type Scenario,
} from "../../../generators/estamora/vectors/scenario.ts";
import { createVector } from "../../../generators/estamora/vectors/vector.ts";
import { createVectorId, toVectorFile } from "../../../generators/estamora/vectors/yaml.ts";
import { isAbort } from "../../../oracles/estamora/expressions.ts";
import { evaluateModelCase, type ModelOutcome } from "../../../oracles/estamora/predicates.ts";
import { findAllowanceEntry, getBalance } from "../../../oracles/estamora/token.ts";
import { createNegation } from "../../contracts/estamora/builders.ts";
import type { CaseWorld, Predicate, PredicateCase, ValueExpr } from "../../contracts/estamora/expressions.ts";
import { MAX_LENGTHS, type Vector } from "../../contracts/estamora/vector.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { getMagnitude } from "../../core/numbers.ts";
import type { ExportedFile, ExportRequest } from "../../core/suite.ts";
import { formatPredicate } from "./format.ts";
import { getWorldValues } from "./shrink/constants.ts";
import {
  getInputDefinition,
  isExpression,
  isViewRead,
  listNodePaths,
  listNodes,
  type Node,
  removeUnusedInputs,
  replaceNode,
} from "./shrink/nodes.ts";
import { countPortabilityIssues, getCaseActors } from "./shrink/portability.ts";

/** The other party when the worlds contain only one side of a transfer. */
const COUNTERPARTY = "stranger";

/** Yields calls that might transform the before world into the after world, read-only calls first. */
function* generateScenarios(input: PredicateCase): Iterable<Scenario> {
  const { before, after } = input;
  const ledger = after.ledger_sequence;
  const createScenario = (
    { balances, allowances }: CaseWorld,
    method: Scenario["method"],
    args: Scenario["args"],
    signer?: string,
  ): Scenario => ({ method, args, signers: signer ? [signer] : [], ledger, balances, allowances });
  const names = getCaseActors(input);
  for (const id of [...names, "alice"]) yield createScenario(after, "balance", { id });
  for (const { from, spender, amount } of after.allowances) {
    yield createScenario(before, "approve", { from, spender, amount, live_until_ledger: ledger }, from);
  }
  for (const name of names) {
    const getBalance = ({ balances }: CaseWorld): bigint => BigInt(Object.hasOwn(balances, name) ? balances[name] : 0);
    const change = getBalance(after) - getBalance(before);
    const amount = String(getMagnitude(change));
    if (change > 0n) {
      const funded = { ...before, balances: { ...before.balances, [COUNTERPARTY]: amount } };
      yield createScenario(funded, "transfer", { from: COUNTERPARTY, to: name, amount }, COUNTERPARTY);
    } else if (change < 0n) {
      yield createScenario(before, "burn", { from: name, amount }, name);
      for (const to of names) yield createScenario(before, "transfer", { from: name, to, amount }, name);
    }
  }
  // A call to `approve` can supply a literal input, because each input of a vector must be an argument of its call.
  for (const definition of Object.values(input.inputs)) {
    const amount = definition.kind === "literal" ? String(definition.value) : "";
    if (/^(?:0|[1-9]\d*)$/.test(amount))
      yield createScenario(
        after,
        "approve",
        { from: COUNTERPARTY, spender: "alice", amount, live_until_ledger: ledger },
        COUNTERPARTY,
      );
  }
}

/** Returns the two worlds as a runner would observe them on a conforming token. */
function toCaseWorlds({ scenario, before, after }: Execution): Pick<PredicateCase, "before" | "after"> {
  const [beforeWorld, afterWorld] = [before, after].map(
    (state): CaseWorld => ({
      ledger_sequence: scenario.ledger,
      balances: Object.fromEntries(getScenarioActors(scenario).map((name) => [name, String(getBalance(state, name))])),
      allowances: scenario.allowances.map(({ from, spender }) => {
        const grant = findAllowanceEntry(state, from, spender);
        return { from, spender, amount: String(grant?.amount), live_until_ledger: grant?.liveUntil };
      }),
    }),
  );
  return { before: beforeWorld, after: afterWorld };
}

/**
 * Compares both worlds, even for an expression that is evaluated in only one, because the bug may be use of the wrong
 * world.
 */
function hasSameValues(input: PredicateCase, execution: Execution): boolean {
  const executedCase = { ...input, ...toCaseWorlds(execution) };
  const exprs = listNodePaths(input).filter(isExpression);
  return exprs.every(
    ({ node }) => stringifyJson(getWorldValues(input, node)) === stringifyJson(getWorldValues(executedCase, node)),
  );
}

/**
 * Returns the predicate with each input renamed to a call argument that has the same definition, or undefined if there
 * is none.
 */
function bindInputs(vector: Vector, input: PredicateCase): Predicate | undefined {
  let bound = input;
  for (const { node, path } of listNodePaths(input)) {
    const definition = getInputDefinition(input, node)?.node;
    if (definition === undefined) continue;
    const name = Object.keys(vector.inputs).find(
      (argument) => stringifyJson(vector.inputs[argument]) === stringifyJson(definition),
    );
    if (name === undefined || path[0] === "inputs") return undefined;
    bound = replaceNode(bound, path, { kind: "input", name });
  }
  return bound.predicate;
}

/**
 * A token has no custom views, and the upstream runner records a before read only if its arguments are actors or
 * inputs.
 */
function isEmbeddableCase(input: PredicateCase): boolean {
  const isSimpleArgument = ({ kind }: ValueExpr): boolean => kind === "actor" || kind === "input";
  const isSupportedNode = (node: Node): boolean =>
    node.kind !== "resource_member" && !isViewRead(node) && (node.kind !== "read" || node.args.every(isSimpleArgument));
  return countPortabilityIssues(input) === 0 && listNodes(input).every(isSupportedNode);
}

function embedCaseInVector(originalCase: PredicateCase): { vector: Vector; predicate: Predicate } | undefined {
  const input = removeUnusedInputs(originalCase);
  if (!isEmbeddableCase(input)) return undefined;
  const zeros = Object.fromEntries(getCaseActors(input).map((name) => [name, "0"]));
  for (const scenario of generateScenarios(input)) {
    // A zero balance declares an actor without changing any read or sum.
    const execution = hasDuplicateParty(scenario)
      ? undefined
      : executeScenario({ ...scenario, balances: { ...zeros, ...scenario.balances } });
    if (execution?.effect.kind !== "accepted" || !hasSameValues(input, execution)) continue;
    const vector = createVector(execution);
    const predicate = bindInputs(vector, input);
    if (predicate) return { vector, predicate };
  }
  return undefined;
}

/** Returns undefined if `expected` is an error, because such a vector is always undecided. */
function toVector(id: string, input: PredicateCase, expected: ModelOutcome): Vector | undefined {
  const embedding = isAbort(expected) ? undefined : embedCaseInVector(input);
  if (!embedding) return undefined;
  const { vector, predicate } = embedding;
  const title = `The predicate ${formatPredicate(predicate)} is ${expected.type}`;
  const assertion = expected.type === "held" ? predicate : createNegation(predicate);
  return {
    ...vector,
    id: createVectorId("predicate", id),
    title: title.length <= MAX_LENGTHS.title ? title : `A predicate of kind ${predicate.kind} is ${expected.type}`,
    kind: "state",
    tags: [vector.method, "state", "predicate"],
    expected: {
      ...vector.expected,
      state_assertions: [
        { id: `predicate-is-${expected.type}`, resource: { kind: "total_supply" }, predicate: assertion },
      ],
    },
    rationale:
      "This vector tests the runner rather than the token: the call only sets the scene for the state assertion. " +
      `Its predicate must be ${expected.type}${expected.type === "held" ? "" : ", which is why it is negated"}. ` +
      "An evaluator was found that gives another outcome, and so would fail a conforming token here.",
  };
}

export function isExportableCase(input: PredicateCase): boolean {
  return !isAbort(evaluateModelCase(input)) && embedCaseInVector(input) !== undefined;
}

export function exportCase({
  id,
  input,
  expected,
}: ExportRequest<PredicateCase, ModelOutcome>): ExportedFile | undefined {
  const vector = toVector(id, input, expected);
  return vector && toVectorFile(vector);
}
