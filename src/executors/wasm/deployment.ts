/** Initializes a contract: by the calls of `settings.vectors.deployCalls`, or by its constructor or initializer. */
import type { SetupCall } from "../../contracts/estamora/settings.ts";
import { UsageError } from "../../core/errors.ts";
import { ArgumentBuilder } from "./arguments.ts";
import type { Contract } from "./contract.ts";
import { HostError } from "./host/errors.ts";
import type { InvocationContext } from "./host/ledger-functions.ts";
import { createValue, type Value, VOID } from "./host/values.ts";

const CONSTRUCTOR_NAME = "__constructor";
const INITIALIZER_NAME = /^init(?:iali[sz]e)?(?:_|$)/;
/**
 * The values to try, in order, for an initializer's integer parameters. 0 is first, because it suits a fee or an
 * initial supply.
 */
const DEFAULT_INTEGERS = [0n, 1n, 1000n];

/** The results of the other tokens that an initializer queries, such as the two assets of a liquidity pool. */
const STUB_TOKEN_RESULTS = new Map<string, Value>([
  ["name", createValue("string", "STUB")],
  ["symbol", createValue("string", "STUB")],
  ["decimals", createValue("u32", 7n)],
  ["balance", createValue("i128", 0n)],
  ["transfer", VOID],
]);

/** The context of the deployment: every address authorizes it, and its ledger precedes every ledger of a vector. */
const DEPLOYMENT_CONTEXT: InvocationContext = {
  ledger: { sequence: 0, timestamp: 0 },
  callContract: (method) => STUB_TOKEN_RESULTS.get(method),
};

function formatHostError({ message, contractCode }: HostError): string {
  return contractCode === undefined ? message : `${message} ${contractCode}`;
}

/** Returns the arguments of `call`. Throws a `UsageError`, prefixed with `keyPath`, if `call` does not fit the spec. */
export function buildCallArguments(
  contract: Contract,
  builder: ArgumentBuilder,
  call: SetupCall,
  keyPath: string,
): Value[] {
  const declared = contract.spec.functions.get(call.method);
  if (!declared) throw new UsageError(`${keyPath}: the contract has no function ${call.method}.`);
  try {
    return builder.buildFields(declared.inputs, call.args);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${keyPath}: ${call.method}: ${error.message}.`) : error;
  }
}

/** Invokes `calls` in order until one fails. Returns the description of that failure, if any. */
function invokeCalls(contract: Contract, builder: ArgumentBuilder, calls: readonly SetupCall[]): string | undefined {
  for (const call of calls) {
    const args = buildCallArguments(contract, builder, call, "settings.vectors.deployCalls");
    const result = contract.invokeFunction(call.method, args, DEPLOYMENT_CONTEXT);
    if (result instanceof HostError) return `${call.method} failed (${formatHostError(result)})`;
  }
  return undefined;
}

/**
 * Returns the call of the contract's initializer, preferring the shortest name: `initialize` over `initialize_pool`.
 */
function findInitializer({ spec }: Contract): SetupCall[] {
  if (spec.functions.has(CONSTRUCTOR_NAME)) return [{ method: CONSTRUCTOR_NAME }];
  const names = [...spec.functions.keys()].filter((name) => INITIALIZER_NAME.test(name));
  return names
    .sort((left, right) => left.length - right.length)
    .slice(0, 1)
    .map((method) => ({ method }));
}

/**
 * Initializes `contract`, and returns the addresses that were created as arguments, which may have roles. Throws a
 * `UsageError` if initialization fails, because findings on an uninitialized contract would be unreliable.
 */
export function deployContract(contract: Contract, configuredCalls?: readonly SetupCall[]): string[] {
  const { storage } = contract.state;
  const savepoint = storage.createSavepoint();
  let failure: string | undefined;
  for (const defaultInteger of DEFAULT_INTEGERS) {
    const builder = new ArgumentBuilder(contract.spec, defaultInteger);
    failure = invokeCalls(contract, builder, configuredCalls ?? findInitializer(contract));
    if (failure === undefined) return builder.placeholders;
    storage.rollBackWrites(savepoint);
  }
  throw new UsageError(`${failure}. Specify the calls that initialize it in settings.vectors.deployCalls.`);
}
