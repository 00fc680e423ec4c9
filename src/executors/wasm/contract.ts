/** A compiled contract with its storage, on Quarrel's implementation of the Soroban host. */
import { getErrorMessage, UsageError } from "../../core/errors.ts";
import { type ContractSpec, readContractSpec } from "./contract-spec.ts";
import { createBufferFunctions, createMapFunctions, createVecFunctions } from "./host/collection-functions.ts";
import { HostError } from "./host/errors.ts";
import { Frame, type HostFunctions, type Val } from "./host/frame.ts";
import { getHostFunctionName } from "./host/function-names.ts";
import { createIntegerFunctions } from "./host/integer-functions.ts";
import {
  createContextFunctions,
  createStorageFunctions,
  createUnimplementedError,
  type HostState,
  type InvocationContext,
  toHostError,
} from "./host/ledger-functions.ts";
import { Storage } from "./host/storage.ts";
import type { Value } from "./host/values.ts";
import { ReusableInstance } from "./instance.ts";
import { Module, RuntimeError, type WasmImports, type WasmMemory, type WasmModule } from "./webassembly.ts";

export function createHostFunctions(frame: Frame, state: HostState): HostFunctions {
  return {
    ...createIntegerFunctions(frame),
    ...createVecFunctions(frame),
    ...createMapFunctions(frame),
    ...createBufferFunctions(frame),
    ...createContextFunctions(frame, state),
    ...createStorageFunctions(frame, state),
  };
}

function compileModule(bytes: Uint8Array): WasmModule {
  try {
    return new Module(bytes);
  } catch (error) {
    throw new UsageError(`it is not a WebAssembly module: ${getErrorMessage(error)}`);
  }
}

function resolveImports(module: WasmModule, functions: HostFunctions): WasmImports {
  const imports: WasmImports = {};
  for (const { module: moduleName, name: code, kind } of Module.imports(module)) {
    const name = kind === "function" ? getHostFunctionName(moduleName, code) : undefined;
    if (name === undefined) throw new UsageError(`it imports ${moduleName}.${code}, which the Soroban host lacks.`);
    const throwUnimplemented = (): never => {
      throw createUnimplementedError(name);
    };
    imports[moduleName] ??= Object.create(null);
    imports[moduleName][code] = functions[name] ?? throwUnimplemented;
  }
  return imports;
}

export class Contract {
  readonly spec: ContractSpec;
  /** The host state. After an invocation, it also contains that invocation's authorization requests and events. */
  readonly state: HostState;
  private readonly frame = new Frame(() => (this.instance.exports.memory as WasmMemory).buffer);
  private readonly instance: ReusableInstance;

  /** Throws a `UsageError` if `bytes` is not a Soroban contract. */
  constructor(bytes: Uint8Array, maxEntryTtl: number) {
    const module = compileModule(bytes);
    this.spec = readContractSpec(module);
    if (!Module.exports(module).some(({ name, kind }) => name === "memory" && kind === "memory"))
      throw new UsageError("it does not export its memory under the name memory.");
    this.state = {
      storage: new Storage(),
      maxEntryTtl,
      protocolVersion: this.spec.protocolVersion,
      context: { ledger: { sequence: 0, timestamp: 0 } },
      authorizers: [],
      events: [],
    };
    this.instance = new ReusableInstance(bytes, resolveImports(module, createHostFunctions(this.frame, this.state)));
  }

  /**
   * Returns the result, or the error of a failed invocation, whose writes and events are rolled back. Throws
   * `Unsupported` if the contract calls a host function that is not implemented.
   */
  invokeFunction(method: string, args: readonly Value[], context: InvocationContext): Value | HostError {
    const { state, frame, instance } = this;
    state.context = context;
    state.authorizers = [];
    state.events = [];
    if (this.spec.functions.get(method)?.inputs.length !== args.length)
      return new HostError(`the contract has no function ${method} with ${args.length} parameters`);
    frame.resetFrame(instance.resetInstance());
    const savepoint = state.storage.createSavepoint();
    try {
      const exported = instance.exports[method] as (...args: Val[]) => Val;
      const result = frame.decodeValue(exported(...args.map(frame.encodeValue, frame)));
      if (result.type === "error") throw toHostError(result.content);
      return result;
    } catch (thrown) {
      state.storage.rollBackWrites(savepoint);
      state.events = [];
      if (thrown instanceof HostError) return thrown;
      // A `RangeError` is a stack overflow, or an allocation that exceeds the maximum size.
      if (thrown instanceof RuntimeError || thrown instanceof RangeError) return new HostError(thrown.message);
      throw thrown;
    }
  }

  /** Like `invokeFunction`, but always rolls back the writes. */
  simulateInvocation(method: string, args: readonly Value[], context: InvocationContext): Value | HostError {
    const savepoint = this.state.storage.createSavepoint();
    const result = this.invokeFunction(method, args, context);
    this.state.storage.rollBackWrites(savepoint);
    return result;
  }
}
