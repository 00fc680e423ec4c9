/** The suite of an HTTP API: requests from its OpenAPI document, checked against the document or a reference. */
import { resolve } from "node:path";
import { ApiGenerator } from "../../../generators/openapi/generator.ts";
import { ApiModel, type RequestSequence } from "../../../generators/openapi/sequence.ts";
import { createSequenceShrinking } from "../../../generators/openapi/shrinking.ts";
import { ApiDocument } from "../../../oracles/openapi/document.ts";
import type { Operation, ParameterLocation } from "../../../oracles/openapi/operation.ts";
import { UsageError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { SubjectEntry } from "../../core/subject.ts";
import type { Suite } from "../../core/suite.ts";
import { createNamedEntry, type SpecContext } from "../../executors/spec.ts";
import { createFileRetriever, readSchemaDocument } from "../../files/schema-file.ts";
import type { SuiteDefinition } from "../define.ts";
import { formatCurlCommands } from "./curl.ts";
import { SequenceOutput } from "./output.ts";

const TIMEOUT_MS_DEFAULT = 5000;
const LISTED_NAMES_MAX = 8;

type Entries = readonly SubjectEntry<never>[];
type Service = NonNullable<SubjectEntry<never>["service"]>;

function getService({ name, service }: SubjectEntry<never>): Service {
  if (!service)
    throw new UsageError(`${name}: the subjects and the reference of an API must be http:// or https:// URLs.`);
  return service;
}

/** A pattern matches a whole name, path, id, tag or method. `*` is a wildcard, and a leading `!` excludes. */
function selectOperations(document: ApiDocument, patterns: readonly string[], file: string): Operation[] {
  const operations = [...document.operations.values()];
  const { included = [], excluded = [] } = Object.groupBy(patterns, (pattern) =>
    pattern.startsWith("!") ? "excluded" : "included",
  );
  const listMatches = (pattern: string): Operation[] => {
    const regex = new RegExp(`^${pattern.replace(/^!/, "").split("*").map(RegExp.escape).join(".*")}$`, "i");
    const matches = operations.filter(({ name, method, template, id = "", tags }) =>
      [name, method, template, id, ...tags].some((text) => regex.test(text)),
    );
    if (matches.length > 0) return matches;
    throw new UsageError(
      `${file}: no operation matches "${pattern}". A pattern is an operationId, a tag, a method, a path or "${operations[0]?.name}", with * for any text.`,
    );
  };
  const selected = new Set(included.length > 0 ? included.flatMap(listMatches) : operations).difference(
    new Set(excluded.flatMap(listMatches)),
  );
  if (selected.size === 0) throw new UsageError(`${file}: has no operation to test.`);
  return operations.filter((operation) => selected.has(operation));
}

function isProvidedParameter({ url, headers }: Service, location: ParameterLocation, name: string): boolean {
  const getHeader = (header: string): string | undefined =>
    Object.entries(headers).find(([key]) => key.toLowerCase() === header.toLowerCase())?.[1];
  if (location === "cookie") return `; ${getHeader("cookie")}`.includes(`; ${name}=`);
  return location === "header" ? getHeader(name) !== undefined : location === "query" && url.searchParams.has(name);
}

function listNotes({ document, operations }: ApiModel, services: readonly Service[]): string[] {
  const notes: string[] = [];
  if (document.basePath && services.some(({ url }) => url.pathname === "/"))
    notes.push(`The document's server has the path ${document.basePath}. If the service is there, add it to the URL.`);
  const names = [...operations.values()]
    .flatMap(({ name, hasCallbacks }) => (hasCallbacks ? name : []))
    .concat(document.webhookNames);
  const remainder = names.length > LISTED_NAMES_MAX ? ` and ${names.length - LISTED_NAMES_MAX} more` : "";
  if (names.length > 0)
    notes.push(`Callbacks and webhooks are not tested: ${names.slice(0, LISTED_NAMES_MAX).join(", ")}${remainder}.`);
  return notes;
}

export function createApiSuite(
  definition: SuiteDefinition,
  context: SpecContext & { readonly timeoutMs?: number },
  selectSubjects: (entries: Entries, hooks: object) => Entries,
): Suite<RequestSequence, null> {
  const {
    name,
    summary = "the operations of an HTTP API",
    formats,
    rateLimit,
    ignorePaths,
    tolerance,
    subjects: named = {},
  } = definition;
  const file = resolve(context.directory, definition.openapi as string);
  const entries = selectSubjects(
    Object.entries(named).map(([key, spec]) => createNamedEntry(key, spec, context)),
    {},
  );
  const services = entries.map(getService);
  const reference =
    definition.reference === undefined
      ? undefined
      : getService(createNamedEntry("the reference", definition.reference, context));
  if (
    reference &&
    services.some(
      ({ url, headers }) =>
        url.href === reference.url.href && JSON.stringify(headers) === JSON.stringify(reference.headers),
    )
  )
    throw new UsageError(
      `${reference.name} is both the subject and the reference, so each request would be applied to it twice.`,
    );
  const document = new ApiDocument(readSchemaDocument(file), {
    retrieve: createFileRetriever(),
    formats,
    isProvided: (location, parameter) => services.some((service) => isProvidedParameter(service, location, parameter)),
  });
  const model = new ApiModel(document, selectOperations(document, definition.operations ?? [], file));
  const generator = new ApiGenerator(model, definition.parameterValues as JsonObject | undefined);
  const formatCase = (sequence: RequestSequence): string =>
    formatCurlCommands(model, sequence, {
      baseUrl: services.length === 1 ? services[0].name : undefined,
      headerNames: Object.keys(services[0]?.headers ?? {}),
      hasUrlCredentials: services.some((service) => service.url.href !== service.name),
    });
  const createEntry = (entry: SubjectEntry<never>): SubjectEntry<RequestSequence> => ({
    ...entry,
    summary: "an HTTP API",
    async load() {
      const [{ ServiceClient }, { ServiceExecutor }] = await Promise.all([
        import("../../executors/service-client.ts"),
        import("./service-executor.ts"),
      ]);
      const createClient = (service: Service) =>
        new ServiceClient(service.name, service.url, service.headers, {
          timeoutMs: context.timeoutMs ?? TIMEOUT_MS_DEFAULT,
          rateLimit,
        });
      return new ServiceExecutor({
        generator,
        subject: createClient(getService(entry)),
        reference: reference && createClient(reference),
        rules: { ignorePaths, tolerance },
        isRateLimited: rateLimit !== undefined,
        formatCase,
      });
    },
  });
  return {
    name,
    summary,
    generator,
    notes: listNotes(model, services),
    subjects: entries.map(createEntry),
    oracle: {
      computeExpected: () => null,
      evaluateExecution: (_input, result) =>
        ((result as { output: unknown }).output as SequenceOutput).getEvaluation().verdict,
      serializeExpected: () => (reference ? "the responses of the reference" : "responses that the document allows"),
    },
    validateCase: (value) => model.validateSequence(value),
    shrinking: createSequenceShrinking(model),
    getRegion: ({ calls }) => calls[calls.length - 1].method,
    formatCase,
    exportFinding: ({ id, input }) => ({ name: `${id}.sh`, text: `${formatCase(input)}\n` }),
    operations: {
      names: [...model.operations.keys()],
      listResponses: (output) =>
        output instanceof SequenceOutput
          ? output.getTranscript().steps.map(({ operation, subject }) => [operation.name, subject.response.status])
          : [],
      getProblem: (operationName) => generator.getProblem(model.operations.get(operationName) as Operation),
    },
  };
}
