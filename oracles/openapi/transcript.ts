/** The requests and responses of one sequence, as the oracle receives them. */
import type { Json, Path } from "../../src/core/json.ts";
import type { Operation, RequestArguments } from "./operation.ts";

export interface HttpResponse {
  readonly status: number;
  /** Header names are in lower case. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Undefined if the body was not read, because it is a stream or too long. */
  readonly text: string | undefined;
  /** Undefined if `text` is not JSON. */
  readonly body: Json | undefined;
}

/** One request to one service. References in its arguments are resolved. */
export interface Exchange {
  readonly args: RequestArguments;
  readonly response: HttpResponse;
}

/** An argument that was taken from an earlier step. */
export interface Binding {
  readonly path: Path;
  readonly producer: Step;
  /** True if the argument is certainly the identifier of a resource that `producer` created. */
  readonly isIdentifier: boolean;
}

export interface Step {
  /** The index of the call in the case. A call whose references cannot be resolved has no step. */
  readonly index: number;
  readonly operation: Operation;
  readonly bindings: readonly Binding[];
  readonly subject: Exchange;
  readonly reference?: Exchange;
}

/** Returns the exchange of the subject, and that of the reference if there is one. */
export function listExchanges({ subject, reference }: Step): Exchange[] {
  return reference ? [subject, reference] : [subject];
}

/** A difference between the two services in one step. */
export interface StepDifference {
  readonly step: Step;
  /** The path in the body. Undefined if the statuses differ. */
  readonly path?: Path;
  readonly expected: Json | undefined;
  readonly observed: Json | undefined;
}

export interface Transcript {
  readonly steps: readonly Step[];
  /** The differences from the reference, if there is one, that nondeterminism does not explain. */
  readonly differences?: readonly StepDifference[];
  /** The body paths at which repeated runs on the reference gave different values. */
  readonly nondeterministicPaths?: readonly string[];
  /** True if a write was not readable during the sequence, but was readable after a delay. */
  readonly isEventuallyConsistent?: boolean;
  /** Set if a part of the sequence could not be evaluated. */
  readonly undecidedReason?: string;
}
