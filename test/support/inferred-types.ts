/** Type-checked by inferred-types.integration.test.ts, and never run. */
import { type } from "arktype";
import * as Schema from "effect/Schema";
import * as fc from "fast-check";
import Type from "typebox";
import * as v from "valibot";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { defineConfig, defineSuite, fromResult, toInputSchema } from "../../src/index.ts";

const lengthSchema = z.string().transform((text) => text.length);

class Counter {
  count: number;

  constructor(count: number) {
    this.count = count;
  }
}

defineConfig({
  suites: [
    defineSuite({
      name: "zod",
      schema: lengthSchema,
      reference: (input) => expectTypeOf(input).toEqualTypeOf<number>(),
    }),
    defineSuite({
      name: "input",
      schema: toInputSchema(lengthSchema),
      reference: (input) => expectTypeOf(input).toEqualTypeOf<string>(),
    }),
    defineSuite({ name: "valibot", schema: v.date(), reference: (input) => expectTypeOf(input).toEqualTypeOf<Date>() }),
    defineSuite({
      name: "arktype",
      schema: type("bigint"),
      reference: (input) => expectTypeOf(input).toEqualTypeOf<bigint>(),
    }),
    defineSuite({
      name: "effect",
      schema: Schema.Date,
      reference: (input) => expectTypeOf(input).toEqualTypeOf<Date>(),
    }),
    defineSuite({
      name: "typebox",
      schema: Type.Object({ id: Type.String() }),
      reference: (input) => expectTypeOf(input).toEqualTypeOf<{ id: string }>(),
    }),
    defineSuite({
      name: "parameters",
      parameters: [fc.date(), lengthSchema, { type: "boolean" }],
      reference(date, length, flag: boolean) {
        expectTypeOf([date, length] as const).toEqualTypeOf<readonly [Date, number]>();
        return flag;
      },
      async property([date], output) {
        expectTypeOf(date).toEqualTypeOf<Date>();
        expectTypeOf(output).toEqualTypeOf<boolean>();
      },
    }),
    defineSuite({
      name: "array",
      parameters: { type: "array" },
      reference: (left: number, right: number) => left + right,
    }),
    defineSuite({
      name: "stateful",
      stateful: {
        parameters: [fc.nat()],
        methods: { open: [], close: [fromResult("open")] },
        invariant: (instance) => expectTypeOf(instance).toEqualTypeOf<Counter>(),
      },
      subjects: { Counter },
      reference: (count) => ({ total: count + 1 }),
    }),
    defineSuite({ name: "model", stateful: { methods: { clear: [] } }, subjects: { Map }, reference: Set }),
  ],
});
