/** Describes how the exports of a module are called, from their types. */
import {
  type Checker,
  type Program,
  type Signature,
  SymbolFlags,
  type Type,
  TypeFlags,
  type Symbol as TypeScriptSymbol,
} from "typescript/sync";
import type { Json, JsonObject } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { NO_BOUNDARIES_KEYWORD } from "../schema/boundaries/schedule.ts";
import { createTaggedSchema } from "../value-schemas.ts";
import { type ClassLocation, isPublicMember, listConstructors } from "./class-symbols.ts";
import {
  bundleDefinitions,
  createCommonDefinitions,
  createRecordSchema,
  createReference,
  createTupleSchema,
  createUnionSchema,
  type Dictionary,
  SHALLOW_UNKNOWN_SCHEMA,
} from "./common-schemas.ts";
import { isLibraryPath, type TypedNode } from "./jsdoc.ts";
import { compileParameters } from "./parameter-types.ts";
import { CURRIED_KEY, INVOKE_METHOD } from "./reserved-names.ts";
import { TypeCompiler } from "./type-compiler.ts";
import { compileSupportedItems, formatUnsupportedType, UnsupportedTypeError } from "./unsupported-type.ts";

/** The instantiations of an unconstrained type parameter of a function. Most callers use one type for all values. */
const TYPE_ARGUMENTS: readonly Json[] = [
  createReference("number"),
  createReference("string"),
  createRecordSchema(createReference("number")),
  createReference("unknown"),
];

/** An exported function or class. `path` is the export name, followed by a member name for a static method. */
export interface CallableExport {
  readonly path: readonly string[];
  /** The file that declares the export, which differs from the exporting file for a re-export. */
  readonly declarationFile: string;
  /** Identifies the declaration across its re-exports. */
  readonly declarationKey: string;
  readonly type: Type;
  readonly checker: Checker;
}

/** The cases of a callable export. Every schema describes an argument array. */
export interface Operation {
  /** The TypeScript signature, for messages. */
  readonly signature: string;
  readonly isClass: boolean;
  readonly parameters: JsonObject;
  /** True if arguments can contain callbacks or instances. */
  readonly hasPlaceholders: boolean;
  /** Set for a class, and for a function that returns a function or an object of methods. */
  readonly methods?: Readonly<Record<string, JsonObject>>;
  /** The public getters and fields of an instance. */
  readonly properties: readonly string[];
  readonly classes: Readonly<Record<string, ClassLocation>>;
  /** The methods that are never called, with the reason for each. */
  readonly skippedMethods: Readonly<Record<string, string>>;
  /** The optional parameters and properties that are never generated. */
  readonly omittedNames: readonly string[];
}

function isCallableType(type: Type): boolean {
  return type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0;
}

function isProjectSymbol({ declarations }: TypeScriptSymbol): boolean {
  return declarations.some(({ path }) => !isLibraryPath(path));
}

function isPublicName(member: TypeScriptSymbol): boolean {
  return !member.name.startsWith("_") && isProjectSymbol(member) && isPublicMember(member);
}

/** Returns the functions and classes that `file` exports, including the methods of exported objects and classes. */
export function listCallableExports(
  program: Program,
  file: string,
  shouldInclude: (name: string) => boolean = () => true,
): CallableExport[] {
  const { checker } = program.getProject();
  const moduleSymbol = checker.getSymbolOfSourceFile(file);
  if (!moduleSymbol) return [];

  function listCallables(path: readonly string[], exported: TypeScriptSymbol): CallableExport[] {
    const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    if (!(symbol.flags & SymbolFlags.Value) || symbol.flags & SymbolFlags.Enum) return [];
    const declaredType = checker.getTypeOfSymbol(symbol);
    // A member such as `{ parse }` resolves to the function or class with that name.
    const typeSymbol = path.length > 1 ? declaredType.getSymbol() : undefined;
    const isAlias = typeSymbol?.name === symbol.name && typeSymbol.flags & (SymbolFlags.Function | SymbolFlags.Class);
    const { valueDeclaration, declarations } = isAlias && isProjectSymbol(typeSymbol) ? typeSymbol : symbol;
    const handle = valueDeclaration ?? declarations[0];
    const declaration: TypedNode | undefined = handle?.resolve();
    // Use the initializer's type, because an `any` or unresolved annotation would hide that the export is a function.
    const initializer = declaredType.flags & TypeFlags.Any ? declaration?.initializer : undefined;
    const type = initializer ? checker.getTypeAtLocation(initializer) : declaredType;
    const declarationFile = declaration?.getSourceFile().fileName ?? file;
    const declarationKey = `${declarationFile}:${handle?.index ?? path}`;
    const members = path.length > 1 || !type.isObjectType() ? [] : type.getProperties().filter(isPublicName);
    // The properties of `module.exports` are the named exports of a CommonJS module.
    const parentPath = exported.name === "export=" ? [] : path;
    return [
      ...(isCallableType(type) || (type.isErrorType() && path.length === 1)
        ? [{ path, declarationFile, declarationKey, type, checker }]
        : []),
      ...members.flatMap((member) => listCallables([...parentPath, member.name], member)),
    ];
  }

  const assignedExport = moduleSymbol.getExports().get("export=" as never);
  return assignedExport
    ? listCallables(["default"], assignedExport).filter(({ path }) => shouldInclude(path[0]))
    : checker
        .getExportsOfModule(moduleSymbol)
        .filter(({ name }) => shouldInclude(name))
        .flatMap((symbol) => listCallables([symbol.name], symbol));
}

