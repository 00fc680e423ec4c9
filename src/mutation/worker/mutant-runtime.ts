/** The runtime that instrumented code calls to check whether a mutant is active and to report coverage. */

/** The name of the global through which instrumented code accesses the runtime. */
export const RUNTIME_GLOBAL_NAME = "__quarrelMutants";

/** The maximum step limit. It fits in a V8 small integer, which makes step counting fast. */
export const MAX_STEPS = 2 ** 30 - 1;

/** The record of the code that one call executed. It is complete once the next call has begun, or after `endCall`. */
export interface CallUsage {
  stepCount: number;
  /** The active mutants whose code was executed. */
  hitMutants: readonly number[];
}

const [OFF, ON, HIT] = [0, 1, 2];
const STEP_LIMIT_ERROR = new Error("The mutant exceeded the step limit.");

class MutantRuntime {
  /**
   * The steps left in the current call. This limit stops most infinite loops in milliseconds, regardless of system
   * load.
   */
  remainingSteps = 0;
  private callIndex = 0;
  private maxSteps = 0;
  private usage: CallUsage | undefined;
  private activeMutants: readonly number[] = [];
  /** The state of each mutant, indexed by mutant id. */
  private states = new Uint8Array();
  /** The indexes of the calls that hit each coverage point. Defined only during `recordCoverage`. */
  private callsByCoverageId: number[][] | undefined;

  isActive(mutant: number): boolean {
    if (this.states[mutant] === OFF) return false;
    this.states[mutant] = HIT;
    if (--this.remainingSteps < 0) throw STEP_LIMIT_ERROR;
    return true;
  }

  recordHit(coverageId: number): void {
    if (--this.remainingSteps < 0) throw STEP_LIMIT_ERROR;
    const calls = this.callsByCoverageId?.[coverageId];
    if (calls && calls.at(-1) !== this.callIndex) calls.push(this.callIndex);
  }

  ensureCapacity(mutantCount: number): void {
    if (mutantCount > this.states.length) this.states = new Uint8Array(mutantCount);
  }

  beginCall(mutants: readonly number[], callIndex: number, maxSteps: number): CallUsage {
    this.endCall();
    for (const mutant of mutants) this.states[mutant] = ON;
    this.activeMutants = mutants;
    this.callIndex = callIndex;
    this.maxSteps = maxSteps;
    this.remainingSteps = maxSteps;
    this.usage = { stepCount: 0, hitMutants: [] };
    return this.usage;
  }

  /** Deactivates the mutants and removes the step limit. */
  endCall(): void {
    if (!this.usage) return;
    this.usage.stepCount = this.maxSteps - this.remainingSteps;
    this.usage.hitMutants = this.activeMutants.filter((mutant) => this.states[mutant] === HIT);
    this.usage = undefined;
    for (const mutant of this.activeMutants) this.states[mutant] = OFF;
    this.remainingSteps = MAX_STEPS;
  }

  /** Returns the result of `callback`, and the indexes of the calls that hit each coverage point while it ran. */
  async recordCoverage<Result>(
    coverageIdCount: number,
    callback: () => Promise<Result>,
  ): Promise<[Result, number[][]]> {
    const callsByCoverageId = Array.from({ length: coverageIdCount }, (): number[] => []);
    this.callsByCoverageId = callsByCoverageId;
    try {
      return [await callback(), callsByCoverageId];
    } finally {
      this.callsByCoverageId = undefined;
    }
  }
}

export const mutantRuntime = new MutantRuntime();
Object.defineProperty(globalThis, RUNTIME_GLOBAL_NAME, { value: mutantRuntime, configurable: true });
