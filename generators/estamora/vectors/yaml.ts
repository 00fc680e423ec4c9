/** Serializes a vector as YAML that parses identically under YAML 1.1 and 1.2. */
import type * as Yaml from "yaml";
import { MAX_LENGTHS, type Vector } from "../../../src/contracts/estamora/vector.ts";
import { toSlug } from "../../../src/core/slug.ts";
import type { ExportedFile } from "../../../src/core/suite.ts";
import { loadYamlLibrary } from "../../../src/files/yaml.ts";

/**
 * YAML forbids some non-ASCII characters and treats others as line breaks, and the rest can be visually
 * indistinguishable.
 */
const NON_ASCII = /[^\0-~]/gu;
const LINE_WIDTH = 100;
const SUFFIX_LENGTH_MAX = 48;

function setScalarStyle(_key: unknown, scalar: Yaml.Scalar): void {
  const { value } = scalar;
  // Several parsers parse "-0" as the integer 0.
  if (Object.is(value, -0)) scalar.minFractionDigits = 1;
  if (typeof value !== "string") return;
  if (/[^ -~]/.test(value) || /^[-+.]?\d/.test(value)) scalar.type = "QUOTE_DOUBLE";
  else if (value.length > LINE_WIDTH && value.includes(" ")) scalar.type = "BLOCK_FOLDED";
}

function setSequenceStyle(_key: unknown, sequence: Yaml.YAMLSeq): void {
  sequence.flow = sequence.items.every((item) => loadYamlLibrary().isScalar(item) && !String(item.value).includes(":"));
}

export function toVectorFile(vector: Vector): ExportedFile {
  const { Document, visit } = loadYamlLibrary();
  const document = new Document(vector, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, { Scalar: setScalarStyle, Seq: setSequenceStyle });
  const text = document
    .toString({ lineWidth: LINE_WIDTH, flowCollectionPadding: false })
    .replace(NON_ASCII, (character) => `\\U${character.codePointAt(0)?.toString(16).padStart(8, "0")}`);
  return { name: `${vector.id}.yaml`, text };
}

/** Returns a vector id made of `prefix` and as much of the end of the finding `id` as fits. */
export function createVectorId(prefix: string, id: string): string {
  const suffix = toSlug(id, SUFFIX_LENGTH_MAX);
  return toSlug(`${prefix.slice(0, MAX_LENGTHS.id - 1 - suffix.length)}-${suffix}`, MAX_LENGTHS.id);
}
