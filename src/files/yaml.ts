/** Parses YAML into JSON values, in time and memory that are linear in the size of the text. */
import { createRequire } from "node:module";
import type * as JsYaml from "js-yaml";
import type * as Yaml from "yaml";
import { UsageError } from "../core/errors.ts";
import { isObject, type Json, type Path, setOwnProperty, toPointer } from "../core/json.ts";
import { NUMBER_LENGTH_MAX, toExactInteger } from "../core/json-text.ts";
import type { Document } from "./documents.ts";
import { createDepthLimitError, createSizeLimitError, MAX_FILE_BYTES, MAX_NESTING_DEPTH } from "./limits.ts";

/** The maximum size of a YAML file. Parsing YAML takes about ten times the time and memory of parsing JSON. */
const MAX_YAML_BYTES = 32 * 2 ** 20;
/** Estimated size of a value, excluding its text, when aliases are expanded. */
const VALUE_BYTES = 16;
const INTEGER = /^(?:[-+]?\d+|0o[0-7]+|0x[\da-fA-F]+)$/;

type NodeEvent = JsYaml.ScalarEvent | JsYaml.SequenceEvent | JsYaml.MappingEvent;

/** A YAML anchor. `value` is undefined while the anchored node is being read. */
interface Anchor {
  value?: Json;
  bytes: number;
  height: number;
}

/**
 * Loads the library that writes YAML and tracks source ranges. It is loaded lazily, because loading it takes as long as
 * starting Node.
 */
export function loadYamlLibrary(): typeof Yaml {
  return createRequire(import.meta.url)("yaml");
}

export function getLineNumber(text: string, offset: number): number {
  let line = 1;
  for (let index = text.indexOf("\n"); index !== -1 && index < offset; index = text.indexOf("\n", index + 1)) line++;
  return line;
}

/** Returns the source range of the node at `path`, or of its nearest ancestor, in one JSON document. */
export function findSourceRange(text: string, path: Path): Yaml.Range | undefined {
  const document = loadYamlLibrary().parseDocument(normalizeLineEndings(text), { stringKeys: true, uniqueKeys: false });
  for (let length = path.length; length >= 0; length--) {
    const node = document.getIn(path.slice(0, length), true) as Yaml.Node | undefined;
    if (node?.range) return node.range;
  }
  return undefined;
}

/**
 * Normalizes the line endings of `text`. YAML defines a lone carriage return as a line break, but the library does not.
 */
function normalizeLineEndings(text: string): string {
  return text.replace(/\r(?!\n)/g, "\n");
}

export function parseYaml(rawText: string, name: string): Document[] {
  if (rawText.length > MAX_YAML_BYTES) throw createSizeLimitError(`${name}, as YAML`, MAX_YAML_BYTES);
  const text = normalizeLineEndings(rawText);
  const documents: Document[] = [];
  // Parser events use much more memory than values, so the text is parsed again when an error needs a location.
  const locatePath = (documentIndex: number, path: Path): string => {
    const reader = new YamlReader(text, name, [documentIndex, ...path]);
    reader.readDocuments();
    return `${name}:${getLineNumber(text, reader.targetOffset)}`;
  };
  let [line, previousOffset] = [1, 0];
  for (const [index, { value, offset }] of new YamlReader(text, name).readDocuments().entries()) {
    if (offset < 0) continue;
    line += getLineNumber(text.slice(previousOffset, offset), Infinity) - 1;
    previousOffset = offset;
    documents.push({ value, source: `${name}:${line}`, locatePath: (path) => locatePath(index, path) });
  }
  return documents.length === 1 ? [{ ...documents[0], source: name }] : documents;
}

