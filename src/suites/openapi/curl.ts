/** Formats a request sequence as `curl` commands for a POSIX shell. References become `jq` calls. */
import { findProducerIndex, listReferences, parseResultSelector } from "../../../generators/calls/references.ts";
import { setArgument } from "../../../generators/openapi/arguments.ts";
import type { ApiModel, RequestSequence } from "../../../generators/openapi/sequence.ts";
import { isJsonMediaType, type RequestArguments } from "../../../oracles/openapi/operation.ts";
import { getValueAt, type Json, type Path, toUnicodeEscape } from "../../core/json.ts";

/** The placeholder for a reference while a request is serialized. No serialization style changes these characters. */
const PLACEHOLDER = /("?)QUARRELREF(\d+)X\1/;
const LINE_LENGTH_MAX = 140;

export interface CurlTarget {
  /** Undefined if there are several subjects. */
  readonly baseUrl: string | undefined;
  /** The names of the provided headers. Their values are read from environment variables. */
  readonly headerNames: readonly string[];
  readonly hasUrlCredentials: boolean;
}

interface Substitution {
  readonly variable: string;
  readonly source: Path;
}

function quoteLiteral(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function toJqPath(path: Path): string {
  const segments = path.map((segment) =>
    /^\d+$/.test(String(segment))
      ? `[${segment}]`
      : /^[a-z_]\w*$/i.test(String(segment))
        ? `.${segment}`
        : `[${JSON.stringify(segment)}]`,
  );
  return segments.join("").replace(/^(?!\.)/, ".");
}

/** `variable` contains the response body, followed by the headers as JSON if a later call needs a header. */
function toCommandSubstitution(
  { variable, source: [kind, ...path] }: Substitution,
  encoding: "json" | "uri" | "raw",
): string {
  const filter =
    kind === "body"
      ? `.[0] | ${toJqPath(path)}`
      : kind === "header"
        ? `.[-1] | ${toJqPath([...path, 0])}`
        : '.[-1].location[0] | rtrimstr("/") | split("/")[-1]';
  return `"$(printf %s "$${variable}" | jq ${encoding === "json" ? "-sc" : "-sr"} ${quoteLiteral(encoding === "uri" ? `${filter} | @uri` : filter)})"`;
}

/** Quotes `text` as one shell word, in which each placeholder is substituted. */
function quoteWord(
  text: string,
  substitutions: readonly Substitution[],
  encoding: "json" | "uri" | "raw",
  quote = quoteLiteral,
): string {
  const components = text.split(PLACEHOLDER);
  return components
    .map((component, index) => {
      if (index % 3 === 0) return component === "" && components.length > 1 ? "" : quote(component);
      return index % 3 === 1 ? "" : toCommandSubstitution(substitutions[Number(component)], encoding);
    })
    .join("");
}

/**
 * Quotes `text` as a `printf` format, because a shell argument cannot contain NUL and a terminal does not display
 * control characters.
 */
function quoteFormat(text: string): string {
  const toOctal = (characters: string): string =>
    [...Buffer.from(characters)].map((byte) => `\\0${byte.toString(8).padStart(3, "0")}`).join("");
  return quoteLiteral(
    text.replace(/[^ -[\]-~]+/g, (characters) =>
      /^(?:\r\n)+$/.test(characters) ? characters.replaceAll("\r\n", "\\r\\n") : toOctal(characters),
    ),
  );
}

function joinWords(words: readonly string[]): string {
  const lines = [words[0]];
  for (const word of words.slice(1)) {
    if (`${lines.at(-1)} ${word}`.length > LINE_LENGTH_MAX) lines.push(word);
    else lines[lines.length - 1] += ` ${word}`;
  }
  return lines.join(" \\\n  ");
}

export function formatCurlCommands(model: ApiModel, { calls }: RequestSequence, target: CurlTarget): string {
  const substitutions: Substitution[] = [];
  const resolvedArgs: RequestArguments[] = [];
  const sourcesByCall = new Map<number, Set<Path[number]>>();
  for (const [index, call] of calls.entries()) {
    resolvedArgs[index] = listReferences(call.arguments as Json).reduce((args, { path, callIndex, fallback }) => {
      const [, ...source] = parseResultSelector(fallback) as readonly [string, ...Path];
      const producerIndex = findProducerIndex(calls, index, { callIndex, fallback }, undefined);
      if (source[0] === "request")
        return setArgument(
          args,
          path,
          getValueAt((resolvedArgs[producerIndex] ?? null) as Json, source.slice(1)) ?? null,
        );
      sourcesByCall.getOrInsertComputed(producerIndex, () => new Set()).add(source[0]);
      return setArgument(args, path, `QUARRELREF${substitutions.push({ variable: `r${producerIndex}`, source }) - 1}X`);
    }, call.arguments);
  }
  const providedHeaders = target.headerNames.map(
    (name) => `-H ${quoteLiteral(`${name}: `)}"$${name.toUpperCase().replace(/\W/g, "_")}"`,
  );
  const commands = calls.map((call, index) => {
    const {
      method,
      target: path,
      headers,
      body,
    } = model.builder.buildRequest(model.getOperation(call), resolvedArgs[index]);
    const sources = sourcesByCall.get(index);
    const url =
      target.baseUrl === undefined || target.hasUrlCredentials
        ? `"$BASE_URL"${quoteWord(path, substitutions, "uri")}`
        : quoteWord(target.baseUrl.replace(/\/$/, "") + path, substitutions, "uri");
    const contentType = headers["content-type"] ?? "";
    const isJson = isJsonMediaType(contentType);
    const text = isJson ? body?.replace(/[^ -~]/g, toUnicodeEscape) : body;
    const isPrintable = text === undefined || /^[ -~]*$/.test(text);
    const encoding = isJson ? "json" : /urlencoded/.test(contentType) ? "uri" : "raw";
    const words = [
      ...(isPrintable ? [] : [`printf %b ${quoteWord(text, substitutions, encoding, quoteFormat)} |`]),
      `curl -gs${sources ? "" : "i"} ${method === "HEAD" ? "-I" : `-X ${method}`} ${url}`,
      ...Object.entries(headers).flatMap(([name, value]) =>
        name === "accept" && value === "*/*"
          ? []
          : `-H ${quoteWord(value === "" ? `${name};` : `${name}: ${value}`, substitutions, "raw")}`,
      ),
      ...providedHeaders,
      ...(sources && (sources.size > 1 || !sources.has("body"))
        ? [`${sources.has("body") ? "" : "-o /dev/null "}-w '%{header_json}'`]
        : []),
      ...(text === undefined
        ? []
        : [isPrintable ? `--data-raw ${quoteWord(text, substitutions, encoding)}` : "--data-binary @-"]),
    ];
    return sources ? `r${index}=$(${joinWords(words)})` : joinWords(words);
  });
  return commands.join("\n");
}
