/** Compiles TypeScript types to JSON Schemas of the tagged encoding of `src/core/value-codec.ts`. */
import {
  type Checker,
  type LiteralType,
  SymbolFlags,
  type Type,
  TypeFlags,
  type Symbol as TypeScriptSymbol,
} from "typescript/sync";
import type { Json, JsonObject } from "../../src/core/json.ts";
import { createTaggedSchema, createTypedArraySchema, UNDEFINED_SCHEMA } from "../value-schemas.ts";
import { compileBuiltInType } from "./built-in-types.ts";
import { compileCallback } from "./callback-types.ts";
import { type ClassLocation, findClassLocation, listConstructors } from "./class-symbols.ts";
import {
  createRecordSchema,
  createReference,
  createTupleSchema,
  createUnionSchema,
  GENERIC_KEYS,
} from "./common-schemas.ts";
import {
  type Annotation,
  expandAliases,
  isLibraryPath,
  listChildNodes,
  pickKeywords,
  RECORD_KEYWORDS,
  readAnnotation,
} from "./jsdoc.ts";
import { compileParameters } from "./parameter-types.ts";
import { compilePrimitive, getTemplatePattern } from "./primitive-types.ts";
import { compileSupportedItems, UnsupportedTypeError } from "./unsupported-type.ts";

/** These limits bound the expansion of generic types, which can be infinite. */
const DEPTH_MAX = 16;
const DEFINITION_COUNT_MAX = 400;

export interface CompilerContext {
  readonly checker: Checker;
  /** Receives the definitions of object types, under names that start with `prefix`. */
  readonly definitions: Record<string, Json>;
  readonly prefix: string;
  /** Receives the classes that the schemas instantiate, by name. */
  readonly classes: Record<string, ClassLocation>;
  /** Receives the optional parameters and properties that are never generated. */
  readonly omittedNames: Set<string>;
  readonly usesNonFinite: boolean;
  /** Returns the schema of the unconstrained type parameter that is the `index`th to occur. */
  instantiateTypeParameter(index: number): Json;
}

function listUnionMembers(type: Type): readonly Type[] {
  return type.isUnionType() ? type.getTypes() : [type];
}

export class TypeCompiler {
  /** The definition name of each unconstrained type parameter, by type id. */
  private readonly typeParameterNames = new Map<number, string>();
  private readonly context: CompilerContext;
  readonly checker: Checker;
  private readonly compiledObjects = new Map<number, JsonObject | UnsupportedTypeError>();
  private depth = 0;

  constructor(context: CompilerContext) {
    this.context = context;
    this.checker = context.checker;
  }

  /** Returns undefined if an optional member is unsupported. */
  compileMember(name: string, isOptional: boolean, compile: () => Json): Json | undefined {
    try {
      return compile();
    } catch (error) {
      if (!(error instanceof UnsupportedTypeError)) throw error;
      if (!isOptional) throw new UnsupportedTypeError(error.message, [name, ...error.path]);
      this.context.omittedNames.add(name);
      return undefined;
    }
  }

  createError(type: Type, cause: string): UnsupportedTypeError {
    return new UnsupportedTypeError(`has the type ${this.checker.typeToString(type)}, which ${cause}`);
  }

  compileType(type: Type, sourceAnnotation: Annotation, omitsUndefined = false): Json {
    if (this.depth >= DEPTH_MAX) throw this.createError(type, "is nested too deeply");
    this.depth++;
    try {
      const annotation = expandAliases(sourceAnnotation, this.checker);
      if (!type.isUnionType() || type.getTypes().every((member) => member.isLiteralType()))
        return this.compileUnion(listUnionMembers(type), annotation, omitsUndefined);
      const compileMembers = (): Json => this.compileUnion(type.getTypes(), annotation, omitsUndefined);
      // An alias such as `type Nested = number | Nested[]` can be recursive with no object type in the cycle.
      const isShareable = !omitsUndefined && type.getAliasSymbol() && Object.keys(annotation.keywords).length === 0;
      return isShareable ? this.compileDefinition(type, compileMembers) : compileMembers();
    } finally {
      this.depth--;
    }
  }

