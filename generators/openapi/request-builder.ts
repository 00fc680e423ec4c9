/** Builds HTTP requests, and determines which argument values can be sent to an operation unchanged. */
import { listConjuncts, listInPlaceNodes } from "../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import type { ApiDocument } from "../../oracles/openapi/document.ts";
import {
  type Input,
  isFormMediaType,
  isJsonMediaType,
  listInputs,
  type Operation,
  type RequestArguments,
  TEMPLATE_VARIABLE,
} from "../../oracles/openapi/operation.ts";
import { getValueAt, hasMatchingLeaf, isObject, type Json } from "../../src/core/json.ts";
import { stringifyJson } from "../../src/core/json-text.ts";
import { expandValue, type HttpRequest, serializePath, serializeRequest } from "./serialize.ts";

/** Servers limit the request line and the headers to about 8 KiB, and an escape is three times as long as its byte. */
const PARAMETER_LENGTH_MAX = 2100;
/** Printable ASCII without surrounding white space. Servers strip that white space, and disagree on other bytes. */
const HEADER_VALUE = /^(?:[!-~](?:[\t -~]*[!-~])?)?$/;
/** Many servers decode a path before they route it. */
const ENCODED_SLASH = /%(?:2F|5C)/;

function isIllFormedValue(leaf: Json): boolean {
  return typeof leaf === "string" && !leaf.isWellFormed();
}

function toRoutePattern(template: string): RegExp {
  const components = template.split("?")[0].split(TEMPLATE_VARIABLE);
  return new RegExp(
    `^${components.map((component, index) => (index % 2 === 0 ? RegExp.escape(component) : "[^/]+")).join("")}/?$`,
    "i",
  );
}

export class RequestBuilder {
  private readonly rivalRoutes = new Map<Operation, readonly RegExp[]>();
  private readonly document: ApiDocument;

  constructor(document: ApiDocument) {
    this.document = document;
  }

  buildRequest(operation: Operation, args: RequestArguments): HttpRequest {
    return serializeRequest(operation, args, (body, name) => this.isFileField(body, name));
  }

  /**
   * Returns true if `value` reaches the server as `input` of `operation`, without changing the route or another
   * parameter.
   */
  canSendValue(operation: Operation, input: Input, value: Json): boolean {
    const { location, mediaType = "" } = input;
    if (location === "body" && isJsonMediaType(mediaType)) return true;
    if (hasMatchingLeaf(value, isIllFormedValue)) return false;
    if (location === "body") return isFormMediaType(mediaType) ? isObject(value) : typeof value === "string";
    if ((typeof value === "string" ? value : stringifyJson(value)).length > PARAMETER_LENGTH_MAX) return false;
    if (location === "header") return HEADER_VALUE.test(expandValue(input, value));
    if (location === "path") {
      const text = expandValue(input, value);
      return (
        !/^\.{0,2}$/.test(text) &&
        (!ENCODED_SLASH.test(text) ||
          (this.expectsSlash(input) && !/(?:^|%2F|%5C)\.{0,2}(?:%2F|%5C|$)/.test(text.replace(/^\w+%3A%2F%2F/, ""))))
      );
    }
    // The keys of an exploded object become parameter names.
    const isOtherParameter = (key: string): boolean =>
      operation.getDetails().parameters.some((other) => other.location === location && other.name === key);
    if (!isObject(value) || !input.explode || input.style === "deepObject") return true;
    const types = this.listSchemas(input).flatMap(({ type }) => type ?? []);
    return (types.length === 0 || types.includes("object")) && !Object.keys(value).some(isOtherParameter);
  }

  /**
   * Returns the input whose value cannot be sent, or the first path parameter if the path matches a different route.
   */
  findUnsendableInput(operation: Operation, args: RequestArguments): Input | undefined {
    const inputs = listInputs(operation, args);
    const unsendable = inputs.find((input) => {
      const value = getValueAt(args as Json, input.path);
      return value === undefined ? input.location === "path" : !this.canSendValue(operation, input, value);
    });
    const rivals =
      unsendable || !args.path
        ? []
        : this.rivalRoutes.getOrInsertComputed(operation, () => this.listPrecedingRoutes(operation));
    const [path] =
      rivals.length === 0
        ? []
        : decodeURIComponent(serializePath(operation, args).replace(/%(?![\dA-F]{2})/g, "%25")).split("?");
    return (
      unsendable ??
      (rivals.some((route) => route.test(path)) ? inputs.find(({ location }) => location === "path") : undefined)
    );
  }

  /** Returns the routes that take precedence for some values: `/users/me` for `/users/{name}`. */
  private listPrecedingRoutes({ template }: Operation): RegExp[] {
    const countLiterals = (text: string): number =>
      text.split("?")[0].replace(TEMPLATE_VARIABLE, "").replace(/\/$/, "").length;
    const segments = template.split("/");
    const isOverlappingRoute = (other: string): boolean => {
      const otherSegments = other.split("/");
      return (
        otherSegments.length === segments.length &&
        segments.every((segment, index) => segment === otherSegments[index] || segment.includes("{"))
      );
    };
    const templates = new Set(this.document.operations.values().map((operation) => operation.template));
    return [...templates]
      .filter((other) => countLiterals(other) > countLiterals(template) && isOverlappingRoute(other))
      .map(toRoutePattern);
  }

  private listSchemas(input: Input): SchemaNode[] {
    const node = this.document.compileSchema(input.schema, "generation");
    return node instanceof Error ? [] : listInPlaceNodes(node);
  }

  /** Returns true if the schema of `input` implies values with a slash, such as `projects/1/items/2`. */
  private expectsSlash(input: Input): boolean {
    return this.listSchemas(input).some(
      ({ pattern, enum: members, format }) =>
        pattern?.source.replace(/\[[^\]]*\]/g, "").includes("/") ||
        members?.join().includes("/") ||
        /^ur[il]$/.test(format ?? ""),
    );
  }

  private isFileField(body: Input, name: string): boolean {
    const isBinarySchema = ({ format, source, items }: SchemaNode): boolean =>
      format === "binary" ||
      (isObject(source) &&
        (source.type === "file" || (source.contentMediaType !== undefined && source.contentEncoding === undefined))) ||
      (items !== undefined && listConjuncts(items).some((item) => item.format === "binary"));
    return this.listSchemas(body)
      .flatMap((node) => node.properties?.get(name) ?? [])
      .flatMap(listInPlaceNodes)
      .some(isBinarySchema);
  }
}
