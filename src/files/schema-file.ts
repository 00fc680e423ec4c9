/**
 * Compiles a user's schema, resolving references to local files and the official meta-schemas. Makes no network
 * requests.
 */
import { existsSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, posix, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type CompileOptions, compileSchema } from "../../oracles/json-schema/compile.ts";
import { parseDraftUri } from "../../oracles/json-schema/dialect.ts";
import { findResourceSchemaPointer } from "../../oracles/json-schema/extensions/kubernetes.ts";
import type { Draft, SchemaNode } from "../../oracles/json-schema/node.ts";
import {
  type DocumentRetriever,
  decodePercentEscapes,
  type SchemaDocument,
  splitReference,
} from "../../oracles/json-schema/registry.ts";
import { UsageError } from "../core/errors.ts";
import { getValueAt, isObject, type Json, type Path, toPointer } from "../core/json.ts";
import { readCommentedDocument } from "./documents.ts";
import { MAX_SCHEMA_BYTES } from "./limits.ts";

const META_SCHEMA_FILES: Readonly<Record<Draft, string>> = {
  4: "ajv-draft-04/dist/refs/json-schema-draft-04.json",
  6: "ajv/dist/refs/json-schema-draft-06.json",
  7: "ajv/dist/refs/json-schema-draft-07.json",
  2019: "ajv/dist/refs/json-schema-2019-09/schema.json",
  2020: "ajv/dist/refs/json-schema-2020-12/schema.json",
};
const VOCABULARY_META_SCHEMA = /^https:\/\/json-schema\.org\/draft\/(2019-09|2020-12)\/(meta\/[a-z-]+)$/;
const WRAPPED_SCHEMA_KEY = /^(?!contentSchema$|x-).*schema$/i;
const SCHEMA_EXTENSIONS = [".json", ".jsonc", ".yaml", ".yml"];

/** Loads the JSON or YAML schema at `source`, which is `FILE` or `FILE#/json/pointer`. */
export function loadSchema(
  source: string,
  options: Pick<CompileOptions, "assertFormats" | "defaultDraft" | "direction" | "formats"> = {},
): SchemaNode {
  const { file, pointer } = splitSource(source);
  const { value, name, uri } = readSchemaDocument(file);
  const node = compileSchema(value, {
    ...options,
    name,
    baseUri: uri,
    pointer: pointer || findResourceSchemaPointer(value),
    retrieve: createFileRetriever(),
  });
  const [nestedSchemaPath] = hasNoKeywords(node) ? findWrappedSchemas(node.source) : [];
  if (nestedSchemaPath === undefined) return node;
  const example = `${file}#${node.pointer}${toPointer(nestedSchemaPath)}`;
  throw new UsageError(`${source} contains schemas, but is not a schema. Specify one of them, such as ${example}`);
}

export function hasNoKeywords({
  id: _id,
  file: _file,
  pointer: _pointer,
  draft: _draft,
  source: _source,
  ...keywords
}: SchemaNode): boolean {
  return Object.values(keywords).every((setting) => setting === undefined);
}

/**
 * Returns the paths of the schemas in a wrapper document. As a schema, the wrapper would accept every value and test
 * nothing.
 */
function findWrappedSchemas(value: Json): Path[] {
  if (!isObject(value)) return [];
  const containerPaths = value.openapi ? [["components", "schemas"]] : value.swagger ? [["definitions"]] : [];
  return [
    ...containerPaths.flatMap((path) => Object.keys(getValueAt(value, path) ?? {}).map((name) => [...path, name])),
    ...Object.keys(value).flatMap((key) => (WRAPPED_SCHEMA_KEY.test(key) && isObject(value[key]) ? [[key]] : [])),
  ];
}

/** Compiles an in-memory schema. It can reference the meta-schemas, but not files. */
export function schemaOf(schema: Json, options: CompileOptions = {}): SchemaNode {
  return compileSchema(schema, { retrieve: getMetaSchema, ...options });
}

/** Splits `source` into a file and a JSON pointer. The file name may itself contain `#`. */
export function splitSource(source: string): { file: string; pointer: string } {
  let hashIndex = source.indexOf("#");
  while (hashIndex !== -1 && !isFile(source.slice(0, hashIndex))) hashIndex = source.indexOf("#", hashIndex + 1);
  if (hashIndex === -1 && !isFile(source)) hashIndex = source.indexOf("#");
  if (hashIndex === -1) return { file: source, pointer: "" };
  return { file: source.slice(0, hashIndex), pointer: decodePercentEscapes(source.slice(hashIndex + 1)) };
}

