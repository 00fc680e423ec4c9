/** Compiles the parameters of a signature to the schema of its argument array. */
import { isIdentifier, isObjectBindingPattern, SyntaxKind } from "typescript/ast";
import { type Signature, type Type, TypeFlags } from "typescript/sync";
import { isObject, type Json, type JsonObject } from "../../src/core/json.ts";
import { UNDEFINED_SCHEMA } from "../value-schemas.ts";
import { createReference, createTupleSchema, createUnionSchema } from "./common-schemas.ts";
import { type Annotation, readAnnotation, type TypedNode } from "./jsdoc.ts";
import type { TypeCompiler } from "./type-compiler.ts";
import { compileSupportedItems, UnsupportedTypeError } from "./unsupported-type.ts";

const REST_COUNT_MAX = 12;

/** Returns the schema of the argument array. It ends before the first optional parameter that is unsupported. */
export function compileParameters(compiler: TypeCompiler, signature: Signature): JsonObject {
  const { checker } = compiler;
  if (requiresReceiver(compiler, signature)) throw new UnsupportedTypeError("requires a receiver", ["this"]);
  const parameters = signature.getParameters();
  const schemas: Json[] = [];
  let requiredCount = 0;
  for (const [index, parameter] of parameters.entries()) {
    const declaration: TypedNode | undefined = parameter.valueDeclaration?.resolve();
    const name = parameter.name.replace(/^__\d+$/, `#${index + 1}`);
    const isLast = index === parameters.length - 1;
    const isRest = isLast && signature.hasRestParameter;
    const isOptional = declaration?.kind === SyntaxKind.Parameter && checker.isOptionalParameter(declaration as never);
    const type = checker.getTypeOfSymbol(parameter);
    const annotation = readAnnotation(name, declaration);
    const schema = compiler.compileMember(name, isOptional, () => {
      const elementType = isRest ? (type.getNumberIndexType() ?? type) : type;
      const isImplicitAny = elementType.flags & TypeFlags.Any && !elementType.isErrorType() && !declaration?.type;
      if (isImplicitAny && declaration) throw new UnsupportedTypeError("has no type annotation");
      if (isRest)
        return createUnionSchema(
          compileRestParameter(compiler, type, annotation).map((rest) => appendRestItems(schemas, requiredCount, rest)),
        );
      const definedSchema = addDestructuredKeys(compiler.compileType(type, annotation, isOptional), type, declaration);
      // An optional parameter that is not the last can be skipped only with an explicit `undefined`.
      return isOptional && !isLast ? { anyOf: [definedSchema, UNDEFINED_SCHEMA] } : definedSchema;
    });
    if (schema === undefined) break;
    if (isRest) return schema as JsonObject;
    schemas.push(schema);
    if (!isOptional) requiredCount = schemas.length;
  }
  return createTupleSchema(schemas, requiredCount);
}

function requiresReceiver({ checker }: TypeCompiler, signature: Signature): boolean {
  const parameter = signature.getThisParameter();
  const type = parameter && checker.getTypeOfSymbol(parameter);
  const constraint = type && type.flags & TypeFlags.Instantiable ? checker.getBaseConstraintOfType(type) : type;
  return constraint !== undefined && !(constraint.flags & (TypeFlags.VoidLike | TypeFlags.AnyOrUnknown));
}

/** Returns an array schema for each member of a union of tuples. */
function compileRestParameter(compiler: TypeCompiler, type: Type, annotation: Annotation): JsonObject[] {
  const constraint = type.isTypeParameter() ? (compiler.checker.getBaseConstraintOfType(type) ?? type) : type;
  return compileSupportedItems(constraint.isUnionType() ? constraint.getTypes() : [constraint], (member) => {
    const schema = compiler.compileType(member, annotation);
    // If `schema` is not an array, `member` is `any` or generic, as in `Parameters<F>`, so any items are allowed.
    return isObject(schema) && schema.type === "array" ? schema : { type: "array", items: createReference("unknown") };
  });
}

/** Returns the schema of an array of `schemas`, followed by the items of the array schema `rest`. */
function appendRestItems(schemas: readonly Json[], requiredCount: number, rest: JsonObject): JsonObject {
  const { prefixItems = [], minItems = 0, maxItems, items } = rest as Record<string, never>;
  return {
    ...createTupleSchema([...schemas, ...prefixItems], requiredCount, items),
    minItems: minItems > 0 ? schemas.length + minItems : requiredCount,
    ...(items !== false && { maxItems: schemas.length + (maxItems ?? Math.max(minItems, REST_COUNT_MAX)) }),
  };
}

/** If a record parameter is destructured, adds the keys of its binding pattern to `schema`. */
function addDestructuredKeys(schema: Json, type: Type, declaration: TypedNode | undefined): Json {
  const pattern = declaration?.name;
  if (!pattern || !isObjectBindingPattern(pattern) || !type.getStringIndexType()) return schema;
  const keys = pattern.elements.flatMap(({ propertyName, name, dotDotDotToken }) => {
    const key = propertyName ?? name;
    return key && isIdentifier(key) && !dotDotDotToken ? [key.text] : [];
  });
  return { allOf: [schema], properties: Object.fromEntries(keys.map((key) => [key, true])) };
}