  private compileUnion(allMembers: readonly Type[], annotation: Annotation, omitsUndefined: boolean): Json {
    const members = allMembers.filter(({ flags }) => !(omitsUndefined && flags & TypeFlags.Undefined));
    const isJsonLiteral = (member: Type): member is LiteralType =>
      member.isLiteralType() && !member.isBigIntLiteralType();
    const isNullishType = ({ flags }: Type): boolean => (flags & (TypeFlags.Nullable | TypeFlags.Void)) !== 0;
    const literals = members.filter(isJsonLiteral).map(({ value }) => value);
    const isBoolean = literals.length === 2 && literals.every((value) => typeof value === "boolean");
    const compilers = members
      .filter((member) => !isNullishType(member) && !isJsonLiteral(member))
      .map((member) => (): Json => this.compileSingleType(member, annotation));
    if (literals.length > 0) compilers.unshift((): Json => (isBoolean ? { type: "boolean" } : { enum: literals }));
    // Compile nullish members separately: alone they would not exercise the code, so they must not make an unsupported
    // union supported.
    const schemas = [
      ...compileSupportedItems(compilers, (compile) => compile()),
      ...members
        .filter(isNullishType)
        .map(({ flags }) => (flags & TypeFlags.Null ? { type: "null" } : UNDEFINED_SCHEMA)),
    ];
    if (schemas.length === 0) throw new UnsupportedTypeError("has no values");
    return createUnionSchema(schemas);
  }

  private compileSingleType(type: Type, annotation: Annotation): Json {
    const { flags } = type;
    if (type.isErrorType()) {
      // Match `Buffer` by name, because a project can use it without installing Node's types.
      if (this.checker.typeToString(type) === "Buffer") return createTypedArraySchema("Buffer");
      throw this.createError(type, "TypeScript cannot resolve");
    }
    if (flags & TypeFlags.AnyOrUnknown) return createReference("unknown");
    if (flags & TypeFlags.NonPrimitive) return createReference("object");
    const primitiveSchema = compilePrimitive(type, annotation, this.context.usesNonFinite);
    if (primitiveSchema) return primitiveSchema;
    if (flags & TypeFlags.Instantiable) return this.compileGenericType(type, annotation);
    if (type.isIntersectionType()) {
      // The other members of such an intersection are brands, which do not exist at run time.
      const branded = type
        .getTypes()
        .find((member) => member.flags & TypeFlags.Primitive || this.checker.isArrayType(member));
      const minItems = type.getProperty("0") ? 1 : 0;
      if (branded) return this.compileType(branded, { ...annotation, keywords: { minItems, ...annotation.keywords } });
    }
    if (!(flags & TypeFlags.StructuredType)) throw this.createError(type, "has no generator");
    return compileBuiltInType(this, type, annotation) ?? this.compileObject(type, annotation);
  }

  private compileGenericType(type: Type, annotation: Annotation): Json {
    if (type.isIndexType()) {
      const target = type.getTarget();
      const names =
        this.checker
          .getBaseConstraintOfType(target)
          ?.getProperties()
          .map(({ name }) => name) ?? [];
      if (names.length > 0) return { enum: names.filter((name) => !name.startsWith("__@")) };
      const valueSchema = this.compileIndexValue(target, annotation);
      this.context.definitions[this.getTypeParameterName(target)] = {
        type: "object",
        properties: Object.fromEntries(GENERIC_KEYS.map((key) => [key, valueSchema])),
        required: GENERIC_KEYS,
        additionalProperties: false,
      };
      return { enum: GENERIC_KEYS };
    }
    const constraint = type.isTypeParameter() ? type.getConstraint() : this.checker.getBaseConstraintOfType(type);
    const isConstrained = constraint && constraint.id !== type.id && !(constraint.flags & TypeFlags.AnyOrUnknown);
    if (!type.isTypeParameter()) {
      if (isConstrained) return this.compileType(constraint, annotation);
      if (type.isIndexedAccessType()) return this.compileIndexValue(type.getObjectType(), annotation);
      if (type.isSubstitutionType()) return this.compileType(type.getBaseType(), annotation);
      throw this.createError(type, "depends on a type argument");
    }
    const isKeyless =
      isConstrained &&
      constraint.flags & (TypeFlags.Object | TypeFlags.NonPrimitive) &&
      constraint.getProperties().length === 0;
    if (isConstrained && !isKeyless) return this.compileType(constraint, annotation);
    const index = this.typeParameterNames.size;
    const schema = isConstrained ? this.compileType(constraint, annotation) : undefined;
    // A later occurrence of `keyof T` replaces this definition.
    const name = this.getTypeParameterName(type);
    this.context.definitions[name] ??= schema ?? this.context.instantiateTypeParameter(index);
    return createReference(name);
  }

  private getTypeParameterName(type: Type): string {
    return this.typeParameterNames.getOrInsertComputed(
      type.id,
      () => `${this.context.prefix}T-${this.typeParameterNames.size}`,
    );
  }

  /** Returns the schema of the property values of the generic type `objectType`. */
  private compileIndexValue(objectType: Type, { name }: Annotation): Json {
    const valueType = this.checker.getBaseConstraintOfType(objectType)?.getStringIndexType();
    return valueType && !(valueType.flags & TypeFlags.AnyOrUnknown)
      ? this.compileType(valueType, { name, keywords: {} })
      : this.context.instantiateTypeParameter(0);
  }