/** Builds values from the parser's events. The library's own constructor rounds integers and converts keys. */
class YamlReader {
  /** The offset of the node at `targetPath`, or of its nearest ancestor. */
  targetOffset = 0;
  private readonly library: typeof JsYaml = createRequire(import.meta.url)("js-yaml");
  private readonly anchors = new Map<string, Anchor>();
  /** The index of the document, followed by the path in it. */
  private readonly path: (string | number)[] = [];
  private events: readonly JsYaml.Event[] = [];
  private eventIndex = 0;
  private expandedBytes = 0;
  /** The greatest depth within the node that is being read, with aliases expanded. */
  private maxDepth = 0;
  private readonly text: string;
  private readonly name: string;
  private readonly targetPath?: Path;

  constructor(text: string, name: string, targetPath?: Path) {
    this.text = text;
    this.name = name;
    this.targetPath = targetPath;
  }

  /** Returns the value and the offset of each document. The offset of an empty document is negative. */
  readDocuments(): { value: Json; offset: number }[] {
    this.events = this.parseEvents();
    const documents: { value: Json; offset: number }[] = [];
    while (this.eventIndex++ < this.events.length) {
      this.anchors.clear();
      const offset = this.getOffset();
      documents.push({ value: this.readChild(documents.length), offset });
      this.eventIndex++;
    }
    return documents;
  }

  private parseEvents(): JsYaml.Event[] {
    try {
      return this.library.parseEvents(this.text, { maxDepth: MAX_NESTING_DEPTH + 2 });
    } catch (error) {
      if (!(error instanceof this.library.YAMLException)) throw error;
      const offset = error.mark?.position ?? 0;
      if (error.reason.includes("maxDepth")) throw createDepthLimitError(this.formatLocation(offset));
      const typoOffset = this.text.lastIndexOf(":\u00a0", offset);
      if (typoOffset === -1) throw this.createError(offset, `not valid YAML: ${error.reason}`);
      throw this.createError(
        typoOffset,
        "not valid YAML: a no-break space follows a colon. Replace it with an ASCII space.",
      );
    }
  }

  private formatLocation(offset: number): string {
    return `${this.name}:${getLineNumber(this.text, offset)}`;
  }

  private createError(offset: number, cause: string): UsageError {
    return new UsageError(`${this.formatLocation(offset)}: ${cause}`);
  }

  /** Returns the offset of the next node. */
  private getOffset(): number {
    const event = this.events[this.eventIndex] as NodeEvent | JsYaml.AliasEvent;
    return "start" in event ? event.start : "valueStart" in event ? event.valueStart : event.anchorStart;
  }

  /** Consumes the end of the current collection, if that is the next event. */
  private consumeEnd(): boolean {
    return this.events[this.eventIndex].type === this.library.EVENT_ID.POP && ++this.eventIndex > 0;
  }

  private readChild(segment: string | number): Json {
    const { path, targetPath } = this;
    path.push(segment);
    if (
      targetPath &&
      this.getOffset() >= 0 &&
      path.every((current, index) => String(current) === String(targetPath[index]))
    )
      this.targetOffset = this.getOffset();
    const value = this.readNode();
    path.pop();
    return value;
  }

  private readNode(): Json {
    const { EVENT_ID } = this.library;
    const offset = this.getOffset();
    const event = this.events[this.eventIndex++] as NodeEvent | JsYaml.AliasEvent;
    const anchorName = event.anchorStart < 0 ? undefined : this.text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return this.readAlias(anchorName as string, offset);
    const [outerBytes, outerMaxDepth] = [this.expandedBytes, this.maxDepth];
    const anchor: Anchor = { bytes: 0, height: 0 };
    if (anchorName !== undefined) this.anchors.set(anchorName, anchor);
    this.maxDepth = 0;
    this.addNode(event.type === EVENT_ID.SCALAR ? event.valueEnd - event.valueStart : 0, 0, offset);
    const tag = event.tagStart < 0 ? "" : this.text.slice(event.tagStart, event.tagEnd);
    if (event.type === EVENT_ID.SCALAR) anchor.value = this.readScalar(event, tag);
    else if (!/^(?:|!|!!map|!!seq)$/.test(tag))
      throw this.createError(offset, `not valid YAML: Unresolved tag: ${tag}`);
    else anchor.value = event.type === EVENT_ID.MAPPING ? this.readMapping() : this.readSequence();
    anchor.bytes = this.expandedBytes - outerBytes;
    anchor.height = this.maxDepth - this.path.length;
    this.maxDepth = Math.max(outerMaxDepth, this.maxDepth);
    return anchor.value;
  }

