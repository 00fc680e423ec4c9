/** The interface that a contract declares in its custom sections, decoded by Stellar's XDR library. */
import { readFileSync } from "node:fs";
import { decode_stream, initSync } from "@stellar/stellar-xdr-json";
import { UsageError } from "../../core/errors.ts";
import { Module, type WasmModule } from "./webassembly.ts";

/** The first protocol with contracts. Earlier previews number the host functions differently. */
const MIN_PROTOCOL_VERSION = 20;

/** XDR's `SCSpecTypeDef`: the name of a primitive type, or an object with one of these keys. */
export type SpecType =
  | string
  | {
      readonly option?: { readonly value_type: SpecType };
      readonly result?: { readonly ok_type: SpecType };
      readonly vec?: { readonly element_type: SpecType };
      readonly map?: { readonly key_type: SpecType; readonly value_type: SpecType };
      readonly tuple?: { readonly value_types: readonly SpecType[] };
      readonly bytes_n?: { readonly n: number };
      readonly udt?: { readonly name: string };
    };

export interface SpecField {
  readonly name: string;
  readonly type_: SpecType;
}

export interface SpecFunction {
  readonly name: string;
  readonly inputs: readonly SpecField[];
  readonly outputs: readonly SpecType[];
}

type UnionCase = { readonly name: string; readonly type_?: readonly SpecType[] };

/** XDR's `SCSpecEntry`, which has exactly one key. */
export interface SpecEntry {
  readonly function_v0?: SpecFunction;
  readonly udt_struct_v0?: { readonly fields: readonly SpecField[] };
  readonly udt_union_v0?: { readonly cases: readonly Readonly<Record<string, UnionCase>>[] };
  readonly udt_enum_v0?: { readonly cases: readonly { readonly name: string; readonly value: number }[] };
}

export interface ContractSpec {
  readonly protocolVersion: number;
  /** The declared functions that the module exports, by name. */
  readonly functions: ReadonlyMap<string, SpecFunction>;
  /** The user-defined types, by name. */
  readonly types: ReadonlyMap<string, SpecEntry>;
}

function decodeSections<Entry>(module: WasmModule, sectionName: string, xdrType: string): Entry[] {
  initSync(readFileSync(new URL(import.meta.resolve("@stellar/stellar-xdr-json/stellar_xdr_json_bg.wasm"))));
  try {
    return Module.customSections(module, sectionName)
      .flatMap((section) => decode_stream(xdrType, Buffer.from(section).toString("base64")))
      .map((json) => JSON.parse(json));
  } catch (error) {
    throw new UsageError(`its section ${sectionName} is not valid XDR: ${error}`);
  }
}

function readProtocolVersion(module: WasmModule): number {
  type MetaEntry = { sc_env_meta_kind_interface_version: { protocol: number; pre_release: number } };
  const [entry] = decodeSections<MetaEntry>(module, "contractenvmetav0", "ScEnvMetaEntry");
  const { protocol = MIN_PROTOCOL_VERSION, pre_release = 0 } = entry?.sc_env_meta_kind_interface_version ?? {};
  if (protocol < MIN_PROTOCOL_VERSION || pre_release !== 0)
    throw new UsageError("it was built for a preview of Soroban, which no network runs. Build it with a released SDK.");
  return protocol;
}

/** Throws a `UsageError` if `module` is not a contract for a released protocol. */
export function readContractSpec(module: WasmModule): ContractSpec {
  const protocolVersion = readProtocolVersion(module);
  const entries = decodeSections<SpecEntry>(module, "contractspecv0", "ScSpecEntry");
  if (entries.length === 0) throw new UsageError("it has no section contractspecv0, so it is not a Soroban contract.");
  const exportNames = new Set(Module.exports(module).flatMap(({ name, kind }) => (kind === "function" ? [name] : [])));
  const functions = new Map<string, SpecFunction>();
  const types = new Map<string, SpecEntry>();
  for (const entry of entries) {
    const [[kind, { name }]] = Object.entries(entry);
    if (kind.startsWith("udt_")) types.set(name, entry);
    else if (entry.function_v0 && exportNames.has(name)) functions.set(name, entry.function_v0);
  }
  return { protocolVersion, functions, types };
}

/**
 * Formats `type` in the notation of a token interface. A `Result` is formatted as its success type, because an error
 * fails the call.
 */
export function formatSpecType(type: SpecType = "void"): string {
  if (typeof type === "string") return type;
  const { option, result, vec, map, tuple, bytes_n, udt } = type;
  if (result) return formatSpecType(result.ok_type);
  if (tuple?.value_types.length === 0) return "void";
  if (udt || bytes_n) return udt?.name ?? `bytes_n<${bytes_n?.n}>`;
  const typeArguments =
    tuple?.value_types ?? (map ? [map.key_type, map.value_type] : [option?.value_type ?? vec?.element_type]);
  return `${Object.keys(type)[0]}<${typeArguments.map((item) => formatSpecType(item))}>`;
}
