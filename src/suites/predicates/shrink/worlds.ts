/** Edits that keep a case valid only if they are applied to both worlds. */
import type { Allowance, CaseWorld, PredicateCase } from "../../../contracts/estamora/expressions.ts";
import { omitKeys } from "../../../core/collections.ts";
import { shiftExpiries } from "../../estamora/ledger.ts";
import { EMPTY_WORLD } from "./constants.ts";

type WorldEdit = (world: CaseWorld) => CaseWorld;

/** Returns `world` with the same actors and pairs, and every amount set to 0. */
export function resetAmounts(world: CaseWorld): CaseWorld {
  const balances = Object.fromEntries(Object.keys(world.balances).map((name) => [name, "0"]));
  return { ...world, balances, allowances: world.allowances.map((entry) => ({ ...entry, amount: "0" })) };
}

export function removeNegativeSigns(world: CaseWorld): CaseWorld {
  const removeSign = (amount: string): string => amount.replace("-", "");
  const balances = Object.fromEntries(
    Object.entries(world.balances).map(([name, amount]) => [name, removeSign(amount)]),
  );
  const allowances = world.allowances.map((entry) => ({ ...entry, amount: removeSign(entry.amount) }));
  return { ...world, balances, allowances };
}

function* generateWorldEdits({ before, after }: PredicateCase): Iterable<WorldEdit> {
  yield () => EMPTY_WORLD;
  yield () => after;
  yield () => before;
  yield (world) => ({ ...world, allowances: [] });
  yield (world) => ({ ...world, balances: {} });
  yield ({ views, ...world }) => world;
  yield (world) => ({
    ...world,
    ledger_sequence: 1,
    allowances: shiftExpiries(1, world.ledger_sequence, world.allowances),
  });
  for (const { from, spender } of after.allowances) {
    const createAllowanceEdit =
      (transformEntry: (entry: Allowance) => Allowance[]): WorldEdit =>
      (world) => ({
        ...world,
        allowances: world.allowances.flatMap((entry) =>
          entry.from === from && entry.spender === spender ? transformEntry(entry) : [entry],
        ),
      });
    yield createAllowanceEdit(() => []);
    yield createAllowanceEdit((entry) => [{ ...entry, from: "alice", spender: "bob" }]);
    yield createAllowanceEdit(({ live_until_ledger, ...entry }) => [entry]);
    yield createAllowanceEdit((entry) => [{ ...entry, amount: "1" }]);
  }
  for (const name of Object.keys({ ...before.balances, ...after.balances })) {
    yield (world) => ({ ...world, balances: omitKeys(world.balances, name) });
    yield (world) => ({ ...world, balances: { ...world.balances, [name]: "1" } });
  }
  for (const name of Object.keys({ ...before.views, ...after.views })) {
    yield (world) => (world.views ? { ...world, views: omitKeys(world.views, name) } : world);
  }
}

export function* simplifyWorlds(input: PredicateCase): Iterable<PredicateCase> {
  for (const applyEdit of generateWorldEdits(input))
    yield { ...input, before: applyEdit(input.before), after: applyEdit(input.after) };
}
