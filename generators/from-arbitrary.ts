/** Adapts a user's fast-check arbitrary to a source of cases. */
import type * as fc from "fast-check";
import { getErrorMessage, UsageError } from "../src/core/errors.ts";
import { countNodes, isArray, isObject, type Json } from "../src/core/json.ts";
import { decodeValue, encodeValue, UnsupportedValueError } from "../src/core/value-codec.ts";
import { RANK_PER_NODE } from "../src/shrink/order.ts";
import { deferPassUntilAfterDeletion } from "../src/shrink/search.ts";
import type { CaseSource } from "./case-source.ts";
import { type ChoiceSequence, createRandom, recordChoices, replayChoices } from "./choice-sequence.ts";

/** Upper bound on the choices that one array item consumes, for all but the largest items. */
const ITEM_CHOICES_MAX = 24;
/** A larger choice is treated as a value, not as an array length. */
const LENGTH_MAX = 1000;
/** The maximum number of choices that one alternative consumes beyond those of the next alternative. */
const EXTRA_CHOICES_MAX = 2;

/** The PRNG state and bias factor from which a case was generated. */
type Seed = { readonly state: readonly number[]; readonly biasFactor: number };
/** The encoding in which a case is shrunk if the arbitrary does not recognize its value. */
type Recording = readonly [biasFactor: number, ...choices: ChoiceSequence];

export function isArbitrary(value: unknown): value is fc.Arbitrary<unknown> {
  return ["generate", "shrink", "canShrinkWithoutContext"].every((name) => typeof Object(value)[name] === "function");
}

/**
 * Returns n such that one in n values is biased towards a boundary. As in fast-check's runner, n increases with
 * `index`.
 */
function getBiasFactor(index: number): number {
  return 2 + Math.floor(Math.log10(index + 1));
}

function isRecording(value: Json | undefined): value is Recording {
  return (
    isArray(value) &&
    typeof value[0] === "number" &&
    value[0] >= 2 &&
    value.every((choice) => typeof choice === "bigint" || Number.isInteger(choice))
  );
}

/**
 * Treats each small choice as an array length or an alternative's index: changes it by 1, and deletes the following
 * choices, which the first item or the old alternative consumed.
 */
function* dropCountedChoices(recording: Recording): Generator<Json> {
  for (const [index, choice] of recording.entries()) {
    if (index === 0 || typeof choice !== "number" || choice < 0 || choice > LENGTH_MAX) continue;
    const remainingCount = recording.length - index - 1;
    for (let size = 1; choice > 0 && size <= Math.min(ITEM_CHOICES_MAX, remainingCount); size++)
      yield recording.toSpliced(index, size + 1, choice - 1);
    for (let size = 1; choice <= 1 && size <= Math.min(EXTRA_CHOICES_MAX, remainingCount); size++)
      yield recording.toSpliced(index, size + 1, choice + 1);
  }
}

/** `label` names the arbitrary in error messages. */
export function fromArbitrary(arbitrary: fc.Arbitrary<unknown>, label: string): CaseSource {
  function generateCase({ state, biasFactor }: Seed): Json {
    try {
      return encodeValue(arbitrary.generate(createRandom(state), biasFactor).value);
    } catch (error) {
      if (!(error instanceof UnsupportedValueError)) throw new UsageError(`${label} threw: ${getErrorMessage(error)}`);
      throw new UsageError(
        `${label} generated ${error.message}, which a fixture cannot store. Generate its data, and construct it in the subject.`,
      );
    }
  }

  let lastReplay: { readonly source: Json; readonly input: Json; readonly recording: Recording } | undefined;
  /** The last result is cached, because a candidate is decoded, ranked and decoded again. */
  function replayRecording(source: Json): typeof lastReplay {
    if (lastReplay?.source === source) return lastReplay;
    if (!isRecording(source)) return undefined;
    const [biasFactor, ...choices] = source;
    try {
      const { value, usedChoices } = replayChoices(arbitrary, choices, biasFactor);
      lastReplay = { source, input: encodeValue(value), recording: [biasFactor, ...usedChoices] };
      return lastReplay;
    } catch {
      // The sequence is exhausted, or the user's mapper threw on the generated value.
      return undefined;
    }
  }

  /** An arbitrary cannot recognize the results of `chain`, nor those of `map` without an unmapper. */
  function canGenerate(input: Json): boolean {
    try {
      return arbitrary.canShrinkWithoutContext(decodeValue(input));
    } catch {
      // A user's filter may throw on a value outside its domain.
      return false;
    }
  }

  return {
    generator: {
      createBatch({ random, firstIndex, mode = "valid" }) {
        if (mode !== "valid") {
          throw new UsageError(
            `A fast-check arbitrary has no mode "${mode}". Provide a schema to generate ${mode} cases.`,
          );
        }
        let index = firstIndex;
        const generateWord = (): number => random.nextUint32() | 0;
        return () => {
          const origin = {
            state: [generateWord(), generateWord(), generateWord(), generateWord()],
            biasFactor: getBiasFactor(index++),
          };
          return { case: generateCase(origin), valid: true, origin };
        };
      },
    },
    validateCase: () => undefined,
    canGenerate,
    toValue: decodeValue,
    shrinking: {
      passes: [deferPassUntilAfterDeletion((source) => dropCountedChoices(replayRecording(source)?.recording ?? [0]))],
      rank(source) {
        const replay = replayRecording(source);
        return replay ? countNodes(replay.input) * RANK_PER_NODE + replay.recording.length : Infinity;
      },
      codec: {
        encode(input, origin) {
          if (origin === undefined || canGenerate(input)) return undefined;
          if (!isObject(origin)) return isRecording(origin) ? origin : undefined;
          const { state, biasFactor } = origin as Seed;
          return [biasFactor, ...recordChoices(arbitrary, createRandom(state), biasFactor)];
        },
        decode: (source) => replayRecording(source)?.input,
      },
    },
  };
}
