/**
 * SEP-41 has no function that creates a balance, so this module discovers a method by experiment: calling a `mint`
 * function, or writing the storage entry that `balance` reads.
 */

import { Unsupported } from "../../contracts/estamora/token-object.ts";
import { ArgumentBuilder } from "./arguments.ts";
import type { Contract } from "./contract.ts";
import type { SpecFunction } from "./contract-spec.ts";
import { HostError } from "./host/errors.ts";
import type { InvocationContext } from "./host/ledger-functions.ts";
import { STORAGE_TYPES, type StorageKey } from "./host/storage.ts";
import {
  compareValues,
  createMap,
  createValue,
  isIntegerType,
  mapLeaves,
  type Value,
  wrapInteger,
} from "./host/values.ts";

/** Credits `amount` to `holder`, whose balance is 0. Returns false if the token rejects that. */
export type BalanceSeeder = (holder: string, amount: bigint, context: InvocationContext) => boolean;

const PROBE_CONTEXT: InvocationContext = { ledger: { sequence: 1, timestamp: 0 } };
const PROBE_HOLDER = createValue("address", "#holder");
/**
 * The probe uses two holders with distinct amounts, to verify that a seeder neither scales amounts nor shares one
 * entry.
 */
const PROBE_BALANCES = [
  ["#first", 1009n],
  ["#second", 2003n],
] as const;
const PLAIN_AMOUNTS = (["i128", "u128", "i64", "u64"] as const).map((type) => createValue(type, 0n));

/** Returns the result of `experiment`, and rolls back its writes. Returns undefined if it is not supported. */
function runExperiment<Result>({ state: { storage } }: Contract, experiment: () => Result): Result | undefined {
  const savepoint = storage.createSavepoint();
  try {
    return experiment();
  } catch (thrown) {
    if (thrown instanceof Unsupported) return undefined;
    throw thrown;
  } finally {
    storage.rollBackWrites(savepoint);
  }
}

function readInteger(contract: Contract, method: string, ...args: Value[]): unknown {
  const result = contract.simulateInvocation(method, args, PROBE_CONTEXT);
  return result instanceof HostError ? undefined : result.content;
}

/** Returns true if `seedBalance` creates the probe balances, and `isStateConsistent` is true of that state. */
function verifySeeder(
  contract: Contract,
  seedBalance: BalanceSeeder,
  isStateConsistent = (): boolean => true,
): boolean {
  const isSeederVerified = (): boolean =>
    PROBE_BALANCES.every(([holder, amount]) => seedBalance(holder, amount, PROBE_CONTEXT)) &&
    PROBE_BALANCES.every(
      ([holder, amount]) => readInteger(contract, "balance", createValue("address", holder)) === amount,
    ) &&
    isStateConsistent();
  return runExperiment(contract, isSeederVerified) === true;
}

/** Tries each address parameter as the recipient, and each of `roles` as the caller in the other address parameters. */
function* listMintSeeders(
  contract: Contract,
  { name, inputs }: SpecFunction,
  roles: readonly string[],
): Iterable<BalanceSeeder> {
  const defaults = new ArgumentBuilder(contract.spec).buildFields(inputs);
  const amountIndex = inputs.findIndex(({ type_ }) => type_ === "i128" || type_ === "u128");
  if (amountIndex === -1) return;
  const amountType = inputs[amountIndex].type_ as "i128" | "u128";
  for (const [recipientIndex, { type }] of defaults.entries()) {
    if (type !== "address") continue;
    for (const role of [...roles, "#minter"]) {
      const template = defaults.map((value) => (value.type === "address" ? createValue("address", role) : value));
      yield (holder, amount, context) => {
        if (wrapInteger(amountType, amount) !== amount) return false;
        const args = template.with(recipientIndex, createValue("address", holder));
        args[amountIndex] = createValue(amountType, amount);
        return !(contract.invokeFunction(name, args, context) instanceof HostError);
      };
    }
  }
}

/** Returns the distinct storage keys that `method` reads. */
function traceReads(contract: Contract, method: string, ...args: Value[]): StorageKey[] {
  const invokeMethod = (): unknown =>
    runExperiment(contract, () => contract.invokeFunction(method, args, PROBE_CONTEXT));
  const keys = contract.state.storage.traceReads(invokeMethod).reads.map(({ storageKey }) => storageKey);
  const isSameKey = (left: StorageKey, right: StorageKey): boolean =>
    left.storageType === right.storageType && compareValues(left.key, right.key) === 0;
  return keys.filter((key, index) => keys.findIndex((other) => isSameKey(key, other)) === index);
}

function writeEntry({ state }: Contract, key: StorageKey, value: Value, { ledger }: InvocationContext): void {
  const isTemporary = key.storageType === STORAGE_TYPES.temporary;
  const liveUntil = isTemporary ? ledger.sequence + state.maxEntryTtl - 1 : Number.POSITIVE_INFINITY;
  state.storage.setEntry(key, { value, liveUntil });
}

/**
 * Creates a seeder that writes `template`, with `PROBE_HOLDER` replaced by the holder and each integer of the type of
 * `amountLeaf` by the amount. A map is merged into an existing map, because all balances may share one storage entry.
 */
