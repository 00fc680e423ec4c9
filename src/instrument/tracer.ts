/** Loads an instrumented copy of a user's module and of the packages that it uses. */

import { getErrorMessage } from "../core/errors.ts";
import type { SourceDictionary, Tracer } from "../core/tracer.ts";
import type { CompiledModule } from "../loader/compile.ts";
import { type Exports, ModuleScope } from "../loader/scope.ts";
import type { InstrumentationTarget, InstrumentedBlock, ModuleIndex } from "./blocks.ts";
import { extractConditionDictionary } from "./condition-dictionary.ts";
import { instrumentModule } from "./instrumenter.ts";
import { InstrumentationRuntime } from "./runtime.ts";
import { SOURCE_LENGTH_MAX } from "./syntax.ts";

const RUNTIME_MEMBERS = ["hitCounts", "enterBlock", "countOutcome", "recordLeft", "recordRight"] as const;

/**
 * Exposes `runtime` through globals, and returns their names. Globals need no declaration, so they are available in
 * import cycles and in code generated from a function's source. V8 treats them as constants.
 */
function defineGlobals(runtime: InstrumentationRuntime): InstrumentationTarget["globalNames"] {
  let prefix = "$q";
  for (let instance = 0; `${prefix}0` in globalThis; instance++) prefix = `$q${instance}_`;
  const entries = RUNTIME_MEMBERS.map((member, index) => {
    Object.defineProperty(globalThis, prefix + index, { value: runtime[member] });
    return [member, prefix + index];
  });
  return Object.fromEntries(entries);
}

interface InstrumentedCopy extends Omit<Tracer, "run"> {
  readonly scope: ModuleScope;
}

const copiesByOriginal = new WeakMap<ModuleScope, InstrumentedCopy>();

function createInstrumentedCopy(): InstrumentedCopy {
  const runtime = new InstrumentationRuntime();
  const blocks: InstrumentedBlock[] = [];
  const target = { blocks, sites: runtime.sites, globalNames: defineGlobals(runtime) };
  const modules: ModuleIndex[] = [];
  const failures: string[] = [];
  const dictionaries = new Map<number, SourceDictionary>();

  function tryInstrumentModule(module: CompiledModule): string {
    const firstIndex = blocks.length;
    try {
      if (module.code.length > SOURCE_LENGTH_MAX) throw new RangeError(`it has over ${SOURCE_LENGTH_MAX} characters`);
      const code = instrumentModule(module, target);
      modules.push(blocks[firstIndex].module);
      return code;
    } catch (error) {
      blocks.length = firstIndex;
      failures.push(`${module.file} was not instrumented: ${getErrorMessage(error)}`);
      return module.code;
    }
  }

  const scope = new ModuleScope({ instrumentModule: tryInstrumentModule });
  return {
    scope,
    blocks,
    failures,
    drainHits: (onHits) => runtime.drainHits(onHits),
    getConditionDictionary: (blockIndex) =>
      dictionaries.getOrInsertComputed(blockIndex, () => extractConditionDictionary(blocks[blockIndex], modules)),
    recordComparisons: (focusIndex) => runtime.startRecording(focusIndex, blocks[focusIndex ?? -1]?.branchIndex),
  };
}

/** Loads an instrumented copy of a module. Subjects that were loaded in the same scope, `original`, share one copy. */
export async function traceModule(
  file: string,
  getRunFunction: (exports: Exports) => (request: never) => unknown,
  original?: ModuleScope,
): Promise<Tracer> {
  const { scope, ...copy } = original
    ? copiesByOriginal.getOrInsertComputed(original, createInstrumentedCopy)
    : createInstrumentedCopy();
  // All entry files are loaded at once, so that the blocks do not depend on which subject is traced first.
  for (const entryFile of original?.entryFiles.difference(scope.entryFiles) ?? []) await scope.importFile(entryFile);
  const run = getRunFunction(await scope.importFile(file));
  copy.drainHits(() => undefined);
  return { ...copy, run };
}
