/**
 * Third-party validators that share no code with the generator or the reference validator. Neither accesses the
 * network.
 */
import { removeUriSchemePlugin } from "@hyperjump/browser";
import "@hyperjump/json-schema/draft-04";
import "@hyperjump/json-schema/draft-06";
import "@hyperjump/json-schema/draft-07";
import "@hyperjump/json-schema/draft-2019-09";
import {
  registerSchema,
  setShouldValidateFormat,
  unregisterSchema,
  validate,
} from "@hyperjump/json-schema/draft-2020-12";
import "@hyperjump/json-schema/formats";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

for (const scheme of ["http", "https", "file"]) removeUriSchemePlugin(scheme);
setShouldValidateFormat(true);

const LATEST_DIALECT = "https://json-schema.org/draft/2020-12/schema";

/** `others` contains a [URI, schema] pair for each document that `schema` references. */
export async function createHyperjumpValidator(schema, { pointer = "", dialect = LATEST_DIALECT, others = [] } = {}) {
  const documents = [["https://validator.invalid/schema", schema], ...others];
  try {
    for (const [uri, document] of documents) registerSchema(document, uri, dialect);
    const validator = await validate(documents[0][0] + (pointer && `#${pointer}`));
    return (value) => validator(value).valid;
  } finally {
    for (const [uri] of documents) unregisterSchema(uri);
  }
}

export function createAjvValidator(schema) {
  return addFormats(new Ajv2020({ strict: false, logger: false, meta: false, validateSchema: false })).compile(schema);
}
