/** Extracts the cases from a user-supplied document. */
import { restoreBigints } from "../core/bigints.ts";
import { isArray, isObject, type Json, type JsonObject } from "../core/json.ts";
import type { AnySuite } from "../core/suite.ts";
import { createDocumentError, type Document } from "../files/documents.ts";
import { FIXTURE_FORMAT } from "../fixtures/fixture.ts";

function getChildDocument(
  document: Document,
  segment: string | number,
  value: Json,
  source = document.source,
): Document {
  return { value, source, locatePath: (path) => document.locatePath([segment, ...path]) };
}

/** Returns the case of a fixture, or the document itself. Throws if that is not a valid case. */
function extractCase(inputDocument: Document, suite: AnySuite): Document {
  const { value } = inputDocument;
  const isFixture = isObject(value) && value.format === FIXTURE_FORMAT && value.case !== undefined;
  const document = isFixture
    ? getChildDocument(inputDocument, "case", (restoreBigints(value) as JsonObject).case)
    : inputDocument;
  const validationError = suite.validateCase?.(document.value);
  if (validationError)
    throw createDocumentError(document, validationError.path, `not a case of ${suite.name}: ${validationError.reason}`);
  return document;
}

/** Returns `document` as one case or, if it is an array of objects that is not itself a case, one case per item. */
export function extractCases(document: Document, suite: AnySuite): Document[] {
  const { value, source, isLine } = document;
  const isCaseArray =
    isArray(value) &&
    value.length > 0 &&
    value.every(isObject) &&
    // A suite with `expectsObjects` also generates arrays, to test their rejection, so a JSON Lines line is always one
    // case.
    (suite.expectsObjects ? !isLine : suite.validateCase?.(value)?.path.length === 0);
  if (!isCaseArray) return [extractCase(document, suite)];
  return value.map((item, index) => extractCase(getChildDocument(document, index, item, `${source}#/${index}`), suite));
}
