/** Loads Estamora profile bundles, vectors and assertion sets. Errors include the file and line. */
import { type Dirent, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Profile, SPEC_VERSION } from "../contracts/estamora/profile.ts";
import { BUNDLE_FILES, type Manifest, validateManifest } from "../contracts/estamora/profile-shape.ts";
import { createValidationError, findDuplicateIndex } from "../contracts/estamora/shape.ts";
import { type Assertion, type Vector, WILDCARD } from "../contracts/estamora/vector.ts";
import { validateAssertionSet } from "../contracts/estamora/vector-shape.ts";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import type { JsonObject } from "../core/json.ts";
import type { ValidationError } from "../core/suite.ts";
import { validateBundleVector } from "../evaluators/vectors/bundle-vector-rules.ts";
import { validateProfile } from "../evaluators/vectors/profile-rules.ts";
import { validateVector } from "../evaluators/vectors/vector-rules.ts";
import { createDocumentError, type Document, readDocument, readDocuments } from "./documents.ts";

// These limits equal Estamora's, so that any corpus that Quarrel loads also loads in Estamora.
const MAX_FILE_BYTES = 8 * 2 ** 20;
const MAX_DIRECTORY_DEPTH = 8;
const MAX_VECTORS_PER_DIRECTORY = 10_000;

function throwIfValidationError(document: Document, validationError: ValidationError | undefined): void {
  if (validationError) throw createDocumentError(document, validationError.path, validationError.reason);
}

function readManifest(directory: string): Manifest {
  const document = readDocument(join(directory, "profile.yaml"), MAX_FILE_BYTES);
  throwIfValidationError(document, validateManifest(document.value));
  const manifest = document.value as Manifest;
  if (manifest.estamora_spec_version !== SPEC_VERSION) {
    throw createDocumentError(
      document,
      ["estamora_spec_version"],
      `only version ${SPEC_VERSION} of the format is supported`,
    );
  }
  const parent = basename(dirname(resolve(directory)));
  if (basename(resolve(directory)) === manifest.profile.version && parent !== manifest.profile.id) {
    throw createDocumentError(
      document,
      ["profile", "id"],
      `the parent of a version directory must be named after the profile id, not ${parent}`,
    );
  }
  return manifest;
}

function readProfile(directory: string, manifest: Manifest): Profile {
  const documents = new Map<string | number, Document>();
  const { id, version } = manifest.profile;
  const profile: Record<string, unknown> = { id, version };
  for (const [key, { list, shape }] of Object.entries(BUNDLE_FILES)) {
    const document = readDocument(join(directory, manifest.includes[key as keyof typeof BUNDLE_FILES]), MAX_FILE_BYTES);
    throwIfValidationError(document, shape(document.value));
    documents.set(list, document);
    profile[list] = (document.value as JsonObject)[list];
  }
  const validationError = validateProfile(profile as Profile);
  if (validationError) throwIfValidationError(documents.get(validationError.path[0]) as Document, validationError);
  return profile as Profile;
}

/** Loads the profile of the bundle in `directory`. Its vector directories are not read and need not exist. */
export function loadProfile(directory: string): Profile {
  return readProfile(directory, readManifest(directory));
}

function parseVector(document: Document, profile: Profile): Vector {
  throwIfValidationError(document, validateVector(document.value, profile));
  return document.value as Vector;
}

/** Loads every vector in a YAML, JSON or JSON Lines file. */
export function loadVectors(file: string, profile: Profile): Vector[] {
  return readDocuments(file).map((document) => parseVector(document, profile));
}

export function loadAssertions(file: string): readonly Assertion[] {
  const document = readDocument(file, MAX_FILE_BYTES);
  throwIfValidationError(document, validateAssertionSet(document.value));
  return (document.value as { readonly assertions: readonly Assertion[] }).assertions;
}

function readDirectoryEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch (error) {
    throw new UsageError(
      `${directory}: the profile lists this vector directory, but it cannot be read: ${getErrorMessage(error)}`,
    );
  }
}

/** Returns the YAML files under `directory`, without following symbolic links. */
function findYamlFiles(directory: string, depth = 1): string[] {
  if (depth > MAX_DIRECTORY_DEPTH)
    throw new UsageError(`${directory}: deeper than the limit of ${MAX_DIRECTORY_DEPTH} directories`);
  return readDirectoryEntries(directory).flatMap((entry) => {
    const path = join(directory, entry.name);
    if (entry.isDirectory()) return findYamlFiles(path, depth + 1);
    return entry.isFile() && entry.name.endsWith(".yaml") ? [path] : [];
  });
}

interface CorpusFile {
  readonly file: string;
  /** Validates the rules specific to the directory that contains `file`. */
  readonly validateDirectoryRules: (vector: Vector) => ValidationError | undefined;
}

function listCorpusFiles(
  directory: string,
  validateDirectoryRules: CorpusFile["validateDirectoryRules"],
): CorpusFile[] {
  const files = findYamlFiles(directory);
  if (files.length === 0 || files.length > MAX_VECTORS_PER_DIRECTORY) {
    throw new UsageError(`${directory}: contains ${files.length} vectors, expected 1 to ${MAX_VECTORS_PER_DIRECTORY}`);
  }
  return files.map((file) => ({ file, validateDirectoryRules }));
}

function validateSharedVector(setName: string, vector: Vector): ValidationError | undefined {
  const expectedProfile = setName === "common" ? WILDCARD : setName;
  return vector.profile === expectedProfile
    ? undefined
    : createValidationError(`must be "${expectedProfile}" in the shared set ${setName}`, "profile");
}

/**
 * Loads a bundle and all the vectors that it lists, sorted by path. Shared vectors are in `../../../vectors`, relative
 * to `directory`.
 */
export function loadCorpus(directory: string): { profile: Profile; vectors: Vector[] } {
  const { profile, vectors } = readCorpus(directory);
  return { profile, vectors };
}

/** Like `loadCorpus`, and also returns the document of each vector. */
export function readCorpus(directory: string): { profile: Profile; vectors: Vector[]; documents: Document[] } {
  const manifest = readManifest(directory);
  const profile = readProfile(directory, manifest);
  const bundleFiles = manifest.includes.vectors.flatMap((name) =>
    listCorpusFiles(resolve(directory, "vectors", name), (vector) => validateBundleVector(vector, profile)),
  );
  const sharedFiles = manifest.includes.shared_vectors.flatMap((setName) =>
    listCorpusFiles(resolve(directory, "../../../vectors", setName), (vector) => validateSharedVector(setName, vector)),
  );
  const files = [...bundleFiles, ...sharedFiles].sort((left, right) => (left.file < right.file ? -1 : 1));
  const documents = files.map(({ file }) => readDocument(file, MAX_FILE_BYTES));
  const vectors = documents.map((document, index) => {
    const vector = parseVector(document, profile);
    throwIfValidationError(document, files[index].validateDirectoryRules(vector));
    return vector;
  });
  const duplicateIndex = findDuplicateIndex(vectors.map(({ id }) => id));
  if (duplicateIndex !== -1)
    throw createDocumentError(documents[duplicateIndex], ["id"], "another vector of the corpus has this id");
  return { profile, vectors, documents };
}
