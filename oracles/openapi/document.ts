/** Reads the operations of an API document. Their details and schemas are read on first use, so start-up is fast. */
import { UsageError } from "../../src/core/errors.ts";
import { getValueAt, isArray, isObject, type Json, type JsonObject, type Path } from "../../src/core/json.ts";
import { type CompileOptions, SchemaCompiler } from "../json-schema/compile.ts";
import { getDefaultDialect } from "../json-schema/dialect.ts";
import type { SchemaNode } from "../json-schema/node.ts";
import { createSchemaError, Registry, type SchemaDocument, type SchemaLocation } from "../json-schema/registry.ts";
import {
  type DeclaredResponse,
  type Input,
  isFormMediaType,
  isJsonMediaType,
  listTemplateVariables,
  type Operation,
  type OperationDetails,
  PARAMETER_LOCATIONS,
  type ParameterLocation,
  type Serialization,
} from "./operation.ts";

const METHODS = ["post", "get", "put", "patch", "delete", "head", "options", "trace", "query"];
const REFERENCE_CHAIN_MAX = 100;
const FORM_MEDIA_TYPE = "application/x-www-form-urlencoded";
/**
 * Headers that are never generated. OpenAPI ignores the first three; the others control the transport, the route or the
 * host.
 */
const RESERVED_HEADER =
  /^(?:accept|content-type|authorization|accept-encoding|connection|content-(?:encoding|length)|cookie|expect|host|te|trailer|transfer-encoding|keep-alive|upgrade|user-agent|x-http-method(?:-override)?)$/i;
const STYLES_BY_COLLECTION_FORMAT: Readonly<Record<string, string>> = {
  ssv: "spaceDelimited",
  tsv: "tabDelimited",
  pipes: "pipeDelimited",
};

/**
 * The purpose of a compiled schema. `generation` uses the strict interpretation; `request` and `response` use the
 * lenient one.
 */
export type SchemaPurpose = "generation" | "request" | "response";

export interface DocumentOptions extends Pick<CompileOptions, "retrieve" | "formats"> {
  /** Returns true for a parameter that is sent with every request, and so is not an input. */
  isProvided?(location: ParameterLocation, name: string): boolean;
}

function readObject(location: SchemaLocation | undefined): JsonObject {
  return isObject(location?.value) ? location.value : {};
}

function readStrings(value: Json | undefined): string[] {
  return isArray(value) ? value.map(String) : [];
}

function readSerialization(
  { style, explode, collectionFormat }: JsonObject,
  location: string,
  isSwagger: boolean,
): Serialization {
  const defaultStyle = location === "path" || location === "header" ? "simple" : "form";
  if (isSwagger)
    return {
      style: STYLES_BY_COLLECTION_FORMAT[String(collectionFormat)] ?? defaultStyle,
      explode: collectionFormat === "multi",
    };
  const effectiveStyle = String(style ?? defaultStyle);
  return {
    style: effectiveStyle,
    explode: explode === undefined ? /^(?:form|cookie)$/.test(effectiveStyle) : explode === true,
  };
}

/** Returns a concrete media type for a range such as `text/*`. */
function toConcreteMediaType(mediaType: string): string {
  if (/^(?:\*\/\*|application\/\*(?:\+json)?)$/.test(mediaType)) return "application/json";
  return mediaType.replace(/^text\/\*$/, "text/plain").replace(/^\w+\/\*$/, "application/octet-stream");
}

export class ApiDocument {
  readonly operations: ReadonlyMap<string, Operation>;
  /** The path of the document's first server, which is only shown as a hint. */
  readonly basePath: string;
  readonly webhookNames: readonly string[];
  private readonly registry: Registry;
  private readonly root: SchemaLocation;
  private readonly isSwagger: boolean;
  private readonly compilers: Readonly<Record<SchemaPurpose, SchemaCompiler>>;
  private readonly options: DocumentOptions;
  private readonly schemas = { generation: new Map(), request: new Map(), response: new Map() } satisfies Record<
    SchemaPurpose,
    unknown
  >;

