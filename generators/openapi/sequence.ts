/**
 * A case of an API is a call sequence: `{ calls: [{ method: "GET /items/{id}", arguments: { path: { id } } }] }`. An
 * argument may be a reference to the result of an earlier call, as in `generators/calls`.
 */
import type { ApiDocument } from "../../oracles/openapi/document.ts";
import {
  getBodyInput,
  type Operation,
  PARAMETER_LOCATIONS,
  type RequestArguments,
} from "../../oracles/openapi/operation.ts";
import { getErrorMessage } from "../../src/core/errors.ts";
import { isArray, isObject, type Json, type JsonObject, replaceValueAt } from "../../src/core/json.ts";
import type { ValidationError } from "../../src/core/suite.ts";
import { listReferences, parseResultSelector, type Reference } from "../calls/references.ts";
import { type Link, LinkIndex } from "./links.ts";
import { RequestBuilder } from "./request-builder.ts";

export const CALLS_MAX = 100;

export type RequestCall = { readonly method: string; readonly arguments: RequestArguments };
export type RequestSequence = { readonly calls: readonly RequestCall[] };

/** An API document with the operations that a run may send. */
export class ApiModel {
  readonly document: ApiDocument;
  readonly operations: ReadonlyMap<string, Operation>;
  readonly links: LinkIndex;
  readonly builder: RequestBuilder;

  constructor(document: ApiDocument, operations: readonly Operation[]) {
    this.document = document;
    this.operations = new Map(operations.map((operation) => [operation.name, operation]));
    this.links = new LinkIndex(document, operations);
    this.builder = new RequestBuilder(document);
  }

  /** `call` must be valid. */
  getOperation(call: RequestCall): Operation {
    return this.operations.get(call.method) as Operation;
  }

  findLink(consumer: Operation, { path, fallback }: Reference): Link | undefined {
    const [producerName, ...source] = parseResultSelector(fallback) ?? [];
    const target = path.map((segment) => (typeof segment === "number" ? 0 : segment)).join("\n");
    return this.links
      .getLinks(consumer)
      .find(
        (link) =>
          link.producer.name === producerName &&
          link.target.join("\n") === target &&
          link.source.join("\n") === source.join("\n"),
      );
  }

  /** A case may violate the schemas of the document, but must consist of requests that can be sent. */
  validateSequence(value: Json): ValidationError | undefined {
    if (!isObject(value) || !isArray(value.calls) || Object.keys(value).length > 1)
      return { path: [], reason: "must be { calls }" };
    if (value.calls.length === 0 || value.calls.length > CALLS_MAX)
      return { path: ["calls"], reason: `must have 1 to ${CALLS_MAX} calls` };
    for (const [index, call] of value.calls.entries()) {
      const error = this.validateCall(call, index);
      if (error) return { ...error, path: ["calls", index, ...error.path] };
    }
    return undefined;
  }

  private validateCall(call: Json, index: number): ValidationError | undefined {
    if (!isObject(call) || !isObject(call.arguments) || Object.keys(call).length !== 2)
      return { path: [], reason: "must be { method, arguments }" };
    const operation = this.operations.get(call.method as string);
    if (!operation) return { path: ["method"], reason: 'must be a selected operation, such as "GET /items/{id}"' };
    try {
      operation.getDetails();
    } catch (error) {
      return { path: ["method"], reason: getErrorMessage(error) };
    }
    const error =
      this.validateNames(operation, call.arguments) ?? this.validateValues(operation, call.arguments, index);
    return error && { ...error, path: ["arguments", ...error.path] };
  }

  private validateNames(operation: Operation, args: JsonObject): ValidationError | undefined {
    const { parameters } = operation.getDetails();
    for (const [key, member] of Object.entries(args)) {
      if (key === "body" || key === "mediaType") {
        if (args.body === undefined || !getBodyInput(operation, args))
          return { path: [key], reason: "the operation has no such body" };
      } else if (!PARAMETER_LOCATIONS.includes(key as never) || !isObject(member)) {
        return {
          path: [key],
          reason: `must be body, mediaType, or an object at one of ${PARAMETER_LOCATIONS.join(", ")}`,
        };
      } else {
        const unknownName = Object.keys(member).find(
          (name) => !parameters.some((input) => input.location === key && input.name === name),
        );
        if (unknownName !== undefined)
          return { path: [key, unknownName], reason: "the operation has no such parameter" };
      }
    }
    return undefined;
  }

  private validateValues(operation: Operation, args: Json, index: number): ValidationError | undefined {
    const references = listReferences(args);
    const invalidReference = references.find(
      (reference) =>
        !this.findLink(operation, reference) ||
        !(
          Number.isInteger(reference.callIndex ?? 0) &&
          (reference.callIndex ?? 0) >= 0 &&
          (reference.callIndex ?? 0) < index
        ),
    );
    if (invalidReference)
      return { path: invalidReference.path, reason: "must refer to an earlier call that produces this argument" };
    const resolved = references.reduce((root, { path }) => replaceValueAt(root, path, "0"), args);
    const input = this.builder.findUnsendableInput(operation, resolved as RequestArguments);
    return (
      input && {
        path: input.path,
        reason: "is missing, or cannot be sent without changing the route or another parameter",
      }
    );
  }
}
