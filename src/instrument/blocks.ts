/** The table of the blocks of an instrumented copy. */
import { basename } from "node:path";
import type { Block, Constant } from "../core/tracer.ts";
import type { CompiledModule } from "../loader/compile.ts";
import { hashString, MINIFIED_NAME_LENGTH_MAX, mixHash } from "./code-hash.ts";
import { BLOCKS_MAX, type ComparisonSite } from "./runtime.ts";

export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface InstrumentedBlock extends Block {
  id: number;
  codeHash: number;
  armCount: number;
  hasThrow: boolean;
  functionName: string | undefined;
  readonly constants: Constant[];
  readonly calledNames: string[];
  readonly module: ModuleIndex;
  /** Offsets in `module.compiled.code`, including nested blocks. Empty for an arm without code. */
  readonly start: number;
  end: number;
  /** The expressions that select the block. */
  readonly conditions: readonly Range[];
}

export interface ModuleIndex {
  readonly compiled: CompiledModule;
  /** The initializers and function declarations, by name. */
  readonly definitions: Map<string, Range[]>;
}

/** The tables of all modules of one instrumented copy, and the global names of its runtime. */
export interface InstrumentationTarget {
  readonly blocks: InstrumentedBlock[];
  readonly sites: ComparisonSite[];
  readonly globalNames: Readonly<
    Record<"hitCounts" | "enterBlock" | "countOutcome" | "recordLeft" | "recordRight", string>
  >;
}

/** A construct that selects between blocks. `index` is that of its first block. */
export interface Branch {
  readonly index: number;
}

/** Adds a block as an arm of `branch`, or else of a new branch. Returns its index. */
export function appendBlock(
  blocks: InstrumentedBlock[],
  {
    module,
    functionIndex,
    start,
    end,
    conditions,
  }: Pick<InstrumentedBlock, "module" | "functionIndex" | "start" | "end" | "conditions">,
  branch: Branch | undefined,
): number {
  if (blocks.length >= BLOCKS_MAX) throw new RangeError(`the subject has more than ${BLOCKS_MAX} blocks`);
  const branchIndex = branch?.index ?? blocks.length;
  const index = blocks.push({
    id: 0,
    codeHash: 0,
    functionIndex,
    branchIndex,
    armCount: 0,
    hasThrow: false,
    functionName: undefined,
    constants: [],
    calledNames: [],
    module,
    start,
    end,
    conditions,
  });
  blocks[branchIndex].armCount++;
  return index - 1;
}

/** Sets the `id` of each block of the last module, whose first block is `firstIndex`. */
export function assignBlockIds(blocks: readonly InstrumentedBlock[], firstIndex: number): void {
  const { file } = blocks[firstIndex].module.compiled;
  const occurrences = new Map<number, number>();
  // The entry file's name is not hashed, because it differs between a subject and its reference.
  const fileHash = firstIndex === 0 ? 0 : hashString(basename(file));
  for (const block of blocks.slice(firstIndex)) {
    const { functionName = "" } = blocks[block.functionIndex];
    const key = mixHash(block.codeHash, hashString(functionName.length > MINIFIED_NAME_LENGTH_MAX ? functionName : ""));
    const occurrence = occurrences.get(key) ?? fileHash;
    occurrences.set(key, occurrence + 1);
    block.id = mixHash(key, occurrence);
  }
}
