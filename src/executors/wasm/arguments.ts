/** Builds the arguments of a contract function from its spec, using the provided JSON values or else default values. */
import { UsageError } from "../../core/errors.ts";
import { isArray, isObject, type Json } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { type ContractSpec, formatSpecType, type SpecEntry, type SpecField, type SpecType } from "./contract-spec.ts";
import {
  createMap,
  createValue,
  INTEGER_TYPES,
  type IntegerType,
  isIntegerType,
  type Value,
  VOID,
  wrapInteger,
} from "./host/values.ts";

/** The number of decimals that the published vectors expect. */
const DEFAULT_DECIMALS = 7n;
/** The maximum depth of a default value, so that a recursive type has a finite one. */
const MAX_DEFAULT_DEPTH = 16;

export function toByteString(string: string): string {
  return Buffer.from(string).toString("latin1");
}

export class ArgumentBuilder {
  /** The addresses that were created as defaults, in ascending order. */
  readonly placeholders: string[] = [];
  private readonly spec: ContractSpec;
  private readonly defaultInteger: bigint;

  constructor(spec: ContractSpec, defaultInteger = 0n) {
    this.spec = spec;
    this.defaultInteger = defaultInteger;
  }

  /** Throws a `UsageError` if a value of `provided` does not have the type of its field. */
  buildFields(fields: readonly SpecField[], provided: Readonly<Record<string, Json>> = {}, depth = 0): Value[] {
    const names = fields.map(({ name }) => name);
    const unknownName = Object.keys(provided).find((name) => !names.includes(name));
    if (unknownName !== undefined) throw new UsageError(`${unknownName} is not one of: ${names.join(", ")}`);
    return fields.map(({ name, type_ }) =>
      this.buildValue(type_, name, Object.hasOwn(provided, name) ? provided[name] : undefined, depth),
    );
  }

  private buildValue(type: SpecType, name: string, json: Json | undefined, depth: number): Value {
    if (json === undefined && depth > MAX_DEFAULT_DEPTH) return VOID;
    const value =
      typeof type === "string"
        ? this.buildPrimitive(type, name, json)
        : this.buildComposite(type, name, json, depth + 1);
    if (value) return value;
    throw new UsageError(`${name} must be a value of type ${formatSpecType(type)}, not ${stringifyJson(json ?? null)}`);
  }

  private buildInteger(type: IntegerType, name: string, json: Json | undefined): Value | undefined {
    const { bits, isSigned } = INTEGER_TYPES[type];
    if (json !== undefined) {
      const isValid = !isArray(json) && /^-?\d+$/.test(String(json));
      const integer = isValid ? BigInt(String(json)) : undefined;
      return integer !== undefined && wrapInteger(type, integer) === integer ? createValue(type, integer) : undefined;
    }
    if (/decimal/i.test(name)) return createValue(type, DEFAULT_DECIMALS);
    const isSupplyLimit = bits >= 128 && /cap|max|limit/i.test(name);
    return createValue(type, isSupplyLimit ? 2n ** BigInt(bits - Number(isSigned)) - 1n : this.defaultInteger);
  }

  private buildPrimitive(type: string, name: string, json: Json | undefined): Value | undefined {
    if (isIntegerType(type)) return this.buildInteger(type, name, json);
    if (type === "bool") return typeof (json ?? false) === "boolean" ? createValue(type, json === true) : undefined;
    if (json !== undefined && typeof json !== "string") return json === null && type === "void" ? VOID : undefined;
    switch (type) {
      case "address":
      case "muxed_address":
        return createValue("address", json ?? this.createPlaceholder());
      case "string":
      case "symbol":
        return createValue(type, toByteString(json ?? "TOKEN"));
      case "bytes":
        return /^(?:[\da-f]{2})*$/i.test(json ?? "")
          ? createValue(type, Buffer.from(json ?? "", "hex").toString("latin1"))
          : undefined;
      default:
        return json === undefined ? VOID : undefined;
    }
  }

  private buildComposite(
    { option, vec, map, tuple, bytes_n, udt }: Exclude<SpecType, string>,
    name: string,
    json: Json | undefined,
    depth: number,
  ): Value | undefined {
    const buildItem = (type: SpecType, item: Json | undefined): Value => this.buildValue(type, name, item, depth);
    if (udt) return this.buildUserType(this.spec.types.get(udt.name) ?? {}, name, json, depth);
    // An optional address is usually a role, such as the minter, without which the token cannot be seeded.
    if (option)
      return json === null || (json === undefined && option.value_type !== "address")
        ? VOID
        : buildItem(option.value_type, json);
    if (bytes_n) {
      const bytes = buildItem("bytes", json ?? "01".repeat(bytes_n.n));
      return (bytes.content as string).length === bytes_n.n ? bytes : undefined;
    }
    if (json !== undefined && !isArray(json)) return undefined;
    if (tuple) {
      const items = tuple.value_types.map((type, index) => buildItem(type, json?.[index]));
      return items.length === 0 ? VOID : createValue("vec", items);
    }
    const itemType = map ? { tuple: { value_types: [map.key_type, map.value_type] } } : vec?.element_type;
    if (itemType === undefined) return VOID;
    const items = (json ?? []).map((item) => buildItem(itemType, item));
    return map ? createMap(items.map(({ content }) => content as [Value, Value])) : createValue("vec", items);
  }

  /** A struct is an object, and a variant is its name or `[name, ...values]`. The default variant is the first. */
  private buildUserType(entry: SpecEntry, name: string, json: Json | undefined, depth: number): Value | undefined {
    if (entry.udt_struct_v0) {
      if (json !== undefined && !isObject(json)) return undefined;
      const { fields } = entry.udt_struct_v0;
      const values = this.buildFields(fields, json, depth);
      if (fields[0]?.name === "0") return createValue("vec", values);
      return createMap(fields.map((field, index) => [createValue("symbol", field.name), values[index]]));
    }
    const [variantName, ...items] = isArray(json) ? json : [json];
    const matchesVariantName = (variant: { name: string }): boolean => (variantName ?? variant.name) === variant.name;
    if (entry.udt_enum_v0) {
      const variant = entry.udt_enum_v0.cases.find(matchesVariantName);
      return variant && createValue("u32", BigInt(variant.value));
    }
    const variant = entry.udt_union_v0?.cases.flatMap(Object.values).find(matchesVariantName);
    if (!variant) return json === undefined ? VOID : undefined;
    const types: readonly SpecType[] = variant.type_ ?? [];
    const values = types.map((type, index) => this.buildValue(type, name, items[index], depth));
    return createValue("vec", [createValue("symbol", variant.name), ...values]);
  }

  private createPlaceholder(): string {
    this.placeholders.push(`#address${String(this.placeholders.length).padStart(3, "0")}`);
    return this.placeholders[this.placeholders.length - 1];
  }
}
