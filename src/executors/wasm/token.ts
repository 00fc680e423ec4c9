/** A compiled Soroban contract as a token of the `vectors` suite. */
import { readFileSync } from "node:fs";
import { I128_MAX, I128_MIN } from "../../contracts/estamora/expressions.ts";
import {
  getMaxExpiry,
  getMaxLedgerSequence,
  type SetupCall,
  type VectorSettings,
} from "../../contracts/estamora/settings.ts";
import type { TokenInterface } from "../../contracts/estamora/token.ts";
import {
  type EmittedEvent,
  NO_SIGNERS,
  type Signers,
  type Token,
  type TokenArgument,
  type TokenState,
  Unsupported,
} from "../../contracts/estamora/token-object.ts";
import type { Ledger } from "../../contracts/estamora/vector.ts";
import { describeSystemError, UsageError } from "../../core/errors.ts";
import { hasMatchingLeaf, mapStrings } from "../../core/json.ts";
import { ArgumentBuilder, toByteString } from "./arguments.ts";
import { type BalanceSeeder, discoverBalanceSeeder } from "./balance-seeding.ts";
import { Contract } from "./contract.ts";
import { formatSpecType, type SpecType } from "./contract-spec.ts";
import { buildCallArguments, deployContract } from "./deployment.ts";
import { HostError } from "./host/errors.ts";
import type { InvocationContext, LedgerInfo } from "./host/ledger-functions.ts";
import { isReadCurrent, type StorageRead } from "./host/storage.ts";
import { createValue, isIntegerType, type Value, wrapInteger } from "./host/values.ts";

const SEED_CALLS_KEY = "settings.vectors.seedCalls";
/** The index of `live_until_ledger` among the arguments of `approve`. */
const EXPIRY_INDEX = 3;

/** Converts `argument` to the declared `type`. If it cannot have that type, the contract rejects the result. */
function toHostValue(argument: TokenArgument, type: SpecType | undefined): Value {
  if (typeof argument === "boolean") return createValue("bool", argument);
  if (typeof argument === "string")
    return type === "string" || type === "symbol"
      ? createValue(type, toByteString(argument))
      : createValue("address", argument);
  return createValue(isIntegerType(type) && wrapInteger(type, argument) === argument ? type : "i128", argument);
}

/** Converts a host `value` to an Estamora value. A value whose type Estamora lacks becomes Absent. */
function fromHostValue(value: Value): unknown {
  switch (value.type) {
    case "address":
    case "symbol":
    case "bool":
      return value.content;
    case "string":
      return Buffer.from(value.content, "latin1").toString();
    case "vec":
      return value.content.map(fromHostValue);
    case "map":
      return new Map(value.content.map(([key, item]) => [fromHostValue(key), fromHostValue(item)]));
    case "void":
    case "bytes":
    case "error":
      return null;
    default:
      return value.content >= I128_MIN && value.content <= I128_MAX ? value.content : null;
  }
}

function unwrapResult(result: Value | HostError): unknown {
  if (result instanceof HostError) throw { message: result.message, errorCode: result.contractCode };
  return fromHostValue(result);
}

class WasmToken implements Token {
  readonly interface: TokenInterface;
  readonly sep41Version: string | undefined;
  private readonly contract: Contract;
  private readonly settings: VectorSettings;
  /** Set if the deployment needs a host function that is not implemented. */
  private readonly deploymentError: Unsupported | undefined;
  private readonly seedBalance: BalanceSeeder | undefined;
  private readonly deployedSavepoint: number;
  /** The accounts for which the configured seed calls were made. */
  private readonly preparedAccounts = new Set<string>();
  /** Caches the results of read-only calls, which on one ledger depend only on the storage entries that they read. */
  private readonly readCache = new Map<string, { result: Value | HostError; reads: StorageRead[] }>();
  private ledger: LedgerInfo = { sequence: 0, timestamp: 0 };
  private emittedEvents: readonly EmittedEvent[] = [];

  constructor(bytes: Uint8Array, settings: VectorSettings) {
    const contract = new Contract(bytes, settings.maxEntryTtl);
    this.contract = contract;
    this.settings = settings;
    this.interface = Object.fromEntries(
      contract.spec.functions
        .values()
        .map(({ name, inputs, outputs }) => [
          name,
          { args: inputs.map(({ type_ }) => formatSpecType(type_)), returns: formatSpecType(outputs[0]) },
        ]),
    );
    // A contract does not declare its SEP-41 version, so it is inferred from the recipient's type, which is the only
    // difference.
    this.sep41Version = this.interface.transfer?.args[1] === "address" ? "0.3" : undefined;
    const mintCalls = this.getSeedCalls(true);
    for (const call of settings.seedCalls) this.buildSeedArguments(call, "account", 0n);
    try {
      const roles = deployContract(contract, settings.deployCalls);
      this.seedBalance =
        mintCalls.length > 0
          ? (holder, amount, context) => this.invokeSeedCalls(mintCalls, holder, amount, context)
          : discoverBalanceSeeder(contract, roles);
    } catch (thrown) {
      if (!(thrown instanceof Unsupported)) throw thrown;
      this.deploymentError = thrown;
    }
    this.deployedSavepoint = contract.state.storage.createSavepoint();
  }