function createStorageSeeder(
  contract: Contract,
  { storageType, key }: StorageKey,
  template: Value,
  amountLeaf: Value,
): BalanceSeeder {
  return (holder, amount, context) => {
    const { type } = amountLeaf;
    if (!isIntegerType(type) || wrapInteger(type, amount) !== amount) return false;
    const replaceHolder = (leaf: Value): Value =>
      leaf.content === PROBE_HOLDER.content ? createValue("address", holder) : leaf;
    const holderKey = { storageType, key: mapLeaves(key, replaceHolder) };
    const value = mapLeaves(template, (leaf) =>
      leaf === amountLeaf ? createValue(type, amount) : replaceHolder(leaf),
    );
    const existing = contract.state.storage.getEntry(holderKey, context.ledger.sequence)?.value;
    const isSharedMap = existing?.type === "map" && value.type === "map";
    const entries =
      isSharedMap &&
      existing.content.filter(([name]) => !value.content.some(([added]) => compareValues(name, added) === 0));
    writeEntry(contract, holderKey, entries ? createMap([...entries, ...value.content]) : value, context);
    return true;
  };
}

/**
 * Yields a seeder for each candidate layout of a balance: the value that a transfer of 0 writes, an integer, or a map
 * by holder.
 */
function* listStorageSeeders(contract: Contract): Iterable<BalanceSeeder> {
  for (const key of traceReads(contract, "balance", PROBE_HOLDER)) {
    const written = runExperiment(contract, () => {
      contract.invokeFunction("transfer", [PROBE_HOLDER, PROBE_HOLDER, PLAIN_AMOUNTS[0]], PROBE_CONTEXT);
      return contract.state.storage.getEntry(key, PROBE_CONTEXT.ledger.sequence)?.value;
    });
    const maps = PLAIN_AMOUNTS.map((amount) => createMap([[PROBE_HOLDER, amount]]));
    for (const template of [...(written ? [written] : []), ...PLAIN_AMOUNTS, ...maps]) {
      const leaves: Value[] = [];
      mapLeaves(template, (leaf) => leaves[leaves.push(leaf) - 1]);
      for (const leaf of leaves.filter(({ content }) => content === 0n))
        yield createStorageSeeder(contract, key, template, leaf);
    }
  }
}

/** Extends `seedBalance` so that it also adds the amount to the entry at `supplyKey`. */
function addSupplyUpdate(
  contract: Contract,
  seedBalance: BalanceSeeder,
  supplyKey: StorageKey,
  zero: Value,
): BalanceSeeder {
  return (holder, amount, context) => {
    const { type, content } = contract.state.storage.getEntry(supplyKey, context.ledger.sequence)?.value ?? zero;
    if (!isIntegerType(type)) return false;
    const supply = (content as bigint) + amount;
    if (wrapInteger(type, supply) !== supply) return false;
    writeEntry(contract, supplyKey, createValue(type, supply), context);
    return seedBalance(holder, amount, context);
  };
}

/**
 * Extends `seedBalance` to update the stored total supply, if any, because a correct `burn` may otherwise fail. The
 * supply entry is identified as the one that makes `burn` succeed and `total_supply` change.
 */
function includeTotalSupply(contract: Contract, seedBalance: BalanceSeeder): BalanceSeeder {
  const [[holder, amount]] = PROBE_BALANCES;
  const burnArgs = [createValue("address", holder), createValue("i128", amount)];
  const readSupply = (): unknown => runExperiment(contract, () => readInteger(contract, "total_supply"));
  const initialSupply = readSupply();
  const isStateConsistent = (): boolean =>
    !(contract.simulateInvocation("burn", burnArgs, PROBE_CONTEXT) instanceof HostError) &&
    (initialSupply === undefined || readSupply() !== initialSupply);
  const keys = runExperiment(contract, () => {
    seedBalance(holder, amount, PROBE_CONTEXT);
    return [...traceReads(contract, "total_supply"), ...traceReads(contract, "burn", ...burnArgs)];
  });
  const candidates = (keys ?? []).flatMap((key) =>
    PLAIN_AMOUNTS.map((zero) => addSupplyUpdate(contract, seedBalance, key, zero)),
  );
  return (
    [seedBalance, ...candidates].find((seeder) => verifySeeder(contract, seeder, isStateConsistent)) ?? seedBalance
  );
}

/** Returns a working seeder, or undefined if there is none. `roles` are the addresses that the deployment created. */
export function discoverBalanceSeeder(contract: Contract, roles: readonly string[]): BalanceSeeder | undefined {
  const isSeederVerified = (seeder: BalanceSeeder): boolean => verifySeeder(contract, seeder);
  const mintSeeder = [...contract.spec.functions.values()]
    .filter(({ name }) => name.includes("mint"))
    .sort((left, right) => left.name.length - right.name.length)
    .flatMap((mint) => [...listMintSeeders(contract, mint, roles)])
    .find(isSeederVerified);
  if (mintSeeder) return mintSeeder;
  const storageSeeder = Iterator.from(listStorageSeeders(contract)).find(isSeederVerified);
  return storageSeeder && includeTotalSupply(contract, storageSeeder);
}
