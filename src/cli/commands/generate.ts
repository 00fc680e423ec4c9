import { existsSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { getSuiteNames, loadSuite } from "../../config/targets.ts";
import { UsageError } from "../../core/errors.ts";
import type { CaseGenerator, Mode } from "../../core/generator.ts";
import type { Json } from "../../core/json.ts";
import { toJsonLine } from "../../core/json-text.ts";
import { Random } from "../../core/random.ts";
import type { AnySuite } from "../../core/suite.ts";
import { escapeUnsafeCharacters } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { printLines } from "../output.ts";
import { computeBlocks, serveBlocks } from "../parallel-blocks.ts";
import { resolveSetup, type Setup, type SharedOptions } from "../setup.ts";

/** The batch size is small, so that even a short output includes several subsets of the generator's features. */
const BATCH_SIZE = 16;
/** The number of cases that a thread generates at a time. */
const BLOCK_SIZE = 16 * BATCH_SIZE;

interface GenerateOptions extends SharedOptions {
  readonly mode: Mode;
  readonly count: number;
  readonly labels?: boolean;
}

async function loadSource(
  source: string,
  { selection, config }: Setup,
): Promise<Pick<AnySuite, "generator" | "notes">> {
  const names = getSuiteNames(config);
  if (names.includes(source) || selection.api?.openapi) return loadSuite(source, selection, config);
  if (!/[./#]/.test(source) && !existsSync(source)) {
    throw new UsageError(`"${source}" is neither a schema file nor a suite. The suites are: ${names.join(", ")}.`);
  }
  const [{ createSchemaGenerator }, { loadSchema }, { getSchemaWarnings }] = await Promise.all([
    import("../../../generators/schema/generator.ts"),
    import("../../files/schema-file.ts"),
    import("../../../oracles/json-schema/compile.ts"),
  ]);
  const schema = loadSchema(source, { formats: config.formats });
  return { generator: createSchemaGenerator(schema), notes: getSchemaWarnings(schema) };
}

function generateBlock(
  generator: CaseGenerator<Json>,
  { mode, count, labels }: GenerateOptions,
  blockIndex: number,
  seed: number,
): string {
  const endIndex = Math.min(count, (blockIndex + 1) * BLOCK_SIZE);
  const lines: string[] = [];
  for (let firstIndex = blockIndex * BLOCK_SIZE; firstIndex < endIndex; firstIndex += BATCH_SIZE) {
    const generateCase = generator.createBatch({ random: new Random(seed, firstIndex), firstIndex, mode });
    for (let index = firstIndex; index < Math.min(endIndex, firstIndex + BATCH_SIZE); index++) {
      const { case: input, valid, rule = null } = generateCase();
      lines.push(toJsonLine(labels ? { case: input, valid, rule } : input));
    }
  }
  return lines.join("\n");
}

export default async function runGenerateCommand(source: string, options: GenerateOptions): Promise<number> {
  const setup = await resolveSetup(options, [source]);
  const { generator, notes = [] } = await loadSource(source, setup);
  for (const note of notes) console.error(escapeUnsafeCharacters(note));
  const computeBlock = generateBlock.bind(undefined, generator, options);
  if (!isMainThread) await serveBlocks(computeBlock);
  // A user-defined suite runs on one thread, because its generator may have state, such as a counter.
  const isParallel = !setup.config.suites?.some(({ name }) => name === source);
  const blockCount = Math.ceil(options.count / BLOCK_SIZE);
  for await (const block of computeBlocks(computeBlock, blockCount, setup.seed, isParallel)) await printLines([block]);
  return EXIT_CODES.success;
}
