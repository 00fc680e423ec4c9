/**
 * Finds the operations that produce the arguments of other operations, from the document's `links`, paths and parameter
 * names.
 */
import { listInPlaceNodes } from "../../oracles/json-schema/graph.ts";
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { decodePercentEscapes } from "../../oracles/json-schema/registry.ts";
import type { ApiDocument } from "../../oracles/openapi/document.ts";
import {
  type Input,
  listTemplateVariables,
  normalizeTemplate,
  type Operation,
  type OperationDetails,
} from "../../oracles/openapi/operation.ts";
import type { Exchange } from "../../oracles/openapi/transcript.ts";
import { UsageError } from "../../src/core/errors.ts";
import { getValueAt, isArray, isObject, type Json, type Path, parsePointer } from "../../src/core/json.ts";

const IDENTIFIER_SUFFIX = /(?:uuid|sid|id|key)$/;
/** Matches key names that do not indicate which type of resource they identify. */
const GENERIC_KEY = /^(?:uuid|sid|id|key|name|slug|code|number|)$/;
const WORD_BOUNDARY = /[^A-Za-z\d]+|(?<=[a-z\d])(?=[A-Z])/;
/** The schema of one input is searched for identifiers to this depth, and in at most this many subschemas. */
const INPUT_SEARCH_LIMITS = { depth: 4, nodeCount: 500 };
const WRAPPER_KEY = /^(?:data|result|results|item|items|value|resource|record|records|content)$/i;
const SCALAR_TYPE = /^(?:string|integer|number)$/;
const NAME_KEYS = ["slug", "name", "key", "code", "username", "login", "number"];
const NO_DETAILS: OperationDetails = { parameters: [], bodies: [], responses: new Map() };

/** One source of an argument. */
export interface Link {
  /** The path of the argument in `RequestArguments`. The index 0 matches every item of an array. */
  readonly target: Path;
  readonly producer: Operation;
  /**
   * The location of the value in the producer's result: `{ body, header, location, request }`, in which `location` is
   * the last segment of that header and `request` contains the producer's arguments.
   */
  readonly source: Path;
  /** True if the value is certainly the identifier of a resource that `producer` creates. */
  readonly isIdentifier: boolean;
  /** True if the argument may not be an identifier, such as `category` or `email`. */
  readonly isSpeculative?: boolean;
}

/** An operation on one resource, and the source of its last path parameter. */
export interface ItemOperation {
  readonly operation: Operation;
  readonly link: Link;
}

/** Returns the paths in `value` that match the link target `target`. */
export function listTargetPaths(value: Json | undefined, target: Path, prefix: Path = []): Path[] {
  if (value === undefined) return [];
  if (prefix.length === target.length) return [prefix];
  const segment = target[prefix.length];
  const segments = segment === 0 ? (isArray(value) ? [...value.keys()] : []) : [segment];
  return segments.flatMap((key) => listTargetPaths(getValueAt(value, [key]), target, [...prefix, key]));
}

function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}

/** Returns the singular of the last literal segment of `template`. */
export function getNoun(template: string): string {
  const segment = template.split("/").findLast((candidate) => candidate !== "" && !candidate.includes("{")) ?? "";
  return normalizeName(segment.replace(/\.json$/, ""))
    .replace(/ies$/, "y")
    .replace(/(?<=ss|us|x|ch|sh)es$|(?<!s|u)s$/, "");
}

function getDetails(operation: Operation): OperationDetails {
  try {
    return operation.getDetails();
  } catch (error) {
    if (error instanceof UsageError) return NO_DETAILS;
    throw error;
  }
}

