/** Builds a runner case by mutation, and generates the values that mutators use. */

import {
  createActor,
  createDelta,
  createEquality,
  createInput,
  createLiteral,
  createNegation,
  createRead,
  createSum,
  createUnchangedPredicate,
} from "../../../src/contracts/estamora/builders.ts";
import type { Predicate, TaggedValue, ValueExpr } from "../../../src/contracts/estamora/expressions.ts";
import { DIRECTIONS } from "../../../src/contracts/estamora/expressions.ts";
import type { Profile } from "../../../src/contracts/estamora/profile.ts";
import { applyEdits, type Edit } from "../../../src/contracts/estamora/runner-case.ts";
import { SEP41_PROFILE } from "../../../src/contracts/estamora/sep41.ts";
import type { Vector } from "../../../src/contracts/estamora/vector.ts";
import type { Json } from "../../../src/core/json.ts";
import type { Random } from "../../../src/core/random.ts";

export type ProfileSection = Exclude<keyof Profile, "id" | "version">;
export type Mutator = (builder: RunnerCaseBuilder) => void;

/** An undefined `value` deletes the node at `pointer`. */
function createEdit(pointer: string, value: unknown): Edit {
  return value === undefined ? [pointer] : [pointer, value as Json];
}

export class RunnerCaseBuilder {
  readonly profileEdits: Edit[] = [];
  readonly transcriptEdits: Edit[] = [];
  profile = SEP41_PROFILE;
  tokenThrows = false;
  readonly random: Random;
  vector: Vector;

  constructor(random: Random, vector: Vector) {
    this.random = random;
    this.vector = vector;
  }

  editVector(pointer: string, value?: unknown): void {
    this.vector = applyEdits(this.vector, [createEdit(pointer, value)]) as Vector;
  }

  editTranscript(pointer: string, value?: unknown): void {
    this.transcriptEdits.push(createEdit(pointer, value));
  }

  editProfile(pointer: string, value?: unknown): void {
    const edit = createEdit(pointer, value);
    this.profileEdits.push(edit);
    this.profile = applyEdits(this.profile, [edit]) as Profile;
  }

  pickItemFrom<const Items extends readonly unknown[]>(...items: Items): Items[number] {
    return this.random.pickItem(items);
  }

  pickSubset<Item>(items: readonly Item[]): Item[] {
    return items.filter(() => this.random.nextBoolean(0.45));
  }

  generateArray<Item>(maxLength: number, generateItem: () => Item): Item[] {
    return Array.from({ length: this.random.nextIntBetween(0, maxLength) }, generateItem);
  }

  /**
   * Returns the JSON pointer of an entry of `section` that satisfies `isRelevant`, or of a random entry if none does.
   */
  pickEntryPointer<Name extends ProfileSection>(
    section: Name,
    isRelevant: (pickEntryPointer: Profile[Name][number]) => boolean,
  ): string {
    const entries: readonly Profile[Name][number][] = this.profile[section];
    const indexes = [...entries.keys()].filter((index) => isRelevant(entries[index]));
    return `/${section}/${indexes.length > 0 ? this.random.pickItem(indexes) : this.random.nextIntBelow(entries.length)}`;
  }

  pickId(section: ProfileSection): string {
    return this.random.pickItem<{ id: string }>(SEP41_PROFILE[section]).id;
  }

  /** Returns the JSON pointer of method `id` in the profile. */
  getMethodPointer(id = this.vector.method): string {
    return this.pickEntryPointer("methods", (method) => method.id === id);
  }

  pickActor(): string {
    return this.random.pickItem(this.vector.fixtures.actors).name;
  }

  pickArgumentName(): string {
    return this.random.pickItem(Object.keys(this.vector.inputs)) ?? "from";
  }

  /** Returns the JSON pointer of a read result that the transcript probably contains. */
  pickReadPointer(): string {
    return `/${this.pickItemFrom("before", "after")}/${this.random.nextIntBelow(this.vector.fixtures.actors.length + 2)}`;
  }

  generateTaggedValue(isNested = false): TaggedValue {
    const amount = this.vector.inputs.amount;
    const integer = { integer: amount?.kind === "literal" ? String(amount.value) : "0" };
    if (!isNested && this.random.nextBoolean(0.4)) {
      const elements = this.generateArray(3, () => this.generateTaggedValue(true));
      const names = this.random.shuffleItems(["amount", "live_until_ledger", "to_muxed_id"]);
      return this.pickItemFrom(
        { sequence: elements },
        { record: Object.fromEntries(elements.map((element, index) => [names[index], element])) },
      );
    }
    const others = [
      null,
      { integer: this.pickItemFrom("-1", "7") },
      { bool: true },
      { text: this.pickItemFrom("7", this.pickActor()) },
    ];
    return this.pickItemFrom(integer, integer, { address: this.pickActor() }, ...others);
  }

  generateExpression(depth = 0): ValueExpr {
    const generateActorExpression = (): ValueExpr =>
      this.random.nextBoolean(0.8) ? createActor(this.pickActor()) : this.generateExpression(depth + 1);
    const leaf = this.pickItemFrom(
      createLiteral(this.pickItemFrom("0", "1", "7", "x", true, null, this.pickActor())),
      createActor(this.pickActor()),
      createInput(this.pickArgumentName()),
    );
    if (depth > 1 || this.random.nextBoolean(0.35)) return leaf;
    return this.pickItemFrom(
      () => createRead("balance", generateActorExpression()),
      () => createRead("allowance", generateActorExpression(), generateActorExpression()),
      () =>
        createRead(
          this.pickItemFrom("decimals", "name", "symbol", "balance", "burn"),
          ...this.generateArray(2, generateActorExpression).slice(1),
        ),
      () => createRead("burn", generateActorExpression(), createLiteral(1)),
      () => createSum(this.pickItemFrom("balances", "allowances", "supply")),
    )();
  }

  generatePredicate(): Predicate {
    const target = this.generateExpression();
    return this.pickItemFrom(
      () => createEquality(target, this.generateExpression()),
      () => createNegation(createEquality(target, target)),
      () => createUnchangedPredicate(target),
      () =>
        createDelta(target, this.random.pickItem(DIRECTIONS), this.pickItemFrom(undefined, this.generateExpression())),
    )();
  }
}
