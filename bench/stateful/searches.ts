/** Searches for one stateful bug with Quarrel, with fast-check's commands, and with Hegel's state machines. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as hegel from "@hegeldev/hegel";
import * as generators from "@hegeldev/hegel/generators";
import * as fc from "fast-check";
import type { CallSequence } from "../../generators/calls/references.ts";
import { cloneJson, type Json } from "../../src/core/json.ts";
import { Random } from "../../src/core/random.ts";
import type { AnySuite } from "../../src/core/suite.ts";
import { getBatchRange } from "../../src/engine/batch-ranges.ts";
import { fuzz } from "../../src/fuzz.ts";
import { createCustomSuite } from "../../src/suites/custom/suite.ts";
import { getCpuMs } from "../measure.ts";
import { createDefinition, type Instance, KEY_POOL, type Parameter, type Problem } from "./problem.ts";

/** The maximum sequence length for the peers. fast-check's default of 10 calls is too short for several of the bugs. */
const CALLS_MAX = 100;
const TIMEOUT_MS = 2000;

export interface SearchResult {
  /** CPU time to the first failing sequence, or Infinity after `TIMEOUT_MS`. */
  readonly detectionMs: number;
  /** If the sequence is shrunk: CPU time to the report, and the number of its calls. */
  readonly reportMs?: number;
  readonly callCount?: number;
}

export type Search = (problem: Problem, seed: number, shouldShrink: boolean) => Promise<SearchResult>;

const suites = new Map<Problem, AnySuite>();

/**
 * Detection generates and evaluates batches as a worker does, without feedback, and with schemas that are already
 * compiled. Shrinking is a whole run of `fuzz`.
 */
export const runQuarrelSearch: Search = async (problem, seed, shouldShrink) => {
  const definition = createDefinition(problem);
  const { generator, oracle, adaptExport } = suites.getOrInsertComputed(problem, () =>
    createCustomSuite(definition, { directory: ".", knownSubjects: [] }, (entries) => entries),
  );
  const startMs = getCpuMs();
  if (shouldShrink) {
    using directory = mkdtempDisposableSync(join(tmpdir(), "quarrel-bench-"));
    const controller = new AbortController();
    let result: SearchResult = { detectionMs: Infinity };
    await fuzz(definition, {
      seed,
      runs: 20_000,
      fixtures: directory.path,
      signal: controller.signal,
      onFinding(finding) {
        const reportMs = getCpuMs() - startMs;
        const callCount = (finding.case as CallSequence).calls.length;
        if (!controller.signal.aborted) result = { detectionMs: reportMs, reportMs, callCount };
        controller.abort();
      },
    });
    return result;
  }
  const [runSubject, runModel] = [true, false].map((hasBug) => {
    const runSequence = adaptExport?.(problem.createFactory(hasBug)) as (input: Json) => unknown;
    return (input: Json) => ({ status: "returned" as const, output: runSequence(cloneJson(input)) });
  });
  const isFailingSequence = (input: Json): boolean =>
    oracle.evaluateExecution(input, runSubject(input), oracle.computeExpected(input, runModel(input))).kind === "fail";
  for (let index = 0; getCpuMs() - startMs < TIMEOUT_MS; index++) {
    const { firstCase, size } = getBatchRange(index);
    const nextCase = generator.createBatch({ random: new Random(seed, index), firstIndex: firstCase });
    if (Array.from({ length: size }, () => nextCase().case).some(isFailingSequence))
      return { detectionMs: getCpuMs() - startMs };
  }
  return { detectionMs: Infinity };
};

/**
 * Runs a peer's calls on both implementations. Records the time of the first mismatch and the length of the last
 * failing sequence.
 */
class PeerRun {
  private readonly startMs = getCpuMs();
  private readonly problem: Problem;
  private instances: Instance[] = [];
  private callCount = 0;
  private sequenceCount = 0;
  private detectionMs = Infinity;
  private failingCallCount = 0;

  constructor(problem: Problem) {
    this.problem = problem;
  }

  /** Throws once the search has timed out. */
  startSequence(args: readonly unknown[]): void {
    if (this.detectionMs === Infinity && ++this.sequenceCount % 16 === 0 && getCpuMs() - this.startMs > TIMEOUT_MS)
      this.hasTimedOut = true;
    if (this.hasTimedOut) throw new Error("timeout");
    this.instances = [true, false].map((hasBug) => this.problem.createFactory(hasBug)(...(args as never[])));
    this.callCount = 0;
  }

  private hasTimedOut = false;

  callMethod(method: string, args: readonly unknown[]): unknown {
    const actual = this.instances[0][method](...(args as never[]));
    const expected = this.instances[1][method](...(args as never[]));
    this.callCount++;
    if (actual === expected) return expected;
    if (this.detectionMs === Infinity) this.detectionMs = getCpuMs() - this.startMs;
    this.failingCallCount = this.callCount;
    throw new Error("mismatch");
  }

