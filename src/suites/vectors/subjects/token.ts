/** Executes scenarios on a token that is implemented as a JavaScript object. */
import type { TaggedValue } from "../../../contracts/estamora/expressions.ts";
import type {
  Invocation,
  InvocationResult,
  RejectedInvocation,
  Scenario,
  SequenceScenario,
  SequenceTranscript,
  Transcript,
  UnsupportedScenario,
} from "../../../contracts/estamora/token.ts";
import {
  type Awaitable,
  type EmittedEvent,
  Refusal,
  type Token,
  type TokenArgument,
  type TokenState,
  Unsupported,
} from "../../../contracts/estamora/token-object.ts";
import { getErrorMessage, UsageError } from "../../../core/errors.ts";

/** A scenario's arguments are never Absent, records or sequences. */
function toArgument(tagged: TaggedValue): TokenArgument {
  const { integer, address, text, bool } = tagged as {
    integer?: string;
    address?: string;
    text?: string;
    bool: boolean;
  };
  return integer === undefined ? (address ?? text ?? bool) : BigInt(integer);
}

/** A non-integer number becomes an invalid `integer` value, which the runner reports as malformed. */
function toTaggedValue(value: unknown): TaggedValue {
  if (value === undefined || value === null) return null;
  if (typeof value === "bigint" || typeof value === "number") return { integer: String(value) };
  if (typeof value === "string") return { text: value };
  if (typeof value === "boolean") return { bool: value };
  if (Array.isArray(value)) return { sequence: value.map(toTaggedValue) };
  const fields = value instanceof Map ? [...value] : Object.entries(value);
  return { record: Object.fromEntries(fields.map(([name, field]) => [name, toTaggedValue(field)])) };
}

function toRejectedInvocation(thrown: unknown): RejectedInvocation {
  const { reason, errorCode, message } = Object(thrown);
  return {
    kind: "refused",
    ...(reason !== undefined && { reason }),
    ...(errorCode !== undefined && { error_code: String(errorCode) }),
    ...((message !== undefined || typeof thrown === "string") && { message: getErrorMessage(thrown) }),
  };
}

/** Yields the return value of a token method, and is resumed with it: immediately, or when the promise settles. */
type Coroutine<Result> = Generator<unknown, Result, unknown>;

/** Runs `coroutine` synchronously until it yields a promise, so that a synchronous token has no promise overhead. */
function runCoroutine<Result>(coroutine: Coroutine<Result>, initialResult = coroutine.next()): Awaitable<Result> {
  let result = initialResult;
  while (!result.done) {
    if (result.value instanceof Promise) {
      return result.value.then(
        (value) => runCoroutine(coroutine, coroutine.next(value)),
        (thrown) => runCoroutine(coroutine, coroutine.throw(thrown)),
      );
    }
    result = coroutine.next(result.value);
  }
  return result.value;
}

function* captureResult(invokeMethod: () => unknown): Coroutine<InvocationResult> {
  let result: unknown;
  try {
    result = yield invokeMethod();
  } catch (thrown) {
    if (thrown instanceof Unsupported) throw thrown;
    return toRejectedInvocation(thrown);
  }
  return { kind: "returned", value: toTaggedValue(result) };
}

function* executeReads(token: Token, reads: readonly Invocation[]): Coroutine<InvocationResult[]> {
  const results: InvocationResult[] = [];
  for (const { method, args } of reads)
    results.push(yield* captureResult(() => token.read(method, args.map(toArgument))));
  return results;
}

function toTokenState({ ledger, seed }: Scenario | SequenceScenario): TokenState {
  return {
    ledger: { ...ledger },
    balances: new Map(Object.entries(seed.balances).map(([holder, amount]) => [holder, BigInt(amount)])),
    allowances: seed.allowances.map(({ from, spender, amount, live_until_ledger }) => ({
      from,
      spender,
      amount: BigInt(amount),
      liveUntilLedger: live_until_ledger,
    })),
  };
}

function* recordTranscript(token: Token, scenario: Omit<Scenario, "seed">): Coroutine<Transcript> {
  const { method, args, signers } = scenario.call;
  const asked: string[] = [];
  const require = (address: string): void => {
    asked.push(address);
    if (!signers.includes(address)) throw new Refusal("unauthorized");
  };
  const before = yield* executeReads(token, scenario.reads);
  const call = yield* captureResult(() => token.call(method, args.map(toArgument), { require }));
  const emitted = (yield token.events()) as readonly EmittedEvent[];
  const events = emitted.map(({ topics, data }) => ({ topics: topics.map(toTaggedValue), data: toTaggedValue(data) }));
  const after = yield* executeReads(token, scenario.reads);
  const transcript = { interface: token.interface, before, call, asked, events, after };
  return token.sep41Version === undefined ? transcript : { ...transcript, sep41_version: token.sep41Version };
}

type TokenOutput = Transcript | SequenceTranscript | UnsupportedScenario;

function* recordOutput(token: Token, scenario: Scenario | SequenceScenario): Coroutine<TokenOutput> {
  try {
    yield token.seed(toTokenState(scenario));
    if (!("steps" in scenario)) return yield* recordTranscript(token, scenario);
    const steps: Transcript[] = [];
    let { sequence } = scenario.ledger;
    for (const step of scenario.steps) {
      if (step.ledger.sequence !== sequence) {
        if (!token.setLedger) throw new Unsupported("the token has no method setLedger");
        yield token.setLedger({ ...step.ledger });
        sequence = step.ledger.sequence;
      }
      steps.push(yield* recordTranscript(token, step));
    }
    return { steps };
  } catch (thrown) {
    if (thrown instanceof Unsupported) return { unsupported: thrown.reason };
    throw thrown;
  }
}

/** Returns a promise only if a method of `token` does. */
export function playScenario(token: Token, scenario: Scenario): Awaitable<Transcript>;
export function playScenario(token: Token, scenario: Scenario | SequenceScenario): Awaitable<TokenOutput>;
export function playScenario(token: Token, scenario: Scenario | SequenceScenario): Awaitable<TokenOutput> {
  return runCoroutine(recordOutput(token, scenario));
}

const tokensByRunner = new WeakMap<object, Token>();

/** Returns the token object from which `adoptToken` created `runScenario`, if it did. */
export function findAdoptedToken(runScenario: object): Token | undefined {
  return tokensByRunner.get(runScenario);
}

const OPERATIONS = ["seed", "call", "read", "events"] as const;

/** `exported` may be a token, a token class, or a function from a scenario to a transcript. */
export function adoptToken(exported: unknown): (scenario: Scenario) => unknown {
  const isFunction = typeof exported === "function";
  if (isFunction && exported.prototype?.seed === undefined) return exported as (scenario: Scenario) => unknown;
  const token: Token = isFunction ? Reflect.construct(exported, []) : Object(exported);
  const missingOperation = OPERATIONS.find((operation) => typeof token[operation] !== "function");
  if (missingOperation === undefined && token.interface !== undefined) {
    const runScenario = (scenario: Scenario): unknown => playScenario(token, scenario);
    tokensByRunner.set(runScenario, token);
    return runScenario;
  }
  throw new UsageError(
    `the token has no ${missingOperation ?? "interface"}. Export an object or a class with interface, ${OPERATIONS.join(", ")}; ` +
      "or a function from a scenario to a transcript.",
  );
}
