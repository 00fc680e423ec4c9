/** Reads the JSDoc tags of ts-json-schema-generator as JSON Schema keywords. */
import { type Node, SyntaxKind } from "typescript/ast";
import { type Checker, SymbolFlags } from "typescript/sync";
import { UsageError } from "../../src/core/errors.ts";
import type { Json, JsonObject } from "../../src/core/json.ts";

export const NUMBER_KEYWORDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
export const STRING_KEYWORDS = ["minLength", "maxLength", "pattern", "format"];
export const ARRAY_KEYWORDS = ["minItems", "maxItems", "uniqueItems"];
export const RECORD_KEYWORDS = ["minProperties", "maxProperties"];
const STRING_VALUED_TAGS = ["pattern", "format", "asType"];
const KEYWORD_TAGS = new Set([...NUMBER_KEYWORDS, ...STRING_KEYWORDS, ...ARRAY_KEYWORDS, ...RECORD_KEYWORDS, "asType"]);
const TAG = /(?<=^|\s)@([\w-]+)(.*?)(?=\s@[\w-]|$)/gs;
/** Matches the name in the text of a `@param` or `@property` tag, after its optional type. */
const DOCUMENTED_NAME = /^(?:\{.*\}\s*)?\[?([\w$.]+)/;

/** The members of the syntax nodes that declare or contain a type. */
export interface TypedNode extends Node {
  readonly name?: Node;
  readonly type?: TypedNode;
  readonly typeExpression?: TypedNode;
  readonly typeName?: Node;
  readonly types?: readonly TypedNode[];
  readonly typeArguments?: readonly TypedNode[];
  readonly typeParameters?: readonly Node[];
  readonly elementType?: TypedNode;
  readonly elements?: readonly TypedNode[];
  readonly initializer?: Node;
  readonly modifierFlags?: number;
}

/** Source-level information about a value that its checker type loses, such as the alias of a primitive type. */
export interface Annotation {
  /** The parameter or property name. */
  readonly name: string;
  readonly keywords: JsonObject;
  readonly typeNode?: TypedNode;
}

interface Tag {
  readonly name: string;
  readonly text: string;
  readonly node: Node;
}

/** Returns the tags in the comments of `node`. The comment of a function expression is on its statement. */
function readTags(node: Node): Tag[] {
  const isInitializer = [SyntaxKind.ArrowFunction, SyntaxKind.FunctionExpression].includes(node.kind);
  let host = node;
  while (isInitializer && !host.jsDoc?.length && host.parent.kind !== SyntaxKind.SourceFile) host = host.parent;
  return (host.jsDoc ?? []).flatMap((comment) => {
    const source = comment.getSourceFile().text.slice(comment.pos, comment.end);
    const body = source.slice(source.indexOf("/**") + 3, -2).replace(/^[ \t]*\*/gm, "");
    return [...body.matchAll(TAG)].map(([, name, text]) => ({ name, text: text.trim(), node }));
  });
}

function parseTagValue({ name, text, node }: Tag): Json {
  const [line] = text.split(/\s*\n/);
  const [word] = line.split(/\s/);
  if (name === "uniqueItems") return word !== "false";
  if (name === "pattern") return line;
  if (STRING_VALUED_TAGS.includes(name)) return word.replace(/^"(.*)"$/, "$1");
  const value = word === "" ? Number.NaN : Number(word.replaceAll("_", ""));
  if (Number.isFinite(value)) return value;
  const { fileName, text: source } = node.getSourceFile();
  const lineNumber = source.slice(0, node.getStart()).split("\n").length;
  throw new UsageError(`${fileName}:${lineNumber}: @${name} requires a number, and has "${line}".`);
}

function toKeywords(tags: readonly Tag[]): JsonObject {
  return Object.fromEntries(
    tags.filter(({ name }) => KEYWORD_TAGS.has(name)).map((tag) => [tag.name, parseTagValue(tag)]),
  );
}

/** Returns the tags between the `@param` tag of `parameterName` and the next tag that is not a keyword. */
function selectParameterTags(tags: readonly Tag[], parameterName: string): Tag[] {
  const start = tags.findIndex(
    ({ name, text }) => name === "param" && DOCUMENTED_NAME.exec(text)?.[1] === parameterName,
  );
  const followingTags = start < 0 ? [] : tags.slice(start + 1);
  const end = followingTags.findIndex(({ name }) => !KEYWORD_TAGS.has(name));
  return end < 0 ? followingTags : followingTags.slice(0, end);
}

export function readAnnotation(name: string, declaration: TypedNode | undefined): Annotation {
  if (!declaration) return { name, keywords: {} };
  const isParameter = declaration.kind === SyntaxKind.Parameter;
  const parameterTags = isParameter ? selectParameterTags(readTags(declaration.parent), name) : [];
  return { name, keywords: toKeywords([...parameterTags, ...readTags(declaration)]), typeNode: declaration.type };
}

function findAliasDeclaration(typeNode: TypedNode, checker: Checker): TypedNode | undefined {
  const symbol = typeNode.typeName && checker.getSymbolAtLocation(typeNode.typeName);
  const target = symbol && symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const handle = target && target.flags & SymbolFlags.TypeAlias ? target.declarations[0] : undefined;
  return handle && !isLibraryPath(handle.path) ? handle.resolve() : undefined;
}

/**
 * Returns true for the declaration files of TypeScript's library and of Node, which are large and have no constraint
 * tags.
 */
export function isLibraryPath(path: string): boolean {
  return /\/lib\.[\w.]*d\.ts$|\/@types\/node\//.test(path);
}

/** Follows the aliases in the type node of `annotation`, and adds their keywords. The outermost keyword has priority. */
export function expandAliases(annotation: Annotation, checker: Checker, visited = new Set<Node>()): Annotation {
  const { typeNode } = annotation;
  if (!typeNode || visited.has(typeNode)) return annotation;
  visited.add(typeNode);
  const expandNode = (node: TypedNode | undefined, keywords: JsonObject = {}): Annotation =>
    expandAliases(
      { ...annotation, typeNode: node, keywords: { ...keywords, ...annotation.keywords } },
      checker,
      visited,
    );
  if (typeNode.types) {
    const members = typeNode.types.map((member) => expandNode(member));
    return {
      ...annotation,
      keywords: Object.assign({}, ...members.map(({ keywords }) => keywords)),
      typeNode: members.find((member) => listChildNodes(member).length > 0)?.typeNode,
    };
  }
  const isWrapper = [
    SyntaxKind.ParenthesizedType,
    SyntaxKind.TypeOperator,
    SyntaxKind.NamedTupleMember,
    SyntaxKind.OptionalType,
  ].includes(typeNode.kind);
  if (isWrapper) return expandNode(typeNode.type);
  const alias = findAliasDeclaration(typeNode, checker);
  return alias ? expandNode(alias.typeParameters ? undefined : alias.type, toKeywords(readTags(alias))) : annotation;
}

/** Returns the nodes of the type arguments, tuple elements or array element of an expanded annotation. */
export function listChildNodes({ typeNode }: Annotation): readonly TypedNode[] {
  return typeNode?.elementType ? [typeNode.elementType] : (typeNode?.typeArguments ?? typeNode?.elements ?? []);
}

export function pickKeywords({ keywords }: Annotation, names: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(keywords).filter(([name]) => names.includes(name)));
}
