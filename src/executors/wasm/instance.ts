/**
 * The Soroban host instantiates a contract for every invocation. That is too slow for a search, so one instance is
 * reused, and its memory and globals are restored before each invocation.
 */
import {
  Instance,
  Module,
  type WasmGlobal,
  type WasmImports,
  type WasmMemory,
  type WasmModule,
} from "./webassembly.ts";

const HEADER_LENGTH = 8;
const SECTION_IDS = { global: 6, export: 7 };
const GLOBAL_EXPORT_KIND = 3;
const PAGE_SIZE = 2 ** 16;
/**
 * The prefix of exported globals. It cannot collide with a contract function, because a symbol cannot contain a space.
 */
const GLOBAL_PREFIX = "global ";

function readLeb128(bytes: Uint8Array, start: number): { value: number; end: number } {
  let [value, end] = [0, start];
  do value += (bytes[end] & 0x7f) * 2 ** (7 * (end - start));
  while (bytes[end++] & 0x80);
  return { value, end };
}

function encodeLeb128(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeLeb128(value >>> 7)];
}

/** Returns `bytes` with every global exported. `bytes` must be a valid module that imports no global. */
function exportGlobals(bytes: Uint8Array): Uint8Array {
  let globalCount = 0;
  for (let start = HEADER_LENGTH; start < bytes.length;) {
    const size = readLeb128(bytes, start + 1);
    const count = readLeb128(bytes, size.end);
    const end = size.end + size.value;
    if (bytes[start] === SECTION_IDS.global) globalCount = count.value;
    if (bytes[start] === SECTION_IDS.export) {
      const addedExports = Array.from({ length: globalCount }, (_, index) => {
        const name = Buffer.from(GLOBAL_PREFIX + index);
        return Uint8Array.of(name.length, ...name, GLOBAL_EXPORT_KIND, ...encodeLeb128(index));
      });
      const newCount = Uint8Array.from(encodeLeb128(count.value + globalCount));
      const content = Buffer.concat([newCount, bytes.subarray(count.end, end), ...addedExports]);
      const newSize = Uint8Array.from(encodeLeb128(content.length));
      return Buffer.concat([bytes.subarray(0, start + 1), newSize, content, bytes.subarray(end)]);
    }
    start = end;
  }
  return bytes;
}

function isMutableGlobal(global: WasmGlobal): boolean {
  try {
    return Reflect.set(global, "value", global.value);
  } catch {
    return false;
  }
}

/**
 * Returns the part of the memory that must be restored. Rust puts a stack of 1 MiB first, with its pointer in the only
 * mutable global, then the static data, then the heap. It initializes stack and heap memory before reading it.
 */
function getDataRange(
  globals: readonly WasmGlobal[],
  memory: Uint8Array,
  heapBase?: WasmGlobal,
): [start: number, end: number] {
  const stackSize = globals.length === 1 ? Number(globals[0].value) : 0;
  const isRustLayout =
    stackSize > 0 &&
    stackSize % PAGE_SIZE === 0 &&
    stackSize <= memory.length &&
    Buffer.alloc(stackSize).equals(memory.subarray(0, stackSize));
  return isRustLayout ? [stackSize, Number(heapBase?.value ?? memory.length)] : [0, memory.length];
}

interface InstanceState {
  readonly exports: Record<string, unknown>;
  readonly globals: readonly (readonly [WasmGlobal, initialValue: number | bigint])[];
  /** The memory that is restored. Growing the memory detaches this view. */
  readonly dataView: Uint8Array;
  readonly initialData: Uint8Array;
}

export class ReusableInstance {
  private readonly module: WasmModule;
  private readonly imports: WasmImports;
  private dataRange: [start: number, end: number] | undefined;
  private state: InstanceState;

  constructor(bytes: Uint8Array, imports: WasmImports) {
    this.module = new Module(exportGlobals(bytes));
    this.imports = imports;
    this.state = this.instantiateModule();
  }

  get exports(): Record<string, unknown> {
    return this.state.exports;
  }

  /** Restores the initial state. Returns true if that needed a new instance, because a memory cannot shrink. */
  resetInstance(): boolean {
    const { globals, dataView, initialData } = this.state;
    if ((dataView.buffer as ArrayBuffer).detached) {
      this.state = this.instantiateModule();
      return true;
    }
    dataView.set(initialData);
    for (const [global, initialValue] of globals) global.value = initialValue;
    return false;
  }

  private instantiateModule(): InstanceState {
    const { exports } = new Instance(this.module, this.imports);
    const globals = Object.entries(exports)
      .flatMap(([name, value]) => (name.startsWith(GLOBAL_PREFIX) ? [value as WasmGlobal] : []))
      .filter(isMutableGlobal);
    const memory = new Uint8Array((exports.memory as WasmMemory).buffer);
    this.dataRange ??= getDataRange(globals, memory, exports.__heap_base as WasmGlobal | undefined);
    const dataView = memory.subarray(...this.dataRange);
    const initialData = this.state?.initialData ?? dataView.slice();
    return { exports, globals: globals.map((global) => [global, global.value]), dataView, initialData };
  }
}
