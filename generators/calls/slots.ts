/**
 * Shrinks a case that several sources generate together. A value that its arbitrary does not recognize is represented
 * by its origin, as `{ "$Choices": origin }`, and all other values by themselves.
 */
import type { SchemaNode } from "../../oracles/json-schema/node.ts";
import { getValueAt, type Json, type Path, replaceValueAt } from "../../src/core/json.ts";
import type { Pass, Shrinking } from "../../src/core/suite.ts";
import { RANK_PER_NODE } from "../../src/shrink/order.ts";
import { deferPassUntilAfterDeletion } from "../../src/shrink/search.ts";
import type { CaseSource } from "../case-source.ts";
import { createEnumRank, createMinimalValuesPass } from "../schema/shrink/index.ts";

/** The location in a case of a value that one source generates. */
export interface Slot {
  readonly path: Path;
  readonly source: CaseSource;
}

/** Returns the slots of a value that may be any JSON value. Each of their paths exists. */
export type SlotLister = (value: Json) => readonly Slot[];

export function wrapChoices(origin: Json): Json {
  return { $Choices: origin };
}

function getChoices(root: Json | undefined, path: Path): Json | undefined {
  return getValueAt(root ?? null, [...path, "$Choices"]);
}

/** Returns false if the source of `slot` has a narrower domain than it validates, and `value` is outside it. */
export function canGenerateSlot({ source, path }: Slot, root: Json): boolean {
  return source.canGenerate?.(getValueAt(root, path) as Json) !== false;
}

function createSlotCodec(listSlots: SlotLister): NonNullable<Shrinking<Json, Json>["codec"]> {
  return {
    encode(input, origin) {
      let encoded = input;
      for (const slot of listSlots(input)) {
        if (canGenerateSlot(slot, input)) continue;
        const value = getValueAt(input, slot.path) as Json;
        const choices = slot.source.shrinking.codec?.encode(value, getChoices(origin, slot.path));
        if (choices === undefined) return undefined;
        encoded = replaceValueAt(encoded, slot.path, wrapChoices(choices));
      }
      return encoded;
    },
    decode(encoded) {
      let input = encoded;
      for (const slot of listSlots(encoded)) {
        const choices = getChoices(encoded, slot.path);
        if (choices === undefined && canGenerateSlot(slot, encoded)) continue;
        const value = choices === undefined ? undefined : slot.source.shrinking.codec?.decode(choices);
        if (value === undefined) return undefined;
        input = replaceValueAt(input, slot.path, value);
      }
      return input;
    },
  };
}

/** `listSlots` is undefined if no source has a codec. `passes` must not assume that a slot holds its value. */
export function createSlotShrinking(
  schema: SchemaNode,
  passes: readonly Pass<Json>[],
  listSlots: SlotLister | undefined,
): Shrinking<Json, Json> {
  const rankCase = createEnumRank(schema);
  const schemaPasses = [...passes, createMinimalValuesPass(schema)];
  if (!listSlots) return { passes: schemaPasses, rank: rankCase };
  const codec = createSlotCodec(listSlots);
  const shrinkChoices = deferPassUntilAfterDeletion<Json>(function* (encoded) {
    for (const { path, source } of listSlots(encoded)) {
      const choices = getChoices(encoded, path);
      if (choices === undefined) continue;
      for (const pass of source.shrinking.passes ?? [])
        for (const candidate of pass(choices)) yield replaceValueAt(encoded, path, wrapChoices(candidate));
    }
  });
  const rankChoices = (encoded: Json): number =>
    listSlots(encoded).reduce((sum, { path, source }) => {
      const choices = getChoices(encoded, path);
      // The nodes of the value are already counted, so only the rest of its rank is added.
      return sum + (choices === undefined ? 0 : (source.shrinking.rank?.(choices) ?? 0) % RANK_PER_NODE);
    }, 0);
  return {
    codec,
    passes: [...schemaPasses, shrinkChoices],
    rank: (encoded) => rankCase(codec.decode(encoded) ?? null) + rankChoices(encoded),
  };
}
