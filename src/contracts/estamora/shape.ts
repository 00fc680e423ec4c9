/**
 * Validator combinators that express the constraints of Estamora's JSON Schemas. A `Shape` needs no compilation, which
 * keeps startup fast. It selects a union branch by its tag, so a validation error names the exact invalid field.
 */
import { isArray, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";

/** Returns the first validation error in `value`, or undefined. `depth` is the number of enclosing objects. */
export type Shape = (value: Json, depth?: number) => ValidationError | undefined;
export type Fields = Readonly<Record<string, Shape>>;

/** Twice the nesting limit for files. Prevents a value built in memory from overflowing the call stack. */
const MAX_OBJECT_NESTING = 1000;

export function createValidationError(reason: string, ...path: (string | number)[]): ValidationError {
  return { path, reason };
}

/** Returns `validationError` with `path` prepended to its path. */
export function prefixErrorPath(
  validationError: ValidationError | undefined,
  ...path: (string | number)[]
): ValidationError | undefined {
  return validationError && { path: [...path, ...validationError.path], reason: validationError.reason };
}

export function createShape(description: string, isValid: (value: Json) => boolean): Shape {
  return (value) => (isValid(value) ? undefined : createValidationError(`must be ${description}`));
}

export const validateAnyValue: Shape = () => undefined;
export const validateString = createShape("a string", (value) => typeof value === "string");
export const validateBoolean = createShape("true or false", (value) => typeof value === "boolean");

export function createIntegerShape(min: number, max = Number.POSITIVE_INFINITY): Shape {
  return createShape(
    Number.isFinite(max) ? `an integer from ${min} to ${max}` : `an integer of at least ${min}`,
    (value) => (typeof value === "bigint" || Number.isInteger(value)) && Number(value) >= min && Number(value) <= max,
  );
}

export function createEnumShape(...choices: readonly string[]): Shape {
  return createShape(`one of ${choices.join(", ")}`, (value) => choices.includes(value as string));
}

export function createPatternShape(description: string, pattern: { test(value: string): boolean }): Shape {
  return createShape(description, (value) => typeof value === "string" && pattern.test(value));
}

/** `min` and `max` are lengths in code points, as in JSON Schema. */
export function createStringShape(min: number, max = Number.POSITIVE_INFINITY): Shape {
  const bounds = Number.isFinite(max) ? `of ${min} to ${max} characters` : `of at least ${min} characters`;
  return createPatternShape(`a string ${bounds}`, {
    test(value: string): boolean {
      const length = value.replace(/[\u{10000}-\u{10ffff}]/gu, " ").length;
      return length >= min && length <= max;
    },
  });
}

export function combineShapes(validateFirst: Shape, validateSecond: Shape): Shape {
  return (value, depth) => validateFirst(value, depth) ?? validateSecond(value, depth);
}

/** Adds a cross-field constraint. `validateValue` runs only if the value satisfies `shape`. */
export function refineShape<Validated>(
  shape: Shape,
  validateValue: (value: Validated) => ValidationError | undefined,
): Shape {
  return combineShapes(shape, (value) => validateValue(value as Validated));
}

/** Defers `getShape`, for recursive definitions. */
export function createLazyShape(getShape: () => Shape): Shape {
  return (value, depth) => getShape()(value, depth);
}

export function createArrayShape(validateItem: Shape, min = 0): Shape {
  return (value, depth) => {
    if (!isArray(value)) return createValidationError("must be an array");
    if (value.length < min)
      return createValidationError(`must have at least ${min} ${min === 1 ? "entry" : "entries"}`);
    for (let index = 0; index < value.length; index++) {
      const validationError = validateItem(value[index], depth);
      if (validationError) return prefixErrorPath(validationError, index);
    }
    return undefined;
  };
}

/** Returns the index of the first key that equals an earlier key, or -1. */
export function findDuplicateIndex(keys: readonly unknown[]): number {
  const seen = new Set();
  for (const [index, key] of keys.entries()) {
    if (seen.has(key)) return index;
    seen.add(key);
  }
  return -1;
}

/** Accepts an array of unique strings. */
export function createUniqueArrayShape(validateItem: Shape, min = 0): Shape {
  return refineShape<string[]>(createArrayShape(validateItem, min), (items) => {
    const index = findDuplicateIndex(items);
    return index === -1 ? undefined : createValidationError("repeats an earlier entry", index);
  });
}

function createObjectGuard(validateValue: (value: JsonObject, depth: number) => ValidationError | undefined): Shape {
  return (value, depth = 0) => {
    if (!isObject(value)) return createValidationError("must be an object");
    if (depth >= MAX_OBJECT_NESTING) return createValidationError(`is nested deeper than ${MAX_OBJECT_NESTING} levels`);
    return validateValue(value, depth + 1);
  };
}

export function createDictionaryShape(validateKey: Shape, validateEntry: Shape): Shape {
  return createObjectGuard((value, depth) => {
    for (const name in value) {
      const keyError = validateKey(name);
      if (keyError) return createValidationError(`the name ${keyError.reason}`, name);
      const validationError = validateEntry(value[name], depth);
      if (validationError) return prefixErrorPath(validationError, name);
    }
    return undefined;
  });
}

/**
 * Accepts an object with the given fields. Other fields are rejected unless `validateAdditional` is given. A field set
 * to undefined counts as absent.
 */
export function createObjectShape(required: Fields, optional: Fields = {}, validateAdditional?: Shape): Shape {
  const fields = new Map(Object.entries({ ...required, ...optional }));
  const requiredNames = Object.keys(required);
  const rejectUnknownField: Shape = () =>
    createValidationError(`is not a known field; the fields are ${[...fields.keys()].join(", ")}`);
  return createObjectGuard((value, depth) => {
    for (const name in value) {
      const validationError =
        value[name] === undefined
          ? undefined
          : (fields.get(name) ?? validateAdditional ?? rejectUnknownField)(value[name], depth);
      if (validationError) return prefixErrorPath(validationError, name);
    }
    for (const name of requiredNames)
      if (value[name] === undefined) return createValidationError(`lacks the field ${name}`);
    return undefined;
  });
}

/** Accepts a union of objects discriminated by `kind`. */
export function createUnionShape(
  variants: Readonly<Record<string, readonly [required: Fields, optional?: Fields]>>,
): Shape {
  const kind = createEnumShape(...Object.keys(variants));
  const shapes = new Map<Json, Shape>();
  for (const [name, [required, optional]] of Object.entries(variants)) {
    shapes.set(name, createObjectShape({ kind: validateAnyValue, ...required }, optional));
  }
  const validateUnknownKind = createObjectShape({ kind }, {}, validateAnyValue);
  return (value, depth) =>
    (shapes.get((value as JsonObject | null)?.kind ?? null) ?? validateUnknownKind)(value, depth);
}

/** Validates that `field` is present if and only if `isRequired` is true. */
export function validateConditionalField(
  conditionDescription: string,
  isRequired: boolean,
  value: object,
  field: string,
): ValidationError | undefined {
  if (isRequired === ((value as JsonObject)[field] !== undefined)) return undefined;
  return isRequired
    ? createValidationError(`needs the field ${field} ${conditionDescription}`)
    : createValidationError(`is allowed only ${conditionDescription}`, field);
}
