/** A faulty token as a `lines:` program. */
import { createInterface } from "node:readline";
import { adoptToken } from "../../../src/suites/vectors/subjects/token.ts";
import { AllowsOverdraft } from "../faulty-tokens.mjs";

const executeScenario = adoptToken(AllowsOverdraft);
for await (const line of createInterface({ input: process.stdin })) {
  const { id, case: scenario } = JSON.parse(line);
  console.log(JSON.stringify({ id, answer: executeScenario(scenario) }));
}
