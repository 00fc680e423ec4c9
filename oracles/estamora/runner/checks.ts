/** Reference model of the checks of one vector, with one method for each dimension. */
import type { Predicate, TaggedValue, ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import {
  type AuthorizationRule,
  type Behavior,
  type EventDefinition,
  formatType,
  type Invariant,
} from "../../../src/contracts/estamora/profile.ts";
import type { InvocationResult, TokenEvent, Transcript } from "../../../src/contracts/estamora/token.ts";
import type { Dimension, EventExpectation } from "../../../src/contracts/estamora/vector.ts";
import { evaluateExpr, isAbort, type Scope } from "../expressions.ts";
import { evaluateModelPredicate } from "../predicates.ts";
import { compareValues, type ModelValue, toModelValue } from "../values.ts";
import { getArgumentAddress, getInitialAmount, listReasonCategories } from "./reasons.ts";
import {
  convertValue,
  evaluateStaticExpression,
  getIntegerRange,
  listExpressions,
  resolveRead,
  type ScenarioModel,
  toAddress,
} from "./scenario.ts";

type Status = "passed" | "failed" | "excused" | "warning" | "error";

export interface ModelCheck {
  readonly dimension: Dimension;
  readonly id: string;
  readonly status: Status;
  /** The kind and cause of the finding if this check is the root cause, such as `wrong-event transfer: count`. */
  readonly finding: string;
  /** Set for the interface check of a method that is present. Every other failed check takes precedence over it. */
  readonly isDeclaration?: boolean;
}

function toStatus(isPassed: boolean): Status {
  return isPassed ? "passed" : "failed";
}

function areValuesEqual(left: ModelValue, right: ModelValue): boolean {
  return compareValues(left, right).order === "equal";
}

function getEventName({ topics }: TokenEvent): string | undefined {
  return (topics[0] as { text?: string } | null | undefined)?.text;
}

export class CheckModel {
  readonly checks: ModelCheck[] = [];
  private readonly model: ScenarioModel;
  private readonly transcript: Transcript;
  private readonly results: readonly ReadonlyMap<string, InvocationResult>[];
  private readonly scope: Scope;
  private readonly isAccepted: boolean;
  /** True if the token rejected the call and its interface lists the method. */
  private readonly isRefused: boolean;
  private dimension: Dimension = "interface";

  /** `readLabels` has the label of each read, in the order of the transcript. */
  constructor(model: ScenarioModel, transcript: Transcript, readLabels: readonly string[]) {
    this.model = model;
    this.transcript = transcript;
    this.results = [transcript.before, transcript.after].map(
      (results) => new Map(readLabels.map((label, index) => [label, results[index]])),
    );
    this.scope = model.createScope(this.results[0], this.results[1]);
    this.isAccepted = transcript.call.kind === "returned";
    this.isRefused = !this.isAccepted && Object.keys(transcript.interface).includes(model.method.name);
    this.checkInterface();
    const rules = this.checkBehavior();
    this.checkAuthorization();
    this.checkEvents(rules);
    this.checkState();
    this.checkInvariants(rules);
    this.checkFailure();
    for (const { category, id, predicate } of model.vector.assertions) {
      this.dimension = category;
      this.addCheck(id, this.testPredicate(predicate), this.formatFinding("wrong-assertion", category));
    }
  }

  private addCheck(id: string, status: Status, finding: string): void {
    this.checks.push({ dimension: this.dimension, id, status, finding });
  }

  private formatFinding(kind: string, detail?: string): string {
    return `${kind} ${this.model.method.id}${detail === undefined ? "" : `: ${detail}`}`;
  }

  private testPredicate(predicate: Predicate, scope = this.scope): Status {
    const { type } = evaluateModelPredicate(predicate, scope);
    return type === "held" || type === "violated" ? toStatus(type === "held") : "error";
  }

  private testValue(expr: ValueExpr, observed: TaggedValue | undefined, isOptional = false): Status {
    const expected = evaluateExpr(expr, this.scope);
    if (isAbort(expected)) return "error";
    return toStatus(observed === undefined ? isOptional : areValuesEqual(expected, toModelValue(observed)));
  }

  private addStateCheck(id: string, predicate: Predicate, status = this.testPredicate(predicate)): void {
    const readsAllowances =
      listExpressions(predicate, "read").some(({ expr }) => expr.method === "allowance") ||
      listExpressions(predicate, "sum").some(({ expr }) => expr.over === "allowances");
    const kind = this.isAccepted ? "wrong-state" : "no-rollback";
    this.addCheck(id, status, this.formatFinding(kind, readsAllowances ? "allowance" : "balance"));
  }

  private getExpectedCategories(): string[] {
    const { failure, failure_category } = this.model.vector.expected;
    const definitions = this.model.profile.failures.filter(({ id }) => id === failure);
    return [...definitions.map(({ category }) => category), ...(failure_category ? [failure_category] : [])];
  }

  private addOutcomeCheck(id: string, expectsSuccess: boolean): void {
    const [category] = this.getExpectedCategories();
    const acceptanceFinding = /authoriz|wrong_actor/.test(category ?? "")
      ? this.formatFinding("wrong-authorization")
      : this.formatFinding("wrong-acceptance", category);
    const finding = this.isAccepted ? acceptanceFinding : this.formatFinding("refusal");
    this.addCheck(id, toStatus(expectsSuccess ? this.isAccepted : this.isRefused), finding);
  }

  private addSnapshotChecks(prefix: string): void {
    const { profile, vector } = this.model;
    const pairs = vector.fixtures.allowances.map(({ from, spender }) => [from, spender]);
    const reads = [
      ...Object.keys(vector.fixtures.balances).map((holder) => ["balance", holder]),
      ...pairs
        .filter((pair) => resolveRead(profile, "allowance", pair.map(toAddress)))
        .map((pair) => ["allowance", ...pair]),
    ];
    for (const [method, ...actors] of reads) {
      const target: ValueExpr = { kind: "read", method, args: actors.map((ref) => ({ kind: "actor", ref })) };
      this.addStateCheck([prefix, method, ...actors].join("/"), { kind: "unchanged", target });
    }
  }

  private checkInterface(): void {
    const { profile, reads } = this.model;
    const [major, minor] = (this.transcript.sep41_version ?? "1.0").split(".").map(Number);
    const allowsPlainAddress = profile.id === "sep-41" && major === 0 && minor < 4;
    for (const { id, name, requirement, args, returns } of profile.methods) {
      const signature = new Map(Object.entries(this.transcript.interface)).get(name);
      const declared = [returns, ...args].map(({ type }) => formatType(type));
      const observed = signature ? [signature.returns, ...signature.args] : [];
      const isMatch =
        observed.length === declared.length &&
        declared.every((type, index) =>
          [type, "val", ...(allowsPlainAddress && index > 0 && type === "muxed_address" ? ["address"] : [])].includes(
            observed[index],
          ),
        );
      const isPassed = { required: isMatch, optional: isMatch || !signature, forbidden: !signature }[requirement];
      const finding = `wrong-interface ${id}`;
      this.checks.push({ dimension: "interface", id, status: toStatus(isPassed), finding, isDeclaration: !!signature });
    }
    for (const { method, label } of reads) {
      const type = formatType(method.returns.type);
      if (method.requirement !== "required" || method.failures.length > 0 || !getIntegerRange(type)) continue;
      const results = this.results.map((byLabel) => byLabel.get(label));
      const isPassed = results.every(
        (result) => result?.kind === "returned" && convertValue(toModelValue(result.value), type),
      );
      this.addCheck(`answers/${label}`, toStatus(isPassed), `wrong-read ${method.id}`);
    }
  }

  /**
   * Returns true if `predicate` and another postcondition require one read to change by the same amount in opposite
   * directions.
   */
  private isContradictedDelta(predicate: Predicate, { postconditions }: Behavior): boolean {
    const describeDelta = (delta: Predicate) => {
      if (delta.kind !== "delta" || delta.target.kind !== "read" || !delta.by) return undefined;
      const [amount, ...args] = [delta.by, ...delta.target.args].map((expr) =>
        evaluateStaticExpression(expr, this.model.vector),
      );
      const label = resolveRead(this.model.profile, delta.target.method, args)?.label;
      return amount && label ? { ...delta, amount, label } : undefined;
    };
    const delta = describeDelta(predicate);
    const isOppositeDelta = (other: typeof delta): boolean =>
      !!delta &&
      other?.label === delta.label &&
      other.direction !== delta.direction &&
      areValuesEqual(other.amount, delta.amount);
    return (
      !!delta &&
      postconditions.map(describeDelta).some(isOppositeDelta) &&
      this.testPredicate({ kind: "unchanged", target: delta.target }) === "passed"
    );
  }

  /** Checks the behavior dimension, and returns the rules that apply. */
  private checkBehavior(): Behavior[] {
    this.dimension = "behavior";
    const { outcome, returns } = this.model.vector.expected;
    const { call } = this.transcript;
    if (outcome === "success") this.addOutcomeCheck("outcome", true);
    if (outcome === "success" && returns && call.kind === "returned")
      this.addCheck("returns", this.testValue(returns, call.value), this.formatFinding("wrong-read"));
    const beforeScope = this.model.createScope(this.results[0], this.results[0]);
    return this.model.rules.filter((rule) => {
      const statuses = rule.preconditions.map((predicate) => this.testPredicate(predicate, beforeScope));
      const stopIndex = statuses.findIndex((status) => status !== "passed");
      if (statuses[stopIndex] === "error") this.addCheck(`${rule.id}/precondition/${stopIndex}`, "error", "");
      if (stopIndex !== -1) return false;
      this.addOutcomeCheck(`${rule.id}/outcome`, rule.kind === "success");
      for (const [index, predicate] of rule.postconditions.entries()) {
        const status = this.testPredicate(predicate);
        const isExcused = status === "failed" && this.isContradictedDelta(predicate, rule);
        this.addStateCheck(`${rule.id}/postcondition/${index}`, predicate, isExcused ? "excused" : status);
      }
      return true;
    });
  }

  private testCoverage({ coverage }: AuthorizationRule): Status {
    const getAddress = (name: string): string | undefined => getArgumentAddress(this.model, name);
    const listed = new Set(coverage.arguments);
    const covered = new Set(
      this.model.args.keys().filter((name) => this.transcript.asked.some((actor) => actor === getAddress(name))),
    );
    if (coverage.mode !== "at_most" && !listed.isSubsetOf(covered)) return "failed";
    if (coverage.mode === "at_least" || covered.isSubsetOf(listed)) return "passed";
    return new Set([...covered].map(getAddress)).isSubsetOf(new Set([...listed].map(getAddress)))
      ? "excused"
      : "failed";
  }

  private checkAuthorization(): void {
    this.dimension = "authorization";
    const { profile, vector } = this.model;
    const { actors, expected, substituted_for } = vector.authorization;
    const { call, asked } = this.transcript;
    const reason = call.kind === "refused" ? call.reason : undefined;
    const isSignatureReason = reason && listReasonCategories(this.model, reason).includes("unauthorized");
    const followsPlan =
      expected === "rejected"
        ? this.isRefused && isSignatureReason !== false
        : this.isAccepted || (this.isRefused && vector.expected.outcome === "failure" && !isSignatureReason);
    this.addCheck("plan", toStatus(followsPlan), this.formatFinding("wrong-refusal", "reason"));
    for (const rule of profile.authorization_rules) {
      if (!rule.methods.includes(vector.method)) continue;
      if (this.isAccepted) {
        const isPrincipal = {
          none: asked.length === 0,
          invoker: asked.length > 0,
          argument: asked.some((actor) => actor === getArgumentAddress(this.model, rule.actor.argument)),
        }[rule.actor.kind];
        this.addCheck(`${rule.id}/principal`, toStatus(isPrincipal), this.formatFinding("wrong-authorization"));
        this.addCheck(`${rule.id}/coverage`, this.testCoverage(rule), this.formatFinding("wrong-authorization"));
      }
      if (substituted_for?.length) this.addOutcomeCheck(`${rule.id}/wrong_actor`, rule.wrong_actor.kind === "succeed");
      else if (!actors.length) this.addOutcomeCheck(`${rule.id}/unauthorized`, rule.unauthorized.kind === "succeed");
    }
  }

  private addEventCheck(id: string, status: Status, topic: string): void {
    this.addCheck(id, status, this.formatFinding("wrong-event", topic));
  }

  private checkEventValues(
    prefix: string,
    entry: EventExpectation,
    definition: EventDefinition,
    { topics, data }: TokenEvent,
  ): void {
    for (const [index, expr] of entry.topics.entries())
      this.addEventCheck(`${prefix}/topics/${index}`, this.testValue(expr, topics[index] ?? null), "topics");
    const { record, sequence } = (data ?? {}) as { record?: Record<string, TaggedValue>; sequence?: TaggedValue[] };
    for (const [index, { name, optional }] of definition.data.fields.entries()) {
      const observed = record ? new Map(Object.entries(record)).get(name) : (sequence ?? [data])[index];
      const id = `${prefix}/data/${name}`;
      if (entry.data[index]) this.addEventCheck(id, this.testValue(entry.data[index], observed, optional), "data");
      else if (!record && !sequence && index > 0) this.addEventCheck(id, toStatus(optional === true), "data");
    }
  }

  private checkEvents(rules: readonly Behavior[]): void {
    this.dimension = "event";
    const { events } = this.transcript;
    const { required, forbidden } = this.model.vector.expected.events;
    const definitions = new Map(this.model.profile.events.map((definition) => [definition.id, definition]));
    const getDefinition = (id: string): EventDefinition => definitions.get(id) as EventDefinition;
    const listEmittedEvents = (id: string): TokenEvent[] =>
      events.filter((event) => getEventName(event) === getDefinition(id).name);
    const checkCounts = (prefix: string, expectedIds: Iterable<string>, forbiddenIds: readonly string[]): void => {
      for (const id of expectedIds) {
        const [{ min, max }, { length }] = [getDefinition(id).cardinality, listEmittedEvents(id)];
        this.addEventCheck(`${prefix}${id}/count`, toStatus(min <= length && length <= max), "count");
      }
      for (const id of forbiddenIds)
        this.addEventCheck(`${prefix}${id}/forbidden`, toStatus(listEmittedEvents(id).length === 0), "forbidden");
    };
    for (const rule of rules) checkCounts(`${rule.id}/`, rule.expect_events, rule.forbid_events);
    const entriesById = Map.groupBy(required, ({ event }) => event);
    checkCounts("", entriesById.keys(), forbidden);
    for (const [id, entries] of entriesById) {
      const emitted = listEmittedEvents(id);
      for (const [index, entry] of entries.entries()) {
        if (emitted[index]) this.checkEventValues(`${id}/${index}`, entry, getDefinition(id), emitted[index]);
        else this.addEventCheck(`${id}/${index}/emitted`, "failed", "count");
      }
      for (const { before, strict } of getDefinition(id).ordering) {
        const [later] = listEmittedEvents(before);
        const isPassed = emitted[0] && later ? events.indexOf(emitted[0]) < events.indexOf(later) : strict !== true;
        this.addEventCheck(`${id}/before/${before}`, toStatus(isPassed), "order");
      }
    }
  }

  private checkState(): void {
    this.dimension = "state";
    for (const { method, args, label } of this.model.reads) {
      const observed = this.scope.environment.before.observations?.readMethod(method.name, args);
      if (!observed || !["balance", "allowance"].includes(method.id)) continue;
      const addresses = args.map((value) => (value.type === "address" ? value.text : undefined));
      const integer =
        addresses.length === (method.id === "balance" ? 1 : 2) ? getInitialAmount(this.model, ...addresses) : 0n;
      this.addCheck(
        `opening/${label}`,
        toStatus(areValuesEqual(observed, { type: "integer", integer })),
        `wrong-read ${method.id}`,
      );
    }
    for (const { id, predicate } of this.model.vector.expected.state_assertions) this.addStateCheck(id, predicate);
  }

  private checkInvariant(invariant: Invariant): void {
    const { id } = invariant;
    if (invariant.kind === "predicate") this.addStateCheck(id, invariant.predicate);
    else if (invariant.kind === "bounds") {
      const members = this.scope.world.observations?.listMembers(invariant.resource);
      if (!members) this.addCheck(id, "error", "");
      for (const [index, member] of (members ?? []).entries())
        this.addStateCheck(
          `${id}/${index}`,
          invariant.predicate,
          this.testPredicate(invariant.predicate, { ...this.scope, member }),
        );
    } else if ("resource" in invariant) {
      const target: ValueExpr = { kind: "sum", over: invariant.resource };
      const allowedChange =
        "direction" in invariant
          ? ({ non_increasing: "decrease", non_decreasing: "increase" } as const)[invariant.direction]
          : "unchanged";
      const predicates = (["unchanged", allowedChange] as const).map(
        (direction): Predicate => ({ kind: "delta", target, direction }),
      );
      this.addStateCheck(id, { kind: "any_of", predicates });
    } else if (invariant.kind === "state_unchanged" || !this.isAccepted) this.addSnapshotChecks(id);
  }

  private checkInvariants(rules: readonly Behavior[]): void {
    this.dimension = "invariant";
    const { profile, vector } = this.model;
    for (const invariant of profile.invariants) {
      const { methods, outcomes } = invariant.scope;
      const isInScope =
        (methods.includes("*") || methods.includes(vector.method)) &&
        outcomes.includes(this.isAccepted ? "success" : "failure");
      if (!isInScope && ![vector.expected, ...rules].some(({ invariants }) => invariants.includes(invariant.id)))
        continue;
      const firstIndex = this.checks.length;
      this.checkInvariant(invariant);
      for (let index = firstIndex; invariant.severity === "warning" && index < this.checks.length; index++)
        if (this.checks[index].status === "failed") this.checks[index] = { ...this.checks[index], status: "warning" };
    }
  }

  private checkFailure(): void {
    this.dimension = "failure";
    const { profile, vector } = this.model;
    const { call, events } = this.transcript;
    if (vector.expected.outcome !== "failure") return;
    this.addOutcomeCheck("outcome", false);
    if (call.kind !== "refused") return;
    const addRejectionCheck = (id: string, status: Status): void =>
      this.addCheck(id, status, this.formatFinding("wrong-refusal", id));
    const definition = profile.failures.find(({ id }) => id === vector.expected.failure);
    const hasCode = call.error_code !== undefined;
    const signalStatuses: Record<string, Status> = {
      either: "passed",
      host_error: "failed",
      panic: toStatus(hasCode),
      trap: hasCode && profile.id === "sep-41" ? "excused" : toStatus(!hasCode),
    };
    addRejectionCheck("signal", signalStatuses[definition?.expected.signal ?? "either"]);
    if (call.reason) {
      const categories = new Set<string>(listReasonCategories(this.model, call.reason));
      addRejectionCheck("reason", toStatus(categories.isSupersetOf(new Set(this.getExpectedCategories()))));
    }
    if (definition?.error_codes.policy === "exact_required")
      addRejectionCheck(
        "error-code",
        toStatus(hasCode && definition.error_codes.allowed.includes(String(call.error_code))),
      );
    if (definition?.expected.events_emitted !== "unspecified")
      this.addEventCheck("events", toStatus(events.length === 0), "forbidden");
    if (definition?.expected.state_effect !== "unspecified") this.addSnapshotChecks("state");
  }
}