  constructor(document: SchemaDocument, options: DocumentOptions = {}) {
    const { value, name } = document;
    if (!isObject(value) || !/^[23]\b/.test(String(value.openapi ?? value.swagger)))
      throw new UsageError(`${name}: not an API document, because it has neither "openapi: 3.x" nor "swagger: 2.0".`);
    this.options = options;
    this.isSwagger = value.swagger !== undefined;
    this.registry = new Registry(options.retrieve);
    this.root = this.registry.openDocument(document, "", getDefaultDialect(value, undefined));
    const { formats } = options;
    this.compilers = {
      generation: new SchemaCompiler(this.registry, { formats, direction: "request" }, "strict"),
      // A service need not assert formats, but must not send values that violate them.
      request: new SchemaCompiler(this.registry, { formats, direction: "request", assertFormats: false }, "lenient"),
      response: new SchemaCompiler(this.registry, { formats, direction: "response" }, "lenient"),
    };
    this.webhookNames = Object.keys(Object(value.webhooks));
    const serverUrl = value.basePath ?? getValueAt(value, ["servers", 0, "url"]) ?? "";
    this.basePath = String(serverUrl).replace(/^[^/]*\/\/[^/]*|\/$/g, "");
    this.operations = new Map(this.listOperations().map((operation) => [operation.name, operation]));
  }

  /** Returns the compiled schema at `location`, or the error that prevents its compilation. */
  compileSchema(location: SchemaLocation, purpose: SchemaPurpose): SchemaNode | UsageError {
    return this.schemas[purpose].getOrInsertComputed(location, () => {
      try {
        return this.compilers[purpose].compileLocation(location);
      } catch (error) {
        if (error instanceof UsageError) return error;
        throw error;
      }
    });
  }

  /** Returns the node at `path` below `parent`, without following its `$ref`. */
  private findSchema(parent: SchemaLocation | undefined, ...path: Path): SchemaLocation | undefined {
    return parent && (getValueAt(parent.value, path) ?? null) !== null
      ? this.registry.getChildLocation(parent, path)
      : undefined;
  }

  /** Returns the object at `path` below `parent`, following its `$ref` if it has one. */
  private findObject(parent: SchemaLocation | undefined, ...path: Path): SchemaLocation | undefined {
    let location = this.findSchema(parent, ...path);
    for (let count = 0; location && typeof readObject(location).$ref === "string"; count++) {
      if (count === REFERENCE_CHAIN_MAX) throw createSchemaError(location, ["$ref"], "refers back to itself");
      location = this.registry.resolveReference(location, "$ref", readObject(location).$ref as string);
    }
    return location;
  }

  /** Returns the members of the object or array `key` of `parent`. If `hasExtensions`, omits its `x-` keys. */
  private listMembers(
    parent: SchemaLocation | undefined,
    key: string,
    hasExtensions = false,
  ): [string, SchemaLocation][] {
    const container = this.findObject(parent, key);
    return Object.keys(typeof container?.value === "object" ? (container.value as object) : {}).flatMap((name) => {
      const member = hasExtensions && name.startsWith("x-") ? undefined : this.findObject(container, name);
      return member ? [[name, member]] : [];
    });
  }

  private listOperations(): Operation[] {
    return this.listMembers(this.root, "paths", true).flatMap(([key, pathItem]) => {
      if (!key.startsWith("/")) throw createSchemaError(this.root, ["paths", key], 'a path must start with "/"');
      const standard = METHODS.map((method) => [method, this.findObject(pathItem, method)] as const);
      return [...standard, ...this.listMembers(pathItem, "additionalOperations")].flatMap(([method, location]) => {
        if (!location) return [];
        const { operationId, tags, responses, callbacks } = readObject(location);
        // Some documents distinguish operations of one route by a fragment, which is not sent.
        const [template] = key.split("#");
        let details: OperationDetails | undefined;
        return {
          name: `${method.toUpperCase()} ${key}`,
          method: method.toUpperCase(),
          template,
          id: typeof operationId === "string" ? operationId : undefined,
          tags: readStrings(tags),
          hasCallbacks: Object.keys(Object(callbacks)).length > 0,
          mayHaveLinks: () =>
            Object.entries(Object(responses)).some(
              ([status, response]) =>
                !/^[45]/.test(status) && isObject(response) && (response.$ref ?? response.links ?? response["x-links"]),
            ),
          getDetails: () => (details ??= this.readDetails(template, pathItem, location)),
        };
      });
    });
  }

