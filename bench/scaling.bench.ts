/**
 * End-to-end commands on large inputs: `generate` compared with json-schema-faker, and `fuzz` on schemas of two sizes.
 */
import { join } from "node:path";
import { CONTRACT_SOURCES } from "../test/support/schema-corpora.ts";
import type { BenchmarkRow } from "./measure.ts";
import { CLI, createProject, measureWallMs } from "./project.ts";

const EVENT_COUNT = Number(process.env.EVENT_COUNT ?? 100_000);
const SIZES = [150, 1500];

const FAKER_SCRIPT = `
  import { readFileSync, writeSync } from "node:fs";
  import { createGeneratorSync } from ${JSON.stringify(import.meta.resolve("json-schema-faker"))};
  const [schema, faker] = [JSON.parse(readFileSync(process.argv[2], "utf8")), createGeneratorSync({ seed: 1 })];
  for (let index = 0; index < ${EVENT_COUNT}; index++) writeSync(1, JSON.stringify(faker.generate(schema)) + "\\n");`;

function createArray<Item>(length: number, createItem: (index: number) => Item): Item[] {
  return Array.from({ length }, (_, index) => createItem(index));
}

function createObjectSchema(properties: Record<string, object>): object {
  return { type: "object", required: Object.keys(properties), properties, additionalProperties: false };
}

const createInteger = (index: number): object => ({ type: "integer", minimum: 10 * index, maximum: 10 * index + 9 });
const createProperties = (index: number): Record<string, object> => ({ [`p${index}`]: createInteger(index) });
const createKind = (index: number): Record<string, object> => ({ kind: { const: `k${index}` } });
const createBranch = (index: number): object =>
  createObjectSchema({ ...createKind(index), ...createProperties(index) });

const SHAPES: Readonly<Record<string, (size: number) => object>> = {
  "oneOf, with a discriminator": (size) => ({ oneOf: createArray(size, createBranch) }),
  "oneOf, by required keys": (size) => ({
    oneOf: createArray(size, (index) => createObjectSchema(createProperties(index))),
  }),
  "oneOf, by ranges": (size) => ({ oneOf: createArray(size, createInteger) }),
  anyOf: (size) => ({ anyOf: createArray(size, createBranch) }),
  allOf: (size) => ({ type: "object", allOf: createArray(size, (index) => ({ properties: createProperties(index) })) }),
  enum: (size) => ({ enum: createArray(size, (index) => `k${index}`) }),
  properties: (size) => ({ type: "object", properties: Object.assign({}, ...createArray(size, createProperties)) }),
  $defs: (size) => ({
    $ref: "#/$defs/0",
    $defs: {
      ...createArray(size, (index) => ({
        type: "object",
        properties: { ...createArray(2, (child) => ({ $ref: `#/$defs/${(2 * index + child + 1) % size}` })) },
      })),
    },
  }),
  "if and then": (size) => ({
    type: "object",
    required: ["kind"],
    properties: { kind: { enum: createArray(size, (index) => `k${index}`) } },
    allOf: createArray(size, (index) => ({ if: { properties: createKind(index) }, then: createBranch(index) })),
  }),
};

export default async function* runBenchmark(): AsyncIterable<BenchmarkRow> {
  const cwd = createProject({ "faker.mjs": FAKER_SCRIPT, "a.mjs": "export default (value) => typeof value;" });
  const timeCommand = (args: string): Promise<number> =>
    measureWallMs(cwd, ["--max-old-space-size=1024", CLI, ...args.split(" ")]);
  const { event } = CONTRACT_SOURCES;
  const peer = { name: "json-schema-faker", value: await measureWallMs(cwd, ["faker.mjs", event]) };
  for (const [label, source] of Object.entries({ "their schema": event, "the suite": "events" })) {
    const quarrel = await timeCommand(`generate ${source} --count ${EVENT_COUNT} --seed 1`);
    yield { label: `\`generate\`, ${EVENT_COUNT} events from ${label}`, unit: "ms", quarrel, peer, target: "0.05x" };
  }
  for (const [shape, createSchema] of Object.entries(SHAPES)) {
    const [value, quarrel] = await Array.fromAsync(SIZES, (size) => {
      const file = join(createProject({ "schema.json": JSON.stringify(createSchema(size)) }), "schema.json");
      return timeCommand(`fuzz --schema ${file} --subject ./a.mjs --runs 500 --seed 1 --workers 1`);
    });
    const label = `\`fuzz --runs 500\`, ${shape}, size ${SIZES[1]}`;
    yield { label, unit: "ms", quarrel, peer: { name: `size ${SIZES[0]}`, value }, target: "at most 10x" };
  }
}
