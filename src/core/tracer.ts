/** The interface between an instrumented copy of a subject and the search. */

export interface Pattern {
  readonly pattern: string;
  readonly flags: string;
}

/** A literal in the subject's source, or a value that it compares at run time. */
export type Constant = number | string | Pattern;

/** A value that the subject tested, and the values, keys or regular expression that it was tested against. */
export interface Comparison {
  readonly actual: number | string | undefined;
  readonly expected: readonly Constant[];
}

/** The constants and identifiers in a range of source code. */
export interface SourceDictionary {
  readonly constants: readonly Constant[];
  readonly names: ReadonlySet<string>;
  /** The property paths that the code reads: `["line", "options", "wrap"]` for `line.options?.wrap`. */
  readonly propertyPaths: readonly (readonly string[])[];
}

/** The code that one counter covers: a function body, a loop body or an arm of a branch, without nested blocks. */
export interface Block {
  /**
   * An id that is unique within a module, and is equal for the same code in two versions of it, regardless of position.
   */
  readonly id: number;
  /** A hash of the block's code, including the condition that selects it. */
  readonly codeHash: number;
  /** The index of the block that is the body of the enclosing function or module. */
  readonly functionIndex: number;
  /** The index of the first block of the same `if`, `switch` or similar construct, including its `&&` and `||`. */
  readonly branchIndex: number;
  /** The number of arms of the branch. It is set only in the branch's first block. */
  readonly armCount: number;
  readonly hasThrow: boolean;
  readonly constants: readonly Constant[];
  /** The names of the functions and methods that the block calls. */
  readonly calledNames: readonly string[];
  /** The name with which the function is declared or to which it is assigned, if the block is a function body. */
  readonly functionName: string | undefined;
}

export interface RecordedComparisons {
  readonly all: readonly Comparison[];
  /** The comparisons in the focus block's branch, and those made immediately before or after entering that block. */
  readonly near: readonly Comparison[];
  readonly wasFocusEntered: boolean;
}

/** An instrumented copy of a subject. Its outputs are never evaluated. */
export interface Tracer {
  run(request: never): unknown;
  /** The instrumented blocks. More are appended if a call loads another module. */
  readonly blocks: readonly Block[];
  /** One message for each file that was loaded without instrumentation. */
  readonly failures: readonly string[];
  /**
   * Calls `onHits` with the indexes of the blocks entered since the previous call and the hit counts by block index,
   * and then resets the counts. The cost is proportional to the number of entered blocks.
   */
  drainHits(onHits: (blockIndexes: Int32Array, hitCounts: Int32Array) => void): void;
  /** Returns the dictionary of the condition that selects the block. */
  getConditionDictionary(blockIndex: number): SourceDictionary;
  /** Starts recording comparisons, and returns a function that stops it. */
  recordComparisons(focusBlockIndex: number | undefined): () => RecordedComparisons;
}
