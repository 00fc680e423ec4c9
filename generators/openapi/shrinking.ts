/** Shrinks request sequences with the passes of call sequences, and each argument within its schema. */
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { listInputs } from "../../oracles/openapi/operation.ts";
import { listViolations } from "../../oracles/openapi/request-validity.ts";
import { countNodes, getValueAt, type Json, type Path, replaceValueAt } from "../../src/core/json.ts";
import type { Pass, Shrinking } from "../../src/core/suite.ts";
import { RANK_PER_NODE } from "../../src/shrink/order.ts";
import { deferPassUntilAfterDeletion } from "../../src/shrink/search.ts";
import { hasReference, listReferences } from "../calls/references.ts";
import { SEQUENCE_PASSES } from "../calls/sequence-passes.ts";
import { createEnumRank, createMinimalValuesPass } from "../schema/shrink/index.ts";
import { listTargetPaths } from "./links.ts";
import type { ApiModel, RequestSequence } from "./sequence.ts";

interface Slot {
  readonly operationName: string;
  readonly path: Path;
  readonly node: SchemaNode;
  readonly value: Json | undefined;
  readonly isRequired: boolean;
}

function listSlots(model: ApiModel, { calls }: RequestSequence): Slot[] {
  return calls.flatMap((call, index) =>
    listInputs(model.getOperation(call), call.arguments).flatMap(({ schema, path, isRequired }) => {
      const node = model.document.compileSchema(schema, "generation");
      const value = getValueAt(call.arguments as Json, path);
      return node instanceof Error
        ? []
        : [{ operationName: call.method, path: ["calls", index, "arguments", ...path], node, value, isRequired }];
    }),
  );
}

/**
 * Returns the rules that `sequence` violates, and the identifiers that it uses without creating their resources.
 * Shrinking must not add any, or the result would depend on the service's existing data.
 */
function listSequenceViolations(model: ApiModel, sequence: RequestSequence): string[] {
  const violations = listSlots(model, sequence).flatMap(({ operationName, path, node, value, isRequired }) => {
    if (value === undefined) return isRequired ? [`${operationName} ${path.slice(3)} required`] : [];
    const references = listReferences(value);
    const isReferencePath = (location: Path): boolean =>
      references.some((reference) => reference.path.every((segment, index) => segment === location[index]));
    return listViolations(node, value).flatMap((violation) =>
      isReferencePath(violation.path) ? [] : `${operationName} ${violation.rule}`,
    );
  });
  const guesses = sequence.calls.flatMap((call) =>
    model.links
      .getLinks(model.getOperation(call))
      .filter(({ target }) =>
        listTargetPaths(call.arguments as Json, target).some(
          (path) => !hasReference(getValueAt(call.arguments as Json, path) as Json),
        ),
      )
      .map(({ target }) => `${call.method} ${target} guessed`),
  );
  return [...violations, ...guesses];
}

export function createSequenceShrinking(model: ApiModel): Shrinking<RequestSequence, RequestSequence> {
  const minimizeArguments = deferPassUntilAfterDeletion<RequestSequence>(function* (sequence) {
    for (const { path, node, value } of listSlots(model, sequence)) {
      for (const candidate of value === undefined ? [] : createMinimalValuesPass(node)(value))
        yield replaceValueAt(sequence as Json, path, candidate) as RequestSequence;
    }
  });
  return {
    passes: [...(SEQUENCE_PASSES as unknown as readonly Pass<RequestSequence>[]), minimizeArguments],
    createCandidateFilter(start) {
      const allowed = new Set(listSequenceViolations(model, start));
      return (candidate) =>
        !model.validateSequence(candidate) &&
        listSequenceViolations(model, candidate as RequestSequence).every((item) => allowed.has(item));
    },
    rank(sequence) {
      const slots = model.validateSequence(sequence as Json) ? [] : listSlots(model, sequence);
      const getEnumRank = ({ node, value }: Slot): number =>
        value === undefined ? 0 : createEnumRank(node)(value) - countNodes(value) * RANK_PER_NODE;
      // Penalize a reference without a call index, which is smaller but harder to read.
      const references = listReferences(sequence as Json).filter(({ callIndex }) => callIndex === undefined);
      return (
        (countNodes(sequence as Json) + 4 * references.length) * RANK_PER_NODE +
        slots.reduce((sum, slot) => sum + getEnumRank(slot), 0)
      );
    },
  };
}
