/**
 * The events and requests suites: in-process throughput of generation, execution and evaluation, and their validators
 * compared with Ajv.
 */
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { EVENT_SCHEMA } from "../src/contracts/event.ts";
import { NUMERICS_REQUEST_SCHEMA } from "../src/contracts/request.ts";
import { cloneJson, type Json } from "../src/core/json.ts";
import { Random } from "../src/core/random.ts";
import { validateEvent } from "../src/evaluators/events.ts";
import { validateRequest } from "../src/evaluators/requests.ts";
import events from "../src/suites/events/suite.ts";
import requests from "../src/suites/requests/suite.ts";
import { type BenchmarkRow, measureRates } from "./measure.ts";

const BATCH_SIZE = 256;
/** Compiling about a thousand boundary targets takes more than one round. */
const WARM_UP_BATCHES = 120;
const ROUND_MS = 400;
/** This index is past the boundary schedule, where a long search spends most of its time. */
const FIRST_INDEX = 4096;

const CONTRACTS = [
  { suite: events(), schema: EVENT_SCHEMA, validate: validateEvent },
  { suite: requests(), schema: NUMERICS_REQUEST_SCHEMA, validate: validateRequest },
];

export default function* benchmarkEvents(): Generator<BenchmarkRow> {
  for (const { suite, schema, validate } of CONTRACTS) {
    let batchCount = 0;
    const generateBatch = (): Json[] => {
      const generateCase = suite.generator.createBatch({
        random: new Random(1, batchCount++),
        firstIndex: FIRST_INDEX,
      });
      return Array.from({ length: BATCH_SIZE }, () => generateCase().case);
    };
    const evaluateBatch = (): number => {
      for (const input of generateBatch()) {
        const reply = { status: "returned", output: validate(cloneJson(input)) } as const;
        const verdict = suite.oracle.evaluateExecution(input, reply, suite.oracle.computeExpected(input));
        if (verdict.kind === "fail") throw new Error(verdict.getExplanation());
      }
      return BATCH_SIZE;
    };
    for (let batchIndex = 0; batchIndex < WARM_UP_BATCHES; batchIndex++) evaluateBatch();
    const [searchRate] = measureRates([evaluateBatch], ROUND_MS);
    yield { label: `${suite.name}: generate, execute and evaluate`, unit: "cases per CPU second", quarrel: searchRate };

    const inputs = Array.from({ length: 8 }, generateBatch).flat();
    const ajv = formats.default(new Ajv2020({ strictTypes: false })).compile(schema);
    const createWorkload = (validateInput: (input: Json) => unknown) => (): number =>
      inputs.map((input) => validateInput(input)).length;
    const [quarrelRate, ajvRate] = measureRates([createWorkload(validate), createWorkload(ajv)], ROUND_MS);
    yield {
      label: validate.name,
      unit: "cases per CPU second",
      quarrel: quarrelRate,
      peer: { name: "Ajv, on the schema's rules alone", value: ajvRate },
    };
  }
}
