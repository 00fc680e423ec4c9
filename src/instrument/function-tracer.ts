/**
 * Instruments a function that is available only as a value, such as a refinement in a schema. The copy is compiled from
 * the function's source with the current values of its closure, so it only guides generation and never determines a
 * result.
 */

import type { InstrumentationTarget } from "./blocks.ts";
import { readClosure } from "./closure.ts";
import { instrumentModule } from "./instrumenter.ts";

/** The functions that a traced function calls through its closure are traced too, to this depth. */
const CALL_DEPTH_MAX = 3;
const SOURCE_LENGTH_MAX = 20_000;
const COMPARISONS_MAX = 10_000;
const GLOBAL_NAMES = {
  hitCounts: "__hitCounts",
  enterBlock: "__enterBlock",
  countOutcome: "__countOutcome",
  recordLeft: "__recordLeft",
  recordRight: "__recordRight",
};

export type AnyFunction = (...args: unknown[]) => unknown;
/** The operands of a comparison, or the receiver and the argument of a call such as `startsWith`. */
export type OperandPair = readonly [unknown, unknown];

export class FunctionTracer {
  /** The comparisons that the copies have made, in order. The caller empties it. */
  readonly comparisons: OperandPair[] = [];
  private readonly target: InstrumentationTarget = { blocks: [], sites: [], globalNames: GLOBAL_NAMES };
  private readonly copies = new Map<AnyFunction, AnyFunction>();
  private readonly leftOperands: unknown[] = [];

  /**
   * Returns an instrumented copy of `original`, or `original` itself if it cannot be copied, such as a native or bound
   * function.
   */
  traceFunction(original: AnyFunction, depth = 0): AnyFunction {
    const source = Function.prototype.toString.call(original);
    const isTraceable = source.length <= SOURCE_LENGTH_MAX && !/^class\b|\[native code\]\s*\}$/.test(source);
    if (!this.copies.has(original) && isTraceable && depth <= CALL_DEPTH_MAX) {
      // Map `original` to itself while it is compiled, so that a recursive call uses the original.
      this.copies.set(original, original);
      try {
        this.copies.set(original, this.compileCopy(original, source, depth));
      } catch {
        // Compilation fails if the source depends on its context, as with `import.meta` or private names, or if the
        // inspector is denied.
      }
    }
    return this.copies.get(original) ?? original;
  }

  private compileCopy(original: AnyFunction, source: string, depth: number): AnyFunction {
    const isMethod = /^(?!function\b|async\b)[\w$]+\s*\(/.test(source);
    const code = isMethod ? `return Object.values({${source}\n})[0]` : `return (${source}\n)`;
    const compiled = { file: "function.js", source: code, code, format: "commonjs" as const };
    const instrumented = instrumentModule(
      { ...compiled, getOriginalPosition: (line, column) => ({ line, column }) },
      this.target,
    );
    const variables = readClosure(original, new Set(source.match(/[\p{ID_Continue}$]+/gu)));
    for (const [name, value] of variables) {
      // A function with properties is not copied, because the copy would lack them.
      if (typeof value === "function" && Object.keys(value).length === 0)
        variables.set(name, this.traceFunction(value as AnyFunction, depth + 1));
    }
    const bindings = { ...Object.fromEntries(variables), ...this.createHooks() };
    return new Function(...Object.keys(bindings), instrumented)(...Object.values(bindings));
  }

  private createHooks(): Record<string, unknown> {
    const { comparisons, leftOperands, target } = this;
    return {
      // Blocks are not counted: a typed array ignores writes outside its length.
      [GLOBAL_NAMES.hitCounts]: new Int32Array(0),
      [GLOBAL_NAMES.enterBlock]: () => undefined,
      [GLOBAL_NAMES.countOutcome]: (_blockIndex: number, outcome: unknown) => outcome,
      [GLOBAL_NAMES.recordLeft]: (siteIndex: number, operand: unknown) => {
        leftOperands[siteIndex] = operand;
        return operand;
      },
      [GLOBAL_NAMES.recordRight]: (siteIndex: number, operand: unknown) => {
        const { literals } = target.sites[siteIndex];
        const other = literals ? (literals.length === 1 ? literals[0] : literals) : leftOperands[siteIndex];
        if (comparisons.length < COMPARISONS_MAX) comparisons.push([operand, other]);
        return operand;
      },
    };
  }
}