  /**
   * Sets the initial state. An expired allowance is approved on an earlier ledger, so that its entry expires as on a
   * network.
   */
  seed({ ledger, balances, allowances }: TokenState): void {
    if (this.deploymentError) throw this.deploymentError;
    this.contract.state.storage.resetToSavepoint(this.deployedSavepoint);
    this.preparedAccounts.clear();
    this.setLedger(ledger);
    const { sequence, timestamp } = this.ledger;
    const lastByPair = new Map(allowances.map((entry) => [`${entry.from} ${entry.spender}`, entry]));
    const byExpiry = [...lastByPair.values()].sort((left, right) => left.liveUntilLedger - right.liveUntilLedger);
    for (const entry of byExpiry) {
      if (entry.liveUntilLedger < sequence)
        this.seedAllowance(entry, { sequence: Math.max(0, entry.liveUntilLedger - 1), timestamp });
    }
    for (const [holder, amount] of balances) {
      if (amount === 0n) continue;
      if (!this.seedBalance) throw new Unsupported(`no way to create a balance was found; specify ${SEED_CALLS_KEY}`);
      this.prepareAccounts([holder], this.ledger);
      if (!this.seedBalance(holder, amount, { ledger: this.ledger }))
        throw new Unsupported("the token rejected an initial balance");
    }
    for (const entry of byExpiry) if (entry.liveUntilLedger >= sequence) this.seedAllowance(entry, this.ledger);
  }

  setLedger({ sequence, timestamp }: Ledger): void {
    if (sequence > getMaxLedgerSequence(this.settings.maxEntryTtl))
      throw new Unsupported("the Soroban host does not allow the ledger sequence");
    this.readCache.clear();
    this.ledger = { sequence, timestamp: Math.floor(Date.parse(timestamp) / 1000) };
  }

  call(method: string, args: readonly TokenArgument[], signers: Signers): unknown {
    const { contract, ledger } = this;
    const result = contract.invokeFunction(method, this.toHostValues(method, args), { ledger, signers });
    this.emittedEvents = contract.state.events.map(({ topics, data }) => ({
      topics: topics.map(fromHostValue),
      data: fromHostValue(data),
    }));
    const exceedsMaxTtl =
      method === "approve" && Number(args[EXPIRY_INDEX]) > getMaxExpiry(ledger.sequence, this.settings.maxEntryTtl);
    if (exceedsMaxTtl && result instanceof HostError)
      throw new Unsupported("the Soroban host does not allow the expiry");
    return unwrapResult(result);
  }

  read(method: string, args: readonly TokenArgument[]): unknown {
    const { contract, ledger, readCache } = this;
    let cacheKey = method;
    for (const argument of args) cacheKey += ` ${String(argument).length}:${argument}`;
    let cached = readCache.get(cacheKey);
    if (!cached?.reads.every(isReadCurrent)) {
      const values = this.toHostValues(method, args);
      cached = contract.state.storage.traceReads(() =>
        contract.simulateInvocation(method, values, { ledger, signers: NO_SIGNERS }),
      );
      readCache.set(cacheKey, cached);
    }
    return unwrapResult(cached.result);
  }

  events(): readonly EmittedEvent[] {
    return this.emittedEvents;
  }

  private toHostValues(method: string, args: readonly TokenArgument[]): Value[] {
    const inputs = this.contract.spec.functions.get(method)?.inputs;
    const values = args.map((argument, index) => toHostValue(argument, inputs?.[index]?.type_));
    if (this.settings.seedCalls.length > 0)
      this.prepareAccounts(
        values.flatMap(({ type, content }) => (type === "address" ? [content] : [])),
        this.ledger,
      );
    return values;
  }

  private seedAllowance(
    { from, spender, amount, liveUntilLedger }: TokenState["allowances"][number],
    ledger: LedgerInfo,
  ): void {
    const expiry = Math.min(liveUntilLedger, getMaxExpiry(ledger.sequence, this.settings.maxEntryTtl));
    const args = this.toHostValues("approve", [from, spender, amount, BigInt(expiry)]);
    if (this.contract.invokeFunction("approve", args, { ledger }) instanceof HostError)
      throw new Unsupported("approve rejected an initial allowance");
  }

  /**
   * Returns the seed calls with `$amount`, which create a balance, if `hasAmount` is true. Otherwise returns those that
   * prepare an account, as for an allow list.
   */
  private getSeedCalls(hasAmount: boolean): SetupCall[] {
    return this.settings.seedCalls.filter(
      ({ args = {} }) => hasMatchingLeaf(args, (leaf) => leaf === "$amount") === hasAmount,
    );
  }

  private prepareAccounts(accounts: readonly string[], ledger: LedgerInfo): void {
    for (const account of accounts) {
      if (this.settings.seedCalls.length === 0 || this.preparedAccounts.has(account)) continue;
      this.preparedAccounts.add(account);
      if (!this.invokeSeedCalls(this.getSeedCalls(false), account, 0n, { ledger }))
        throw new Unsupported(`a call of ${SEED_CALLS_KEY} failed`);
    }
  }

  private buildSeedArguments({ method, args = {} }: SetupCall, account: string, amount: bigint): Value[] {
    const variables = new Map([
      ["$account", account],
      ["$amount", String(amount)],
    ]);
    const call = { method, args: mapStrings(args, (string) => variables.get(string) ?? string) as typeof args };
    return buildCallArguments(this.contract, new ArgumentBuilder(this.contract.spec), call, SEED_CALLS_KEY);
  }

  private invokeSeedCalls(
    calls: readonly SetupCall[],
    account: string,
    amount: bigint,
    context: InvocationContext,
  ): boolean {
    return calls.every(
      (call) =>
        !(
          this.contract.invokeFunction(call.method, this.buildSeedArguments(call, account, amount), context) instanceof
          HostError
        ),
    );
  }
}

/** Throws a `UsageError` that names `file` if it is not a Soroban contract, or cannot be initialized. */
export function loadWasmToken(file: string, settings: VectorSettings): Token {
  try {
    return new WasmToken(readFileSync(file), settings);
  } catch (error) {
    throw new UsageError(
      `${file} does not load: ${error instanceof UsageError ? error.message : describeSystemError(error)}`,
    );
  }
}
