/** The part of the WebAssembly API that is used here. TypeScript declares it only in its browser libraries. */

export type WasmModule = { readonly __brand: "WebAssembly.Module" };
export type WasmMemory = { readonly buffer: ArrayBuffer };
export type WasmGlobal = { value: number | bigint };
export type WasmImports = Record<string, Record<string, unknown>>;

interface WebAssemblyApi {
  readonly Module: {
    new (bytes: Uint8Array): WasmModule;
    imports(module: WasmModule): { module: string; name: string; kind: string }[];
    exports(module: WasmModule): { name: string; kind: string }[];
    customSections(module: WasmModule, name: string): ArrayBuffer[];
  };
  readonly Instance: new (module: WasmModule, imports: WasmImports) => { readonly exports: Record<string, unknown> };
  readonly RuntimeError: ErrorConstructor;
}

export const { Module, Instance, RuntimeError } = Reflect.get(globalThis, "WebAssembly") as WebAssemblyApi;
