/**
 * Serializes the arguments of an operation to an HTTP request. Values are escaped so that they cannot affect another
 * parameter.
 */
import {
  getBodyInput,
  type Input,
  isFormMediaType,
  isJsonMediaType,
  type Operation,
  type RequestArguments,
  type Serialization,
  TEMPLATE_VARIABLE,
} from "../../oracles/openapi/operation.ts";
import { getValueAt, isArray, isObject, type Json, type JsonObject } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";

const MULTIPART_BOUNDARY = "quarrel-boundary";
const UNRESERVED_TEXT = /^[\w.~-]*$/;
const DELIMITERS: Readonly<Record<string, string>> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export interface HttpRequest {
  readonly method: string;
  /** The path and the query, relative to the base URL. */
  readonly target: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** Returns true if the multipart field `name` of `body` is a file. */
export type FilePredicate = (body: Input, name: string) => boolean;
type Encode = (text: string) => string;

/** Like `encodeURIComponent`, but also escapes the characters that a shell or a server may treat specially. */
function encodeComponent(text: string): string {
  if (UNRESERVED_TEXT.test(text)) return text;
  return encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

function toText(value: Json): string {
  return typeof value === "string" ? value : value === null ? "" : stringifyJson(value);
}

function joinMembers(value: Json, { style = "" }: Serialization, encode: Encode): string {
  if (typeof value !== "object" || value === null) return encode(toText(value));
  const delimiter = Object.hasOwn(DELIMITERS, style) ? encode(DELIMITERS[style]) : ",";
  const members = isArray(value) ? value : Object.entries(value).flat();
  return members.map((member) => encode(toText(member))).join(delimiter);
}

function listDeepPairs(name: string, value: Json, encode: Encode): [string, string][] {
  if (typeof value !== "object" || value === null) return [[encode(name), encode(toText(value))]];
  return Object.entries(value).flatMap(([key, child]) => listDeepPairs(`${name}[${key}]`, child, encode));
}

function applyMediaType(value: Json, { mediaType }: Serialization): Json {
  return mediaType !== undefined && isJsonMediaType(mediaType) ? stringifyJson(value) : value;
}

/** Returns the encoded names and values of a query parameter, a cookie or a form field. */
function listPairs(name: string, rawValue: Json, serialization: Serialization, encode: Encode): [string, string][] {
  const value = applyMediaType(rawValue, serialization);
  const { style, explode } = serialization;
  if (style === "deepObject") return listDeepPairs(name, value, encode);
  // A form field without a style is JSON if it is an object.
  if (isObject(value) && style === undefined) return [[encode(name), encode(toText(value))]];
  if (explode && isArray(value)) return value.map((item) => [encode(name), encode(toText(item))]);
  if (explode && isObject(value))
    return Object.entries(value).map(([key, child]) => [encode(key), encode(toText(child))]);
  return [[encode(name), joinMembers(value, serialization, encode)]];
}

function joinPairs(pairs: readonly (readonly [string, string])[], separator: string): string {
  return pairs.map((pair) => pair.join("=")).join(separator);
}

/** Serializes a path or header parameter, in the styles of RFC 6570. */
export function expandValue(input: Input, rawValue: Json): string {
  const value = applyMediaType(rawValue, input);
  const encode = input.location === "path" ? encodeComponent : String;
  if (input.style === "matrix")
    return listPairs(input.name, value, input, encode)
      .map(([name, text]) => (text === "" ? `;${name}` : `;${name}=${text}`))
      .join("");
  const prefix = input.style === "label" ? "." : "";
  if (!input.explode || typeof value !== "object" || value === null) return prefix + joinMembers(value, input, encode);
  const pairs = listPairs(input.name, value, input, encode);
  return prefix + pairs.map((pair) => (isArray(value) ? pair[1] : pair.join("="))).join(prefix || ",");
}

function getEncoding(body: Input, name: string): Serialization {
  return body.encodings?.get(name) ?? { explode: true };
}

function serializeMultipart(body: Input, form: JsonObject, isFile: FilePredicate): [contentType: string, text: string] {
  const parts = Object.entries(form).flatMap(([name, value]) => {
    const encoding = getEncoding(body, name);
    const isJson = isObject(value) && encoding.style === undefined;
    const mediaType =
      encoding.mediaType ?? (isFile(body, name) ? "application/octet-stream" : isJson ? "application/json" : undefined);
    const fileName = isFile(body, name) ? '; filename="file"' : "";
    return listPairs(name, value, encoding, String).map(([key, text]) => {
      // Escape the field name as the HTML standard specifies.
      const disposition = `Content-Disposition: form-data; name="${key.replace(/["\r\n\\]/g, encodeComponent)}"${fileName}`;
      return `${disposition}\r\n${mediaType ? `Content-Type: ${mediaType}\r\n` : ""}\r\n${text}\r\n`;
    });
  });
  let boundary = MULTIPART_BOUNDARY;
  for (let count = 0; parts.some((part) => part.includes(boundary)); count++)
    boundary = `${MULTIPART_BOUNDARY}-${count}`;
  return [
    `${body.mediaType}; boundary=${boundary}`,
    `${parts.map((part) => `--${boundary}\r\n${part}`).join("")}--${boundary}--\r\n`,
  ];
}

function serializeBody(body: Input, value: Json, isFile: FilePredicate): [contentType: string, text: string] {
  const mediaType = body.mediaType as string;
  if (isJsonMediaType(mediaType)) return [mediaType, stringifyJson(value)];
  if (!isFormMediaType(mediaType) || !isObject(value)) return [mediaType, toText(value)];
  if (/^multipart/i.test(mediaType)) return serializeMultipart(body, value, isFile);
  const pairs = Object.entries(value).flatMap(([name, field]) =>
    listPairs(name, field, getEncoding(body, name), encodeComponent),
  );
  return [mediaType, joinPairs(pairs, "&")];
}

/** Returns the encoded literals and the parameters of the template, in order. */
function parseTemplate({ template, getDetails }: Operation): (string | Input)[] {
  return template
    .split(TEMPLATE_VARIABLE)
    .map((component, index) =>
      index % 2 === 0
        ? component.replace(/[^!-~]+/g, encodeComponent)
        : (getDetails().parameters.find(({ location, name }) => location === "path" && name === component) as Input),
    );
}

const parsedTemplates = new WeakMap<Operation, readonly (string | Input)[]>();

export function serializePath(operation: Operation, args: RequestArguments): string {
  let path = "";
  for (const component of parsedTemplates.getOrInsertComputed(operation, parseTemplate))
    path +=
      typeof component === "string"
        ? component
        : expandValue(component, getValueAt(args as Json, component.path) ?? null);
  return path;
}

function getAcceptHeader(operation: Operation): string {
  const responses = [...operation.getDetails().responses].filter(([status]) => status.startsWith("2"));
  const jsonType = responses
    .flatMap(([, { content }]) => [...content.keys()])
    .find((mediaType) => isJsonMediaType(mediaType));
  return jsonType ?? "*/*";
}

const acceptHeaders = new WeakMap<Operation, string>();

export function serializeRequest(operation: Operation, args: RequestArguments, isFile: FilePredicate): HttpRequest {
  const headers: Record<string, string> = { accept: acceptHeaders.getOrInsertComputed(operation, getAcceptHeader) };
  const pairs: Record<"query" | "cookie", [string, string][]> = { query: [], cookie: [] };
  for (const input of operation.getDetails().parameters) {
    const value = getValueAt(args as Json, input.path);
    if (value === undefined || input.location === "path") continue;
    if (input.location === "header") headers[input.name] = expandValue(input, value);
    else pairs[input.location as "query" | "cookie"].push(...listPairs(input.name, value, input, encodeComponent));
  }
  if (pairs.cookie.length > 0) headers.cookie = joinPairs(pairs.cookie, "; ");
  const path = serializePath(operation, args);
  const target =
    pairs.query.length === 0 ? path : `${path}${path.includes("?") ? "&" : "?"}${joinPairs(pairs.query, "&")}`;
  if (args.body === undefined) return { method: operation.method, target, headers };
  const [contentType, body] = serializeBody(getBodyInput(operation, args) as Input, args.body, isFile);
  headers["content-type"] = contentType;
  return { method: operation.method, target, headers, body };
}