  /** `error` is what the peer threw. */
  getResult(error: unknown): SearchResult {
    if (this.hasTimedOut) return { detectionMs: Infinity };
    if (this.detectionMs === Infinity) throw error;
    return { detectionMs: this.detectionMs, reportMs: getCpuMs() - this.startMs, callCount: this.failingCallCount };
  }
}

function toFastCheck({ type, min, max }: Parameter): fc.Arbitrary<unknown> {
  const unit = fc.constantFrom(..."abcdefghijklmnopqrstuvwxyz");
  return type === "integer" ? fc.integer({ min, max }) : fc.string({ unit, minLength: min, maxLength: max });
}

type Pools = Map<string, unknown[]>;

export const runFastCheckSearch: Search = async (problem, seed, shouldShrink) => {
  const run = new PeerRun(problem);
  const commands = Object.entries(problem.methods).map(([method, parameters]) => {
    const poolIndex = fc.option(fc.nat(), { freq: 2 });
    const draws = parameters.map((parameter) =>
      fc.tuple(toFastCheck(parameter), parameter.pool ? poolIndex : fc.constant(null)),
    );
    return fc.tuple(...draws).map(
      (values): fc.Command<Pools, object> => ({
        check: () => true,
        run(pools) {
          const args = values.map(([value, index], position) => {
            const { pool } = parameters[position];
            const items = pools.getOrInsert(pool ?? "", []);
            if (index !== null && items.length > 0) return items[index % items.length];
            if (pool === KEY_POOL) items.push(value);
            return value;
          });
          pools.getOrInsert(method, []).push(run.callMethod(method, args));
        },
      }),
    );
  });
  const property = fc.property(
    fc.tuple(...problem.parameters.map(toFastCheck)),
    fc.commands(commands, { maxCommands: CALLS_MAX, size: "max" }),
    (args, sequence) => {
      run.startSequence(args);
      fc.modelRun(() => ({ model: new Map(), real: {} }), sequence);
    },
  );
  return run.getResult(
    await fc.assert(property, { seed, numRuns: Infinity, endOnFailure: !shouldShrink }).catch((error) => error),
  );
};

function toHegel({ type, min, max }: Parameter) {
  return type === "integer"
    ? generators.integers({ minValue: min, maxValue: max })
    : generators.text({ alphabet: "abcdefghijklmnopqrstuvwxyz", minSize: min, maxSize: max });
}

export const runHegelSearch: Search = async (problem, seed, shouldShrink) => {
  type HegelPools = Map<string, hegel.stateful.Pool<unknown>>;
  const run = new PeerRun(problem);
  const allParameters = [...problem.parameters, ...Object.values(problem.methods).flat()];
  const generatorsByParameter = new Map(allParameters.map((parameter) => [parameter, toHegel(parameter)]));
  const booleans = generators.booleans();
  const generateValue = (testCase: hegel.TestCase, parameter: Parameter): unknown =>
    testCase.draw(generatorsByParameter.get(parameter) as never);
  const rules = Object.entries(problem.methods).map(([method, parameters]) => [
    method,
    (testCase: hegel.TestCase, pools: HegelPools) => {
      const args = parameters.map((parameter) => {
        const pool = pools.get(parameter.pool ?? "");
        if (pool && pool.size > 0 && testCase.draw(booleans)) return testCase.draw(pool.valuesReusable());
        const value = generateValue(testCase, parameter);
        if (parameter.pool === KEY_POOL) pool?.add(value);
        return value;
      });
      const result = run.callMethod(method, args);
      pools.get(method)?.add(result);
    },
  ]);
  const machine = { rules: Object.fromEntries(rules) };
  const poolNames = [...new Set(allParameters.flatMap(({ pool }) => pool ?? []))];
  try {
    hegel.test(
      (testCase) => {
        run.startSequence(problem.parameters.map((parameter) => generateValue(testCase, parameter)));
        const pools: HegelPools = new Map(poolNames.map((name) => [name, new hegel.stateful.Pool(testCase)]));
        hegel.stateful.run(testCase, machine, pools, { stepCount: CALLS_MAX });
      },
      {
        seed,
        printBlob: false,
        testCases: 1e9,
        database: hegel.Database.disabled,
        verbosity: hegel.Verbosity.Quiet,
        reportMultipleFailures: false,
        suppressHealthCheck: Object.values(hegel.HealthCheck),
        phases: shouldShrink ? [hegel.Phase.Generate, hegel.Phase.Shrink] : [hegel.Phase.Generate],
      },
    );
  } catch (error) {
    return run.getResult(error);
  }
  return { detectionMs: Infinity };
};