/** Converts a runtime expression such as `$response.body#/id`. */
function parseExpression(expression: Json): Path | undefined {
  const [, message, source, name, pointer] =
    /^\{?\$(request|response)\.(?:(path|query|header)\.([^{}]+)|body(?:#([^{}]*))?)\}?$/.exec(String(expression)) ?? [];
  if (message === undefined) return undefined;
  const path =
    source === undefined
      ? ["body", ...parsePointer(decodePercentEscapes(pointer ?? ""))]
      : [source, message === "response" ? name.toLowerCase() : name];
  return message === "request" ? ["request", ...path] : path;
}

/** Returns the paths of the scalar properties of a resource, shallowest first. Descends into envelopes and lists. */
function listFields(root: SchemaNode, noun: string): Path[] {
  const fields: Path[] = [];
  const queue: [SchemaNode, Path][] = [[root, []]];
  for (const [node, path] of queue) {
    for (const { properties = new Map<string, SchemaNode>(), items } of listInPlaceNodes(node)) {
      if (items && path.length < 2) queue.push([items, [...path, 0]]);
      for (const [name, child] of properties) {
        const isContainer = listInPlaceNodes(child).some((current) => current.properties ?? current.items);
        const isScalar = listInPlaceNodes(child).some(({ type }) =>
          type?.some((typeName) => SCALAR_TYPE.test(typeName)),
        );
        if (isScalar || !isContainer) fields.push([...path, name]);
        else if (path.length < 2 && (WRAPPER_KEY.test(name) || properties.size === 1 || getNoun(name) === noun))
          queue.push([child, [...path, name]]);
      }
    }
  }
  return fields;
}

/** Returns the paths of the strings and numbers in an input that have no `enum`, and so may be identifiers. */
function listFreeScalarPaths(root: SchemaNode, prefix: Path): Path[] {
  const paths = new Map<string, Path>();
  const queue: [SchemaNode, Path][] = [[root, prefix]];
  for (const [index, [node, path]] of queue.entries()) {
    if (index === INPUT_SEARCH_LIMITS.nodeCount) break;
    const nodes = listInPlaceNodes(node);
    const types = nodes.flatMap(({ type }) => type ?? []);
    const isScalar =
      types.some((type) => SCALAR_TYPE.test(type)) ||
      (types.length === 0 && !nodes.some(({ properties, items }) => properties ?? items));
    if (isScalar && path.length > 1 && !nodes.some((current) => current.enum)) paths.set(path.join("\n"), path);
    for (const { properties = [], items } of path.length > INPUT_SEARCH_LIMITS.depth ? [] : nodes) {
      if (items) queue.push([items, [...path, 0]]);
      for (const [name, child] of properties) queue.push([child, [...path, name]]);
    }
  }
  return [...paths.values()];
}

export class LinkIndex {
  private readonly links = new Map<Operation, readonly Link[]>();
  private readonly byRoute = new Map<string, Operation>();
  private readonly creatorsByNoun: Map<string, Operation[]>;
  /**
   * Maps each creator to the path parameter that identifies its resources: `sku` for `POST /products` and
   * `/products/{sku}`.
   */
  private readonly keyNames = new Map<Operation, string>();
  private readonly creatorsByKeyName: Map<string | undefined, Operation[]>;
  private readonly itemOperations = new Map<string, ItemOperation | undefined>();
  private declaredLinks?: Map<Operation, Link[]>;
  private readonly document: ApiDocument;
  private readonly operations: readonly Operation[];

  /** Only `operations` may be producers, so that an excluded operation is never sent. */
  constructor(document: ApiDocument, operations: readonly Operation[]) {
    this.document = document;
    this.operations = operations;
    for (const operation of operations)
      this.byRoute.set(`${operation.method} ${normalizeTemplate(operation.template)}`, operation);
    const creators = operations.filter(({ method, template }) => method === "POST" && !/\}\/?$/.test(template));
    this.creatorsByNoun = Map.groupBy(creators, ({ template }) => getNoun(template));
    for (const { template } of operations.filter((operation) => /\}\/?$/.test(operation.template))) {
      const creator = this.byRoute.get(`POST ${normalizeTemplate(template.slice(0, template.lastIndexOf("{")))}`);
      if (creator) this.keyNames.set(creator, normalizeName(listTemplateVariables(template).at(-1) as string));
    }
    this.creatorsByKeyName = Map.groupBy(creators, (creator) => this.keyNames.get(creator));
  }

  /** Returns the sources of the arguments of `consumer`. For each target, the most reliable comes first. */
  getLinks(consumer: Operation): readonly Link[] {
    return this.links.getOrInsertComputed(consumer, () => {
      const { parameters, bodies } = getDetails(consumer);
      this.declaredLinks ??= this.readDeclaredLinks();
      const inferred = [...parameters, ...bodies.slice(0, 1)].flatMap((input) => {
        if (input.location === "path") return this.inferPathLinks(consumer, input);
        const node = this.document.compileSchema(input.schema, "generation");
        const targets = node instanceof Error ? [] : listFreeScalarPaths(node, input.path);
        return targets.flatMap((target) => this.inferNameLinks(consumer, target));
      });
      const declared = this.declaredLinks.get(consumer) ?? [];
      const isOverriddenLink = (link: Link): boolean =>
        declared.some(({ target, producer }) => producer === link.producer && target.join() === link.target.join());
      return [...declared, ...inferred.filter((link) => !isOverriddenLink(link))];
    });
  }

  /** Returns the operation that reads or deletes what `creator` creates. */
  findItemOperation(creator: Operation, method: "GET" | "DELETE"): ItemOperation | undefined {
    return this.itemOperations.getOrInsertComputed(`${method} ${creator.name}`, () =>
      /^(?:POST|PUT)$/.test(creator.method) ? this.listItemOperations(creator, method)[0] : undefined,
    );
  }

  private listItemOperations(creator: Operation, method: string): ItemOperation[] {
    const route = normalizeTemplate(creator.template);
    const candidates = creator.method === "PUT" ? [route] : [`${route}/{}`, `/${route.split("/").at(-1)}/{}`];
    return candidates.flatMap((candidate) => {
      const operation = this.byRoute.get(`${method} ${candidate}`);
      const name = operation && listTemplateVariables(operation.template).at(-1);
      const link =
        operation &&
        this.getLinks(operation).find(({ target, producer }) => producer === creator && target[1] === name);
      return link ? [{ operation, link }] : [];
    });
  }

  private readDeclaredLinks(): Map<Operation, Link[]> {
    const byConsumer = new Map<Operation, Link[]>();
    const byId = new Map(this.operations.map((operation) => [operation.id, operation]));
    for (const producer of this.operations.filter((operation) => operation.mayHaveLinks())) {
      for (const [status, { links }] of getDetails(producer).responses) {
        for (const { operationId, operationRef, parameters, requestBody } of /^[45]/.test(status) ? [] : links) {
          const [, template, method = ""] = parsePointer(
            decodePercentEscapes(String(operationRef).replace(/^[^#]*#?/, "")),
          );
          const consumer =
            operationId === undefined
              ? this.byRoute.get(`${method.toUpperCase()} ${normalizeTemplate(template ?? "")}`)
              : byId.get(String(operationId));
          if (!consumer) continue;
          const findTarget = (key: string): Path | undefined =>
            getDetails(consumer).parameters.find(({ location, name }) => key === name || key === `${location}.${name}`)
              ?.path;
          const entries = [
            ...Object.entries(isObject(parameters) ? parameters : {}).map(
              ([key, expression]) => [findTarget(key), expression] as const,
            ),
            ...Object.entries(isObject(requestBody) ? requestBody : {}).map(
              ([key, expression]) => [["body", key], expression] as const,
            ),
          ];
          for (const [target, expression] of entries) {
            const source = parseExpression(expression);
            if (target && source)
              byConsumer
                .getOrInsert(consumer, [])
                .push({ target, producer, source, isIdentifier: status === "201" && source[0] !== "request" });
          }
        }
      }
    }
    return byConsumer;
  }

  /**
   * Infers links from the path. For `/items/{id}`, the producers are `POST /items`, `PUT /items/{id}` and `GET /items`.
   */
  private inferPathLinks(consumer: Operation, { name, path: target }: Input): Link[] {
    const collection = normalizeTemplate(consumer.template.slice(0, consumer.template.indexOf(`{${name}}`)));
    const noun = getNoun(collection);
    const findOtherOperation = (route: string): Operation | undefined =>
      this.byRoute.get(route) === consumer ? undefined : this.byRoute.get(route);
    const creator =
      findOtherOperation(`POST ${collection}`) ??
      this.findCreator(consumer, normalizeName(name).replace(IDENTIFIER_SUFFIX, "")) ??
      (collection.endsWith("}") ? undefined : this.findCreator(consumer, noun));
    const links = creator ? this.createResourceLinks(creator, target) : [];
    const upsert = findOtherOperation(`PUT ${collection}/{}`);
    if (upsert && (!creator || getDetails(upsert).responses.has("201"))) {
      const source = ["request", "path", listTemplateVariables(upsert.template).at(-1) as string];
      links.push({ target, producer: upsert, source, isIdentifier: getDetails(upsert).responses.has("201") });
    }
    // A listed resource was not created by this sequence, so only `GET` requests may use it.
    const list = consumer.method === "GET" ? findOtherOperation(`GET ${collection}`) : undefined;
    return list
      ? [...links, ...this.createResourceLinks(list, target).filter(({ source }) => source.includes(0))]
      : links;
  }

  /**
   * Infers links from an argument name such as `itemId`, `source_item_ids`, `item.id` or `itemCode`. Links for `item`
   * and `sku` are speculative.
   */
  private inferNameLinks(consumer: Operation, target: Path): Link[] {
    const [name = "", parentName = ""] = target
      .slice(1)
      .filter((segment) => typeof segment === "string")
      .reverse();
    const key = getNoun(name);
    const words = [...(GENERIC_KEY.test(key) ? [getNoun(parentName)] : []), ...name.split(WORD_BOUNDARY)];
    const lastWord = getNoun(words.pop() as string);
    const suffix = IDENTIFIER_SUFFIX.exec(lastWord)?.[0] ?? lastWord;
    words.push(lastWord.slice(0, lastWord.length - suffix.length));
    for (const start of words.keys()) {
      const noun = normalizeName(words.slice(start).join(""));
      const creator = this.findCreator(consumer, noun);
      if (creator && (IDENTIFIER_SUFFIX.test(suffix) || [suffix, noun + suffix].includes(this.getKeyName(creator))))
        return this.createResourceLinks(creator, target, noun + suffix);
    }
    const namesakes = GENERIC_KEY.test(key) ? [] : this.creatorsByKeyName.get(key);
    const creator = this.findCreator(consumer, key) ?? this.selectCreator(consumer, namesakes);
    const links = creator ? this.createResourceLinks(creator, target, this.getKeyName(creator)) : [];
    return links.map((link) => ({ ...link, isSpeculative: true }));
  }

  private getKeyName(creator: Operation): string {
    return this.keyNames.get(creator) ?? "id";
  }

  private findCreator(consumer: Operation, noun: string): Operation | undefined {
    return this.selectCreator(consumer, this.creatorsByNoun.get(noun));
  }

  /**
   * Returns the creator of `noun` whose path is closest to that of `consumer`: longest common prefix, fewest variables,
   * then shortest.
   */
  private selectCreator(consumer: Operation, creators: readonly Operation[] = []): Operation | undefined {
    const segments = consumer.template.split("/");
    const getRank = ({ template }: Operation): number =>
      template.split("/").findIndex((segment, index) => segment !== segments[index]) -
      listTemplateVariables(template).length -
      template.length / 1000;
    return creators.filter((creator) => creator !== consumer).sort((left, right) => getRank(right) - getRank(left))[0];
  }

  /** `name` is the normalized name of the identifier. */
  private createResourceLinks(producer: Operation, target: Path, name = normalizeName(String(target[1]))): Link[] {
    const noun = getNoun(producer.template);
    const { responses, bodies } = getDetails(producer);
    const successes = [...responses].filter(([status]) => status.startsWith("2")).map(([, response]) => response);
    const listSchemaFields = (
      schema: Input["schema"] | undefined,
      purpose: "response" | "generation",
      prefix: Path,
    ): Path[] => {
      const node = schema && this.document.compileSchema(schema, purpose);
      return !node || node instanceof Error ? [] : listFields(node, noun).map((field) => [...prefix, ...field]);
    };
    const responseFields = successes.flatMap(({ content }) =>
      listSchemaFields([...content.values()].find(Boolean), "response", ["body"]),
    );
    const fields = [...responseFields, ...listSchemaFields(bodies[0]?.schema, "generation", ["request", "body"])];
    const findField = (candidates: readonly Path[], key: string): Path | undefined =>
      candidates.find((field) => normalizeName(String(field.at(-1))) === key);
    const suffix = name.startsWith(noun) ? name.slice(noun.length) : name;
    const isCreator = producer.method === "POST";
    // `/items/{id}` and `/items/{itemId}` both take the field `id`, or `itemId`.
    const exact = [name, suffix, noun + name]
      .flatMap((key) => [findField(responseFields, key) ?? []])
      .find((field) => field.length > 0);
    if (exact) return [{ target, producer, source: exact, isIdentifier: isCreator }];
    const guessedKeys = IDENTIFIER_SUFFIX.test(name) ? ["id", "uuid"] : [...NAME_KEYS, "id"];
    const hasLocation = successes.some(({ headers }) => headers.has("location"));
    const sent = findField(fields, name) ?? findField(fields, suffix);
    const guess = guessedKeys.map((key) => findField(responseFields, key)).find(Boolean);
    const source =
      sent ??
      (hasLocation ? ["location"] : (guess ?? (responseFields.length === 0 && isCreator ? ["body", "id"] : undefined)));
    const isIdentifier = isCreator && !sent && (hasLocation || (/^(?:id)?$/.test(suffix) && name.endsWith("id")));
    return source ? [{ target, producer, source, isIdentifier }] : [];
  }
}

/** Returns the result object against which `Link.source` is resolved, or undefined if the request failed. */
export function toCallResult({ args, response: { status, body, headers: header } }: Exchange): Json | undefined {
  if (status >= 400) return undefined;
  const location =
    typeof header.location === "string"
      ? decodePercentEscapes(header.location.replace(/\/?(?:[?#].*)?$/, "").replace(/^.*\//, ""))
      : null;
  return { request: args as Json, body: body ?? null, header: header as Json, location };
}