  private addNode(bytes: number, height: number, offset: number): void {
    this.expandedBytes += VALUE_BYTES + bytes;
    this.maxDepth = Math.max(this.maxDepth, this.path.length + height);
    if (this.maxDepth > MAX_NESTING_DEPTH + 1) throw createDepthLimitError(this.formatLocation(offset));
    if (this.expandedBytes > MAX_FILE_BYTES) throw createSizeLimitError(`${this.name}, with its aliases expanded`);
  }

  private readAlias(anchorName: string, offset: number): Json {
    const anchor = this.anchors.get(anchorName);
    if (anchor?.value === undefined)
      throw this.createError(
        offset,
        `the alias *${anchorName} ${anchor ? "contains itself" : "has no anchor before it"}`,
      );
    this.addNode(anchor.bytes, anchor.height, offset);
    return anchor.value;
  }

  private readScalar(event: JsYaml.ScalarEvent, tag: string): Json {
    const { CORE_SCHEMA, SCALAR_STYLE, getScalarValue } = this.library;
    const source = getScalarValue(this.text, event);
    if (tag === "" ? event.style !== SCALAR_STYLE.PLAIN : tag === "!" || tag === "!!str") return source;
    if (!/^(?:|!!(?:null|bool|int|float))$/.test(tag))
      throw this.createError(event.tagStart, `not valid YAML: Unresolved tag: ${tag}`);
    if (INTEGER.test(source)) {
      if (source.length > NUMBER_LENGTH_MAX)
        throw this.createError(
          event.valueStart,
          `a number is longer than the limit of ${NUMBER_LENGTH_MAX} characters`,
        );
      return source.length < 15 ? Number(source) : toExactInteger(BigInt(source));
    }
    const { value } = CORE_SCHEMA.resolveImplicitScalarTag(source);
    if (typeof value !== "number" || Number.isFinite(value)) return value as Json;
    throw new UsageError(
      `${this.formatLocation(event.valueStart)} at ${toPointer(this.path.slice(1))}: ${value} is not a JSON value`,
    );
  }

  private readSequence(): Json {
    const items: Json[] = [];
    while (!this.consumeEnd()) items.push(this.readChild(items.length));
    return items;
  }

  private readMapping(): Json {
    const { EVENT_ID, SCALAR_STYLE, getScalarValue } = this.library;
    const members: Record<string, Json> = {};
    const keys = new Set<string>();
    while (!this.consumeEnd()) {
      const offset = this.getOffset();
      const keyEvent = this.events[this.eventIndex++];
      if (keyEvent.type !== EVENT_ID.SCALAR) throw this.createError(offset, "not valid YAML: a key must be a string");
      const key = getScalarValue(this.text, keyEvent);
      if (keyEvent.anchorStart >= 0)
        this.anchors.set(this.text.slice(keyEvent.anchorStart, keyEvent.anchorEnd), {
          value: key,
          bytes: key.length,
          height: 0,
        });
      this.expandedBytes += key.length;
      if (key === "<<" && keyEvent.style === SCALAR_STYLE.PLAIN) this.mergeMappings(members, offset);
      else if (keys.has(key)) throw this.createError(offset, `not valid YAML: the key "${key}" is duplicated`);
      else {
        keys.add(key);
        setOwnProperty(members, key, this.readChild(key));
      }
    }
    return members;
  }

  private mergeMappings(members: Record<string, Json>, offset: number): void {
    for (const source of [this.readChild("<<")].flat()) {
      if (!isObject(source)) throw this.createError(offset, "not valid YAML: << must merge mappings");
      for (const key of Object.keys(source))
        if (!Object.hasOwn(members, key)) setOwnProperty(members, key, source[key]);
    }
  }
}