  private readDetails(template: string, pathItem: SchemaLocation, operation: SchemaLocation): OperationDetails {
    const declared = new Map<string, SchemaLocation>();
    const variables = listTemplateVariables(template);
    for (const name of variables)
      declared.set(
        `path ${name}`,
        this.registry.addSubschema(operation, `x-path-${name}`, { name, in: "path", type: "string" }),
      );
    for (const [, parameter] of [pathItem, operation].flatMap((parent) => this.listMembers(parent, "parameters"))) {
      const { name, in: location } = readObject(parameter);
      if (typeof name !== "string" || typeof location !== "string")
        throw createSchemaError(parameter, [], 'a parameter needs "name" and "in"');
      if (location !== "path" || variables.includes(name))
        declared.set(`${location} ${location === "header" ? name.toLowerCase() : name}`, parameter);
    }
    const all = [...declared.values()];
    const bodies = this.isSwagger ? this.readSwaggerBodies(operation, all) : this.readBodies(operation);
    const getRank = ({ mediaType = "" }: Input): number =>
      isJsonMediaType(mediaType) ? 0 : isFormMediaType(mediaType) ? 1 : 2;
    return {
      parameters: all.flatMap((parameter) => this.readParameter(parameter) ?? []),
      // Other structured media types, such as XML, cannot be serialized, so they are used only if there is no
      // alternative.
      bodies: bodies
        .filter((body) => getRank(body) < 2 || bodies.every((other) => getRank(other) === 2))
        .sort((left, right) => getRank(left) - getRank(right)),
      responses: new Map(
        this.listMembers(operation, "responses", true).map(([status, response]) => [
          status.toUpperCase(),
          this.readResponse(operation, response),
        ]),
      ),
    };
  }

