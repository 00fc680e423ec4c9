/** Cases for validators that assert formats: one format, and a string on or just past its grammar. */
import { compileSchema } from "../../oracles/json-schema/compile.ts";
import { DRAFTS, META_SCHEMA_URIS } from "../../oracles/json-schema/dialect.ts";
import { FORMATS, isFormatDefined } from "../../oracles/json-schema/formats.ts";
import type { ValidatorCase } from "../../src/contracts/validators.ts";
import type { CaseGenerator, GeneratedCase } from "../../src/core/generator.ts";
import type { Json } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { createSchemaGenerator } from "../schema/generator.ts";

const INSTANCES_PER_SCHEMA = 8;
const EDIT_PROBABILITY = 0.3;
const EDIT_CHARACTERS = [..."019afgTZ-+.:,/%~@ \n٣"];

const generators = new Map<string, CaseGenerator<Json>>();

/** Inserts, replaces or deletes one character. */
function editString(value: string, random: Random): string {
  const characters = [...value];
  const inserted = random.nextBoolean(0.7) ? [random.pickItem(EDIT_CHARACTERS)] : [];
  return characters.toSpliced(random.nextIntBelow(characters.length + 1), random.nextIntBelow(2), ...inserted).join("");
}

function* generateFormatCases(random: Random): Generator<GeneratedCase<ValidatorCase>, never> {
  for (;;) {
    const [format, matchesFormat] = random.pickItem([...FORMATS]);
    const draft = random.pickItem(DRAFTS.filter((candidate) => isFormatDefined(format, candidate)));
    const schema = { $schema: META_SCHEMA_URIS[draft], format };
    const generateCase = generators
      .getOrInsertComputed(format, () => createSchemaGenerator(compileSchema({ format })))
      .createBatch({
        random,
        firstIndex: 2 ** 16,
        mode: random.pickItem(["valid", "boundary", "invalid", "invalid"] as const),
      });
    for (let count = 0; count < INSTANCES_PER_SCHEMA; count++) {
      const { case: value } = generateCase();
      const instance =
        typeof value === "string" && random.nextBoolean(EDIT_PROBABILITY) ? editString(value, random) : value;
      yield {
        case: { schema, instance, assertFormats: true },
        valid: typeof instance !== "string" || matchesFormat(instance),
      };
    }
  }
}

/** Returns a generator in whose searches every second case is a format case, and the others are those of `generator`. */
export function addFormatCases(generator: CaseGenerator<ValidatorCase>): CaseGenerator<ValidatorCase> {
  return {
    createBatch(request) {
      const generateOtherCase = generator.createBatch(request);
      if (request.mode !== undefined) return generateOtherCase;
      const formatCases = generateFormatCases(request.random);
      let index = request.firstIndex;
      return () => (index++ % 2 === 0 ? formatCases.next().value : generateOtherCase());
    },
  };
}