  /** Returns a reference to the definition of `type`, which `compile` creates once and may reference recursively. */
  private compileDefinition(type: Type, compile: () => Json): JsonObject {
    const { definitions, prefix } = this.context;
    const cachedResult = this.compiledObjects.get(type.id);
    if (cachedResult instanceof UnsupportedTypeError) throw cachedResult;
    if (cachedResult) return cachedResult;
    if (this.compiledObjects.size >= DEFINITION_COUNT_MAX) throw this.createError(type, "refers to too many types");
    const typeName = (type.getAliasSymbol() ?? type.getSymbol())?.name.replace(/\W|^_+/g, "") ?? "type";
    const name = `${prefix}${typeName}-${this.compiledObjects.size}`;
    this.compiledObjects.set(type.id, createReference(name));
    // If `compile` throws, the references that it has already created match no value.
    definitions[name] = false;
    try {
      definitions[name] = compile();
    } catch (error) {
      if (error instanceof UnsupportedTypeError) this.compiledObjects.set(type.id, error);
      throw error;
    }
    return createReference(name);
  }

  private compileObject(type: Type, annotation: Annotation): Json {
    const [signature] = type.getCallSignatures();
    const hasProperties = type.getProperties().some(({ flags }) => !(flags & SymbolFlags.Optional));
    if (type.getConstructSignatures().length > 0 || (signature && hasProperties))
      throw this.createError(type, "has no generator");
    const reference = this.compileDefinition(type, () => {
      if (signature) return compileCallback(this, signature, annotation);
      const symbol = type.getSymbol();
      return symbol && symbol.flags & SymbolFlags.Class
        ? this.compileInstance(type, symbol)
        : this.compileProperties(type, annotation);
    });
    return { ...reference, ...pickKeywords(annotation, RECORD_KEYWORDS) };
  }

  private compileProperties(type: Type, annotation: Annotation): Json {
    const properties: [string, Json][] = [];
    const required: string[] = [];
    for (const property of type.getProperties()) {
      const { name, flags, declarations } = property;
      const isOptional = (flags & SymbolFlags.Optional) !== 0;
      const propertyType = this.checker.getTypeOfSymbol(property);
      if (isOptional && propertyType.flags & (TypeFlags.Undefined | TypeFlags.Never)) continue;
      const [handle] = declarations;
      const declaration = handle && !isLibraryPath(handle.path) ? handle.resolve() : undefined;
      const schema = this.compileMember(name, isOptional, () => {
        if (name.startsWith("__@")) throw new UnsupportedTypeError("has a symbol as its key");
        return this.compileType(propertyType, readAnnotation(name, declaration), isOptional);
      });
      if (schema !== undefined) properties.push([name, schema]);
      if (!isOptional) required.push(name);
    }
    const schema = { type: "object", properties: Object.fromEntries(properties), required };
    const indexInfo = type.getIndexInfos().find(({ keyType }) => !(keyType.flags & TypeFlags.ESSymbolLike));
    const valueAnnotation = { name: annotation.name, keywords: {}, typeNode: listChildNodes(annotation)[1] };
    if (indexInfo && !(indexInfo.valueType.flags & TypeFlags.Never)) {
      const { keyType, valueType } = indexInfo;
      const record = createRecordSchema(this.compileType(valueType, valueAnnotation));
      if (keyType.flags & TypeFlags.String) return { ...schema, ...record };
      const pattern = keyType.isTemplateLiteralType() ? getTemplatePattern(keyType) : String.raw`^(?:0|[1-9]\d?)$`;
      return { ...schema, patternProperties: { [pattern]: record.additionalProperties }, additionalProperties: false };
    }
    if (indexInfo || type.getProperties().length > 0) return { ...schema, additionalProperties: false };
    if (!type.isMappedType()) return createReference("nonNullable");
    // A mapped type over a type parameter has no known keys.
    const record = createRecordSchema(this.compileType(type.getTemplateType(), valueAnnotation));
    return type.getConstraintType().isIndexType() ? { ...record, propertyNames: { enum: GENERIC_KEYS } } : record;
  }

  private compileInstance(type: Type, symbol: TypeScriptSymbol): Json {
    const location = findClassLocation(symbol, this.checker);
    if (!location) throw this.createError(type, "is a class that the project does not export");
    const constructors = listConstructors(this.checker.getTypeOfSymbol(symbol));
    if (constructors.length === 0) throw this.createError(type, "has no public constructor");
    const className = this.checker.typeToString(type).replace(/<.*/s, "");
    this.context.classes[className] ??= location;
    if (this.context.classes[className].file !== location.file)
      throw this.createError(type, "has the name of another class");
    const argumentSchemas = compileSupportedItems(constructors, (signature) => compileParameters(this, signature));
    return createTaggedSchema(
      "$Instance",
      createTupleSchema([{ const: className }, createUnionSchema(argumentSchemas)], 2),
    );
  }
}
