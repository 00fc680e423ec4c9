import type { Json } from "../core/json.ts";

/** A case of the `validators` suite. A schema without `$schema` is of draft 2020-12. */
export type ValidatorCase = {
  readonly schema: Json;
  readonly instance: Json;
  /** Set if the subject must assert `format`. Otherwise it may treat formats as annotations. */
  readonly assertFormats?: true;
};

/** A subject that rejects a schema by design throws an error whose message contains this string, and is excused. */
export const UNSUPPORTED_SCHEMA = "Unsupported schema";
