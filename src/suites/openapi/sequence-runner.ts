/** Sends one request sequence to the subject and, in lockstep, to the reference, so that their states stay equal. */
import { isUtf8 } from "node:buffer";
import { setTimeout as delay } from "node:timers/promises";
import { findProducerIndex, listReferences, parseResultSelector } from "../../../generators/calls/references.ts";
import { setArgument } from "../../../generators/openapi/arguments.ts";
import type { ApiGenerator } from "../../../generators/openapi/generator.ts";
import { toCallResult } from "../../../generators/openapi/links.ts";
import type { ApiModel, RequestCall, RequestSequence } from "../../../generators/openapi/sequence.ts";
import { isSuccess, type Operation, type RequestArguments } from "../../../oracles/openapi/operation.ts";
import {
  type Binding,
  type Exchange,
  type HttpResponse,
  listExchanges,
  type Step,
} from "../../../oracles/openapi/transcript.ts";
import { getValueAt, type Json } from "../../core/json.ts";
import { parseJson } from "../../core/json-text.ts";
import type { ExecutionFailure } from "../../core/verdict.ts";
import type { ServiceClient, ServiceResponse } from "../../executors/service-client.ts";
import { ResourceCleaner } from "./cleanup.ts";
import { isConflict, listConflictingKeys, listKeyVariants, replaceStrings } from "./key-conflicts.ts";

export interface SequenceRun {
  readonly steps: readonly Step[];
  /** Set if a request got no response, which ends the sequence. */
  readonly interruption?: {
    readonly operation: Operation;
    readonly failure: ExecutionFailure;
    /** True if the reference responded, or if there is no reference. */
    readonly isSubjectOnly: boolean;
  };
}

function toResponse({ status, headers, bytes }: ServiceResponse): HttpResponse {
  const text = bytes?.toString(isUtf8(bytes) ? "utf8" : "latin1");
  let body: Json | undefined;
  try {
    body = text ? parseJson(text.replace(/^\ufeff/, "")) : undefined;
  } catch {
    // The oracle decides whether a non-JSON body is a failure.
  }
  return { status, headers, text, body };
}

function isFailure(result: Exchange | ExecutionFailure): result is ExecutionFailure {
  return "error" in result;
}

export class SequenceRunner {
  readonly cleaner: ResourceCleaner;
  private readonly generator: ApiGenerator;
  private readonly model: ApiModel;
  /** The subject, and the reference if there is one. */
  private readonly clients: readonly ServiceClient[];

  constructor(generator: ApiGenerator, clients: readonly ServiceClient[]) {
    this.generator = generator;
    this.model = generator.model;
    this.clients = clients;
    this.cleaner = new ResourceCleaner(this.model, clients);
  }

  /** Waits `pauseMs` before each GET that follows another request. */
  async runSequence(sequence: RequestSequence, pauseMs = 0): Promise<SequenceRun> {
    const steps = new Map<number, Step>();
    const results: (Json | undefined)[][] = this.clients.map(() => []);
    let { calls } = sequence;
    let interruption: SequenceRun["interruption"];
    const executeCall = async (allCalls: readonly RequestCall[], index: number): Promise<Step | undefined> => {
      const operation = this.model.getOperation(allCalls[index]);
      const resolved = this.resolveCall(allCalls, index, results, steps);
      if (!resolved) return undefined;
      if (pauseMs > 0 && index > 0 && operation.method === "GET") await delay(pauseMs);
      const [subject, reference] = await Promise.all(
        this.clients.map((client, side) => this.sendCall(client, operation, resolved.args[side])),
      );
      if (!isFailure(subject) && !(reference && isFailure(reference)))
        return { index, operation, bindings: resolved.bindings, subject, reference };
      const isSubjectOnly = !reference || !isFailure(reference);
      interruption = { operation, failure: (isSubjectOnly ? subject : reference) as ExecutionFailure, isSubjectOnly };
      return undefined;
    };
    for (let index = 0; index < calls.length && !interruption; index++) {
      let step = await executeCall(calls, index);
      const renamedCalls = step && this.renameConflictingKeys(calls, step, steps);
      const retried = renamedCalls && (await executeCall(renamedCalls, index));
      if (retried && listExchanges(retried).some(({ response }) => isSuccess(response.status)))
        [calls, step] = [renamedCalls, retried];
      if (!step) continue;
      steps.set(index, step);
      const { subject, reference } = step;
      // Stop at the first status difference, because it would cause all later differences.
      if (reference && reference.response.status !== subject.response.status) break;
      if (index < calls.length - 1)
        for (const [side, sideResults] of results.entries())
          sideResults[index] = toCallResult(listExchanges(step)[side]);
    }
    const allSteps = [...steps.values()];
    await this.cleaner.deleteResources(allSteps);
    return { steps: allSteps, interruption };
  }

  /** If `step` conflicts with a resource from outside its sequence, returns `calls` with other keys. */
  private renameConflictingKeys(
    calls: readonly RequestCall[],
    step: Step,
    earlierSteps: ReadonlyMap<number, Step>,
  ): RequestCall[] | undefined {
    const { operation, subject } = step;
    const responses = listExchanges(step).map(({ response }) => response);
    if (operation.method !== "POST" || !responses.some(isConflict) || responses.some(({ status }) => isSuccess(status)))
      return undefined;
    const { link } = this.model.links.findItemOperation(operation, "GET") ?? {};
    const replacements = new Map<Json, string>();
    for (const { path, value } of listConflictingKeys(step, [...earlierSteps.values()], link)) {
      const variant = listKeyVariants(value as string).find((candidate) =>
        this.generator.getGenerator(operation)?.acceptsValue(subject.args, path, candidate),
      );
      if (variant) replacements.set(value, variant);
    }
    if (replacements.size === 0) return undefined;
    return calls.map((call) => ({
      ...call,
      arguments: replaceStrings(call.arguments as Json, replacements) as RequestArguments,
    }));
  }

  /** Returns the arguments for each service, or undefined if the call must be skipped on all of them. */
  private resolveCall(
    calls: readonly RequestCall[],
    index: number,
    results: readonly (readonly (Json | undefined)[])[],
    steps: ReadonlyMap<number, Step>,
  ): { args: RequestArguments[]; bindings: Binding[] } | undefined {
    const operation = this.model.getOperation(calls[index]);
    let args = results.map(() => calls[index].arguments);
    const bindings: Binding[] = [];
    for (const reference of index === 0 ? [] : listReferences(calls[index].arguments as Json)) {
      const [, ...source] = parseResultSelector(reference.fallback) as readonly [string];
      const producerIndex = findProducerIndex(calls, index, reference, results[0]);
      const values = results.map((sideResults) => getValueAt(sideResults[producerIndex] ?? null, source));
      if (values.some((value) => value === undefined || value === null)) return undefined;
      args = args.map((sideArgs, side) => setArgument(sideArgs, reference.path, values[side] as Json));
      const isIdentifier = this.model.findLink(operation, reference)?.isIdentifier === true;
      bindings.push({ path: reference.path, producer: steps.get(producerIndex) as Step, isIdentifier });
    }
    // Like a generated value, a value returned by a service must not change the route.
    return bindings.length > 0 && args.some((sideArgs) => this.model.builder.findUnsendableInput(operation, sideArgs))
      ? undefined
      : { args, bindings };
  }

  private async sendCall(
    client: ServiceClient,
    operation: Operation,
    args: RequestArguments,
  ): Promise<Exchange | ExecutionFailure> {
    const result = await client.sendRequest(this.model.builder.buildRequest(operation, args));
    return "error" in result ? result : { args, response: toResponse(result) };
  }
}