/** Returns the official meta-schema for `uri`, from the copies in Ajv. */
export function getMetaSchema(uri: string): SchemaDocument | undefined {
  const require = createRequire(import.meta.url);
  const draft = parseDraftUri(uri);
  if (draft) return { value: require(META_SCHEMA_FILES[draft]), name: uri, uri };
  const [, release, vocabularyPath] = VOCABULARY_META_SCHEMA.exec(uri) ?? [];
  const file =
    vocabularyPath && join(dirname(require.resolve("ajv")), "refs", `json-schema-${release}`, `${vocabularyPath}.json`);
  return file && isFile(file) ? { value: require(file), name: uri, uri } : undefined;
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function readSchemaDocument(file: string): SchemaDocument {
  return {
    value: readCommentedDocument(file, MAX_SCHEMA_BYTES).value,
    name: file,
    uri: pathToFileURL(resolve(file)).href,
  };
}

function getSchemaId({ value, uri }: SchemaDocument): string | undefined {
  const id = isObject(value) ? (value.$id ?? value.id) : undefined;
  return typeof id === "string" ? splitReference(id, uri)[0] : undefined;
}

/**
 * Resolves a URI by its path relative to the referrer, then by `$id` in the referrer's directory, then by base name.
 */
export function createFileRetriever(): DocumentRetriever {
  const documentsByDirectory = new Map<string, Map<string | undefined, SchemaDocument>>();
  return (uri, referrer) => {
    const metaSchema = getMetaSchema(uri);
    if (metaSchema || !referrer.uri.startsWith("file:") || !URL.canParse(uri)) return metaSchema;
    const target = new URL(uri);
    const relativeDocument = readRelativeDocument(referrer, getRelativePath(referrer, target));
    if (target.protocol === "file:" || (relativeDocument && getSchemaId(relativeDocument) === uri))
      return relativeDocument;
    const directory = dirname(referrer.name);
    if (!documentsByDirectory.has(directory)) documentsByDirectory.set(directory, indexDocumentsById(directory));
    const match = documentsByDirectory.get(directory)?.get(uri) ?? relativeDocument;
    if (match) return match;
    const baseNameMatch = readRelativeDocument(referrer, posix.basename(target.pathname));
    // Many files are named schema.json, so a match with `referrer` itself is ignored if `referrer` has a different
    // `$id`.
    return baseNameMatch?.uri === referrer.uri && getSchemaId(referrer) ? undefined : baseNameMatch;
  };
}

/**
 * Returns the path of `target` relative to the `$id` or file of `referrer`, if they have the same protocol and host.
 */
function getRelativePath(referrer: SchemaDocument, target: URL): string | undefined {
  const base = [getSchemaId(referrer), referrer.uri]
    .map((uri) => URL.parse(uri ?? ""))
    .find((url) => url?.protocol === target.protocol && url.host === target.host && url.pathname.startsWith("/"));
  return base ? posix.relative(new URL(".", base).pathname, target.pathname) : undefined;
}

/** Reads the document at `path`, relative to `referrer`. `path` is percent-encoded and may omit the file extension. */
function readRelativeDocument(referrer: SchemaDocument, path: string | undefined): SchemaDocument | undefined {
  if (path === undefined) return undefined;
  const stem = join(dirname(referrer.name), decodePercentEscapes(path));
  const file = ["", ...SCHEMA_EXTENSIONS].map((extension) => stem + extension).find(isFile);
  return file === undefined ? undefined : readSchemaDocument(file);
}

function indexDocumentsById(directory: string): Map<string | undefined, SchemaDocument> {
  const documents = new Map<string | undefined, SchemaDocument>();
  for (const name of readdirSync(directory).sort()) {
    const file = join(directory, name);
    if (!SCHEMA_EXTENSIONS.some((extension) => name.endsWith(extension)) || !isFile(file)) continue;
    try {
      const document = readSchemaDocument(file);
      documents.set(getSchemaId(document), document);
    } catch (error) {
      // An unreadable sibling file is not the referenced schema, so skip it.
      if (!(error instanceof UsageError)) throw error;
    }
  }
  return documents;
}