  private readParameter(parameter: SchemaLocation): Input | undefined {
    const fields = readObject(parameter);
    const [name, location] = [fields.name as string, fields.in as ParameterLocation];
    if (!PARAMETER_LOCATIONS.includes(location) || this.options.isProvided?.(location, name)) return undefined;
    if (location === "header" && (RESERVED_HEADER.test(name) || !/^[\w!#$%&'*+.^`|~-]+$/.test(name))) return undefined;
    const [[mediaType, media] = []] = this.listMembers(parameter, "content");
    // A Swagger parameter contains its schema keywords directly.
    const schema =
      fields.type === undefined
        ? this.findSchemaOrString(media ?? parameter)
        : (this.findSchema(parameter, "schema") ?? parameter);
    return {
      location,
      name,
      path: [location, name],
      isRequired: location === "path" || fields.required === true,
      schema,
      examples: this.listExamples(media ?? parameter),
      ...readSerialization(fields, location, this.isSwagger),
      mediaType,
    };
  }

  private findSchemaOrString(parent: SchemaLocation): SchemaLocation {
    return this.findSchema(parent, "schema") ?? this.registry.addSubschema(parent, "x-schema", { type: "string" });
  }

  private listExamples(parent: SchemaLocation): Json[] {
    const { example, "x-example": swaggerExample } = readObject(parent);
    let named: (Json | undefined)[] = [];
    try {
      named = this.listMembers(parent, "examples").map(
        ([, { value }]) => getValueAt(value, ["dataValue"]) ?? getValueAt(value, ["value"]),
      );
    } catch (error) {
      // An invalid example is skipped, because the operation can be tested without it.
      if (!(error instanceof UsageError)) throw error;
    }
    return [example, swaggerExample, ...named].filter((value) => value !== undefined);
  }

  private createBody(
    mediaType: string,
    owner: SchemaLocation,
    fields: Pick<Input, "isRequired" | "encodings"> & { schema?: SchemaLocation },
  ): Input {
    const concreteType = toConcreteMediaType(mediaType);
    const isStructured = isJsonMediaType(concreteType) || isFormMediaType(concreteType);
    const schema =
      fields.schema ??
      this.findSchema(owner, "schema") ??
      this.registry.addSubschema(owner, "x-schema", { type: isStructured ? "object" : "string" });
    return {
      ...fields,
      location: "body",
      name: "body",
      path: ["body"],
      mediaType: concreteType,
      explode: false,
      schema,
      examples: this.listExamples(owner),
    };
  }

  private readBodies(operation: SchemaLocation): Input[] {
    const requestBody = this.findObject(operation, "requestBody");
    return this.listMembers(requestBody, "content").map(([mediaType, media]) => {
      const encodings = this.listMembers(media, "encoding").map(([name, encoding]): [string, Serialization] => {
        const fields = readObject(encoding);
        const hasStyle = (fields.style ?? fields.explode) !== undefined;
        const contentType =
          typeof fields.contentType === "string"
            ? toConcreteMediaType(fields.contentType.split(",")[0].trim())
            : undefined;
        return [name, hasStyle ? readSerialization(fields, "query", false) : { explode: true, mediaType: contentType }];
      });
      return this.createBody(mediaType, media, {
        isRequired: readObject(requestBody).required === true,
        encodings: new Map(encodings),
      });
    });
  }

  private readSwaggerBodies(operation: SchemaLocation, parameters: readonly SchemaLocation[]): Input[] {
    const consumes = readStrings(readObject(operation).consumes ?? readObject(this.root).consumes);
    const { body: [body] = [], formData = [] } = Object.groupBy(parameters, (parameter) =>
      String(readObject(parameter).in),
    );
    if (body) {
      const mediaTypes = consumes.filter((mediaType) => !isFormMediaType(mediaType));
      const isRequired = readObject(body).required === true;
      return (mediaTypes.length > 0 ? mediaTypes : ["application/json"]).map((mediaType) =>
        this.createBody(mediaType, body, { isRequired }),
      );
    }
    if (formData.length === 0) return [];
    const fields = formData.map((parameter) => [String(readObject(parameter).name), parameter] as const);
    const required = fields.flatMap(([name, parameter]) => (readObject(parameter).required === true ? name : []));
    const toReference = ({ document, pointer }: SchemaLocation): Json => ({
      $ref: `${document.uri}#${encodeURIComponent(pointer)}`,
    });
    const properties = Object.fromEntries(fields.map(([name, parameter]) => [name, toReference(parameter)]));
    const schema = this.registry.addSubschema(operation, "x-form", { type: "object", properties, required });
    const encodings = new Map(
      fields.map(([name, parameter]) => [name, readSerialization(readObject(parameter), "query", true)]),
    );
    const hasFile = formData.some((parameter) => readObject(parameter).type === "file");
    const mediaTypes = hasFile ? ["multipart/form-data"] : consumes.filter((mediaType) => isFormMediaType(mediaType));
    return (mediaTypes.length > 0 ? mediaTypes : [FORM_MEDIA_TYPE]).map((mediaType) =>
      this.createBody(mediaType, operation, { isRequired: required.length > 0, schema, encodings }),
    );
  }

  private readResponse(operation: SchemaLocation, response: SchemaLocation): DeclaredResponse {
    const swaggerSchema = this.isSwagger ? this.findSchema(response, "schema") : undefined;
    const produces = readStrings(readObject(operation).produces ?? readObject(this.root).produces);
    const content = swaggerSchema
      ? (produces.length > 0 ? produces : ["application/json"]).map((mediaType) => [mediaType, swaggerSchema] as const)
      : this.listMembers(response, "content").map(
          ([mediaType, media]) => [mediaType, this.findSchema(media, "schema")] as const,
        );
    return {
      content: new Map(content),
      headers: new Map(
        this.listMembers(response, "headers").map(([name, header]) => [
          name.toLowerCase(),
          readObject(header).required === true,
        ]),
      ),
      links: this.listMembers(response, this.isSwagger ? "x-links" : "links").map(([, link]) => readObject(link)),
    };
  }
}
