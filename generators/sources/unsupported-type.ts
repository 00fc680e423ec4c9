/** The error for a type that has no generator. */
import type { Json } from "../../src/core/json.ts";

/** `path` leads from the parameter to the type. */
export class UnsupportedTypeError extends Error {
  readonly path: readonly string[];

  constructor(message: string, path: readonly string[] = []) {
    super(message);
    this.path = path;
  }
}

export function formatUnsupportedType({ path, message }: UnsupportedTypeError): string {
  return path.length === 0 ? message : `parameter ${path.join(".")} ${message}`;
}

/** Returns the results of `compile` for those of `items` that are supported. Throws if none is. */
export function compileSupportedItems<Item, Schema extends Json>(
  items: readonly Item[],
  compile: (item: Item) => Schema,
): Schema[] {
  const errors: UnsupportedTypeError[] = [];
  const schemas = items.flatMap((item) => {
    try {
      return [compile(item)];
    } catch (error) {
      if (!(error instanceof UnsupportedTypeError)) throw error;
      errors.push(error);
      return [];
    }
  });
  if (schemas.length === 0 && errors.length > 0) throw errors[0];
  return schemas;
}
