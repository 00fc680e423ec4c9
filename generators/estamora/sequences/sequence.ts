/** A sequence of SEP-41 calls, in the case format of the call-sequence engine, and its execution on the model. */
import { getExportedName } from "../../../src/contracts/estamora/profile.ts";
import {
  type Execution,
  executeStep,
  getFinalState,
  getParameters,
  METHODS,
  type Method,
  type Scenario,
  type ScenarioState,
} from "../vectors/scenario.ts";

/** `method` is the exported name. The second argument is the transaction that contains the call. */
export type TokenCall = {
  readonly method: string;
  readonly arguments: readonly [Scenario["args"], Pick<Scenario, "ledger" | "signers">];
};

export type TokenSequence = {
  readonly constructorArguments: readonly [ScenarioState];
  readonly calls: readonly TokenCall[];
};

export const METHODS_BY_NAME: ReadonlyMap<string, Method> = new Map(METHODS.map((id) => [getExportedName(id), id]));

/** Distinguishes a sequence from a vector or a scenario. */
export function isSequence(value: unknown): value is TokenSequence {
  return typeof value === "object" && value !== null && "calls" in value;
}

export function toTokenCall({ method, args, ledger, signers }: Scenario): TokenCall {
  const usedArgs = Object.fromEntries(
    getParameters(method).flatMap((name) => (args[name] === undefined ? [] : [[name, args[name]]])),
  );
  return { method: getExportedName(method), arguments: [usedArgs, { ledger, signers }] };
}

export function getInitialState({ ledger, balances, allowances }: Scenario): ScenarioState {
  return { ledger, balances, allowances };
}

/** Returns the execution of each call, or undefined if the ledger decreases or a result is unspecified. */
export function executeSequence({ constructorArguments, calls }: TokenSequence): Execution[] | undefined {
  let [state] = constructorArguments;
  const executions: Execution[] = [];
  for (const call of calls) {
    const [args, { ledger, signers }] = call.arguments;
    const method = METHODS_BY_NAME.get(call.method) as Method;
    const execution = ledger < state.ledger ? undefined : executeStep({ ...state, method, args, ledger, signers });
    if (!execution) return undefined;
    executions.push(execution);
    state = getFinalState(execution);
  }
  return executions;
}
