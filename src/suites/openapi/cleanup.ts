/** Deletes the resources that a sequence created, so that a case does not depend on earlier cases. */
import { setArgument } from "../../../generators/openapi/arguments.ts";
import type { ItemOperation } from "../../../generators/openapi/links.ts";
import { toCallResult } from "../../../generators/openapi/links.ts";
import type { ApiModel } from "../../../generators/openapi/sequence.ts";
import {
  isSuccess,
  listTemplateVariables,
  type Operation,
  type RequestArguments,
} from "../../../oracles/openapi/operation.ts";
import { type Exchange, listExchanges, type Step } from "../../../oracles/openapi/transcript.ts";
import { getValueAt, type Json } from "../../core/json.ts";
import type { ServiceClient } from "../../executors/service-client.ts";

/** Returns the arguments for `deletion` that identify the resource that `creator` created in `exchange`. */
function createDeletionArguments(
  creator: Operation,
  exchange: Exchange,
  { operation, link }: ItemOperation,
): RequestArguments | undefined {
  const identifier = getValueAt(toCallResult(exchange) as Json, link.source);
  if (identifier === undefined) return undefined;
  const getCreatorName = (name: string): string =>
    listTemplateVariables(creator.template)[listTemplateVariables(operation.template).indexOf(name)];
  const args = operation
    .getDetails()
    .parameters.reduce<RequestArguments>((result, { location, name, path, isRequired }) => {
      if (path === link.target) return result;
      const source = location === "path" ? [location, getCreatorName(name)] : path;
      const value = getValueAt(exchange.args as Json, source);
      return value === undefined || (!isRequired && location === "query") ? result : setArgument(result, path, value);
    }, {});
  return setArgument(args, link.target, identifier);
}

export class ResourceCleaner {
  /** The operations that have created a resource whose deletion failed. */
  private readonly leakingCreators = new Set<Operation>();
  private readonly model: ApiModel;
  /** The subject, and the reference if there is one. */
  private readonly clients: readonly ServiceClient[];

  constructor(model: ApiModel, clients: readonly ServiceClient[]) {
    this.model = model;
    this.clients = clients;
  }

  /** Returns true if the resources that `operation` creates are deleted after each sequence. */
  hasCleanup(operation: Operation): boolean {
    return (
      !this.leakingCreators.has(operation) && this.model.links.findItemOperation(operation, "DELETE") !== undefined
    );
  }

  /** Deletes the newest resource first. */
  async deleteResources(steps: readonly Step[]): Promise<void> {
    const { builder, links } = this.model;
    const deletedTargets = new Set<string>();
    for (const step of steps.toReversed()) {
      const { operation } = step;
      const exchanges = listExchanges(step);
      for (const [side, { args, response }] of operation.method === "DELETE" ? exchanges.entries() : [])
        if (isSuccess(response.status)) deletedTargets.add(`${side} ${builder.buildRequest(operation, args).target}`);
      const deletion = links.findItemOperation(operation, "DELETE");
      if (!deletion) continue;
      const outcomes = await Promise.all(
        exchanges.map((exchange, side) => this.deleteResource(side, operation, exchange, deletion, deletedTargets)),
      );
      if (!outcomes.includes("failed")) continue;
      this.leakingCreators.add(operation);
      // If only one service deleted the resource, recreate it there, so that its key conflicts on both services.
      const side = outcomes.indexOf("deleted");
      if (side !== -1) await this.clients[side].sendRequest(builder.buildRequest(operation, exchanges[side].args));
    }
  }

  private async deleteResource(
    side: number,
    creator: Operation,
    exchange: Exchange,
    deletion: ItemOperation,
    deletedTargets: ReadonlySet<string>,
  ): Promise<"deleted" | "failed" | "skipped"> {
    const { builder } = this.model;
    const { status } = exchange.response;
    const isCreation = creator.method === "POST" ? isSuccess(status) : status === 201;
    const args = isCreation ? createDeletionArguments(creator, exchange, deletion) : undefined;
    if (!args || builder.findUnsendableInput(deletion.operation, args)) return "skipped";
    const request = builder.buildRequest(deletion.operation, args);
    if (deletedTargets.has(`${side} ${request.target}`)) return "deleted";
    const result = await this.clients[side].sendRequest(request);
    return "error" in result || !(isSuccess(result.status) || result.status === 404) ? "failed" : "deleted";
  }
}
