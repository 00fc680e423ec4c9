import { Ajv2020 } from "ajv/dist/2020.js";
import type { JsonObject } from "../core/json.ts";

/**
 * Returns an Ajv validator for `schema` that ignores formats. It compiles on first use, so that importing an evaluator
 * stays cheap.
 */
export function createAjvValidator<Valid>(schema: JsonObject): (value: unknown) => value is Valid {
  const options = { ownProperties: true, strictTypes: false, validateFormats: false, validateSchema: false };
  let validateValue: ((value: unknown) => boolean) | undefined;
  return (value): value is Valid => {
    validateValue ??= new Ajv2020(options).compile(schema);
    return validateValue(value);
  };
}