/** Returns the signatures of the methods of `type`, by name. A function has the method `INVOKE_METHOD`. */
function getMethodSignatures(type: Type, checker: Checker): Map<string, readonly Signature[]> {
  const entries = type
    .getProperties()
    .filter(isPublicName)
    .map((member) => [member.name, checker.getTypeOfSymbol(member).getCallSignatures()] as const);
  const iterator = type
    .getProperties()
    .find((member) => member.name.startsWith("__@iterator") && isProjectSymbol(member));
  const iteratorEntry = [
    "Symbol.iterator",
    iterator ? checker.getTypeOfSymbol(iterator).getCallSignatures() : [],
  ] as const;
  const allEntries = [[INVOKE_METHOD, type.getCallSignatures()] as const, iteratorEntry, ...entries];
  return new Map(allEntries.filter(([, { length }]) => length > 0));
}

/** Returns true if a value of `type` can be observed only by calling it or one of its methods. */
function isClosureType(type: Type, checker: Checker): boolean {
  if (!(type.flags & (TypeFlags.Object | TypeFlags.Intersection))) return false;
  if ((type.getSymbol()?.flags ?? 0) & SymbolFlags.Class) return false;
  return (
    type.getCallSignatures().length > 0 || 2 * getMethodSignatures(type, checker).size > type.getProperties().length
  );
}

/**
 * If `signature` returns a function, such as the data-last overload of a utility, arguments are generated for that
 * function too.
 */
function compileCall(compiler: TypeCompiler, signature: Signature): JsonObject {
  const parameters = compileParameters(compiler, signature);
  const [returnedSignature] = signature.getReturnType().getCallSignatures();
  if (!returnedSignature) return parameters;
  const calls = createTupleSchema([parameters, compileParameters(compiler, returnedSignature)], 2);
  return createTupleSchema([createTaggedSchema(CURRIED_KEY, calls)], 1);
}

/** Throws `UnsupportedTypeError` if no signature of the export can be generated. */
export function compileOperation({ type, checker }: CallableExport, dictionary: Dictionary): Operation {
  if (type.isErrorType())
    throw new UnsupportedTypeError("TypeScript cannot resolve its type. Install the dependencies");
  const isClass = type.getCallSignatures().length === 0;
  const signatures = isClass ? listConstructors(type) : type.getCallSignatures();
  if (signatures.length === 0) throw new UnsupportedTypeError("it is abstract, or its constructor is not public");
  const shared = {
    checker,
    definitions: createCommonDefinitions(dictionary),
    classes: {},
    omittedNames: new Set<string>(),
    usesNonFinite: dictionary.usesNonFinite,
  };
  const compileOverloads = (compiler: TypeCompiler, overloads: readonly Signature[]): Json[] =>
    compileSupportedItems(overloads, (signature) => compileParameters(compiler, signature));
  const bundleSchemas = (schemas: readonly Json[]): JsonObject =>
    bundleDefinitions(createUnionSchema(schemas) as JsonObject, shared.definitions);
  const createOperation = (schemas: readonly Json[], members?: Partial<Operation>): Operation => ({
    signature: signatures.map((signature) => checker.signatureToString(signature)).join("; "),
    parameters: bundleSchemas(schemas),
    isClass,
    hasPlaceholders: /"\$(?:Function|Instance)"/.test(
      stringifyJson([shared.definitions, schemas, members?.methods ?? null]),
    ),
    properties: [],
    skippedMethods: {},
    ...members,
    classes: shared.classes,
    omittedNames: [...shared.omittedNames],
  });

  const instanceType = signatures[0].getReturnType();
  if (isClass || signatures.every((signature) => isClosureType(signature.getReturnType(), checker))) {
    // All calls of a sequence share one instantiation: numbers, or string keys and arbitrary values.
    const typeParameterCount = signatures[0].getTypeParameters().length;
    const instantiateTypeParameter = (index: number): Json =>
      createReference(typeParameterCount < 2 ? "number" : index === 0 ? "string" : "unknown");
    const compiler = new TypeCompiler({ ...shared, prefix: "", instantiateTypeParameter });
    shared.definitions.unknown = SHALLOW_UNKNOWN_SCHEMA;
    const constructorSchemas = compileOverloads(compiler, signatures);
    const methodSignatures = getMethodSignatures(instanceType, checker);
    const skippedMethods: Record<string, string> = {};
    const methodSchemas = [...methodSignatures].flatMap(([name, overloads]) => {
      try {
        return [[name, compileOverloads(compiler, overloads)] as const];
      } catch (error) {
        if (!(error instanceof UnsupportedTypeError)) throw error;
        skippedMethods[name] = formatUnsupportedType(error);
        return [];
      }
    });
    const methods = Object.fromEntries(methodSchemas.map(([name, schemas]) => [name, bundleSchemas(schemas)]));
    const memberNames = instanceType
      .getProperties()
      .filter(isPublicName)
      .map(({ name }) => name);
    const properties = memberNames.filter((name) => !methodSignatures.has(name));
    return createOperation(constructorSchemas, { methods, properties, skippedMethods });
  }

  const schemas: Json[] = [];
  for (const [index, typeArgument] of TYPE_ARGUMENTS.entries()) {
    let isGeneric = false;
    const instantiateTypeParameter = (): Json => {
      isGeneric = true;
      return typeArgument;
    };
    const compiler = new TypeCompiler({ ...shared, prefix: index === 0 ? "" : `${index}-`, instantiateTypeParameter });
    const overloadSchemas = compileSupportedItems(signatures, (signature) => compileCall(compiler, signature));
    // Every instantiation has the limits of the first.
    schemas.push(...overloadSchemas.map((schema) => ({ ...schema, [NO_BOUNDARIES_KEYWORD]: index > 0 })));
    if (!isGeneric) break;
  }
  return createOperation(schemas);
}
