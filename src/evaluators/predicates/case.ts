/** Evaluates a case of the `predicates` suite, whose `before` and `after` worlds are JSON. */
import type { Allowance, CaseWorld, PredicateCase, PredicateOutcome } from "../../contracts/estamora/expressions.ts";
import type { Environment, PredicateResult, World } from "./environment.ts";
import { evaluatePredicate } from "./evaluate.ts";
import { fromTaggedValue, getAddress, type Value } from "./values.ts";

class JsonWorld implements World {
  private readonly state: CaseWorld;

  constructor(state: CaseWorld) {
    this.state = state;
  }

  read(method: string, args: readonly Value[]): Value | undefined {
    const names = args.map(getAddress).filter((name) => name !== undefined);
    if (names.length < args.length) return undefined;
    if (method === "balance") return names.length === 1 ? this.getBalance(names[0]) : undefined;
    if (method === "allowance") return names.length === 2 ? this.getAllowance(names[0], names[1]) : undefined;
    const { views = {} } = this.state;
    return names.length === 0 && Object.hasOwn(views, method) ? fromTaggedValue(views[method]) : undefined;
  }

  members(setName: string): readonly Value[] | undefined {
    if (setName === "balances") return Object.values(this.state.balances).map(BigInt);
    return setName === "allowances" ? this.state.allowances.map((entry) => this.getRemainingAmount(entry)) : undefined;
  }

  private getBalance(holder: string): bigint {
    const { balances } = this.state;
    return Object.hasOwn(balances, holder) ? BigInt(balances[holder]) : 0n;
  }

  private getAllowance(from: string, spender: string): bigint {
    const entry = this.state.allowances.find((item) => item.from === from && item.spender === spender);
    return entry === undefined ? 0n : this.getRemainingAmount(entry);
  }

  private getRemainingAmount({ amount, live_until_ledger = Number.POSITIVE_INFINITY }: Allowance): bigint {
    return live_until_ledger < this.state.ledger_sequence ? 0n : BigInt(amount);
  }
}

function createEnvironment({ before, after, inputs, member }: PredicateCase): Environment {
  return {
    before: new JsonWorld(before),
    after: new JsonWorld(after),
    inputs,
    ledgerSequence: before.ledger_sequence,
    allowances: before.allowances,
    member: member === undefined ? undefined : fromTaggedValue(member),
  };
}

/** Returns the outcome of `input` together with the compared values or the evaluation error. */
export function explainCase(input: PredicateCase): PredicateResult {
  return evaluatePredicate(input.predicate, createEnvironment(input));
}

export function evaluateCase(input: PredicateCase): PredicateOutcome {
  return explainCase(input).outcome;
}
