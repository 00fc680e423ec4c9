/** The operations of an API, in one form for Swagger 2.0 and every version of OpenAPI 3. */
import type { Json, JsonObject, Path } from "../../src/core/json.ts";
import type { SchemaLocation } from "../json-schema/registry.ts";

export const PARAMETER_LOCATIONS = ["path", "query", "header", "cookie"] as const;
export type ParameterLocation = (typeof PARAMETER_LOCATIONS)[number];

/** The arguments of one request. An absent `mediaType` means the operation's first media type. */
export type RequestArguments = { readonly [Location in ParameterLocation]?: JsonObject } & {
  readonly body?: Json;
  readonly mediaType?: string;
};

/** How a parameter or a form field is serialized. `tabDelimited` exists only in Swagger 2.0. */
export interface Serialization {
  readonly style?: string;
  readonly explode: boolean;
  /** Set if the value is serialized as this media type instead of in a style. */
  readonly mediaType?: string;
}

/** A parameter, or the body in one media type. */
export interface Input extends Serialization {
  readonly location: ParameterLocation | "body";
  readonly name: string;
  /** The path of the input's value in `RequestArguments`. */
  readonly path: Path;
  readonly isRequired: boolean;
  readonly schema: SchemaLocation;
  readonly examples: readonly Json[];
  /** The serialization of each field of a form or multipart body, by field name. */
  readonly encodings?: ReadonlyMap<string, Serialization>;
}

export interface DeclaredResponse {
  /** The schema of each media type, if it has one. */
  readonly content: ReadonlyMap<string, SchemaLocation | undefined>;
  /** Maps each lower-case header name to true if the header is required. */
  readonly headers: ReadonlyMap<string, boolean>;
  readonly links: readonly JsonObject[];
}

export interface OperationDetails {
  readonly parameters: readonly Input[];
  /** The media types that can be serialized, JSON first. */
  readonly bodies: readonly Input[];
  /** Keyed by a status, a range such as `4XX`, or `DEFAULT`. */
  readonly responses: ReadonlyMap<string, DeclaredResponse>;
}

export interface Operation {
  /** The method and the template: `GET /items/{id}`. */
  readonly name: string;
  readonly method: string;
  readonly template: string;
  readonly id?: string;
  readonly tags: readonly string[];
  readonly hasCallbacks: boolean;
  /** Returns false if the operation has no links. Much cheaper than `getDetails`. */
  mayHaveLinks(): boolean;
  /** Parses the details on the first call. Throws a `UsageError` if the operation's definition is invalid. */
  getDetails(): OperationDetails;
}

export const TEMPLATE_VARIABLE = /\{([^{}]+)\}/g;

export function isJsonMediaType(mediaType: string): boolean {
  return /^[^;]*[/+]json\s*(?:;|$)/i.test(mediaType);
}

export function isFormMediaType(mediaType = ""): boolean {
  return /^(?:application\/x-www-form-urlencoded|multipart\/)/i.test(mediaType);
}

export function isSuccess(status: number): boolean {
  return status >= 200 && status < 300;
}

export function isReadOnlyMethod(method: string): boolean {
  return /^(?:GET|HEAD|OPTIONS|TRACE|QUERY)$/.test(method);
}

/** Returns the body input for `args.mediaType`, or the first body input if that is undefined. */
export function getBodyInput(operation: Operation, args: RequestArguments): Input | undefined {
  const { bodies } = operation.getDetails();
  return args.mediaType === undefined ? bodies[0] : bodies.find(({ mediaType }) => mediaType === args.mediaType);
}

export function listInputs(operation: Operation, args: RequestArguments): readonly Input[] {
  const body = getBodyInput(operation, args);
  return body ? [...operation.getDetails().parameters, body] : operation.getDetails().parameters;
}

/** Returns the variables of `template`, in order. */
export function listTemplateVariables(template: string): string[] {
  return Array.from(template.matchAll(TEMPLATE_VARIABLE), ([, name]) => name);
}

/** Returns `template` without the names of its variables and without a final slash. */
export function normalizeTemplate(template: string): string {
  return template.replace(TEMPLATE_VARIABLE, "{}").replace(/\/$/, "");
}
