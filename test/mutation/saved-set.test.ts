/** Replays the fixtures that `quarrel mutate --save` saved for the built-in evaluators. */
import { describe } from "vitest";
import { EVALUATORS } from "../../src/mutation/evaluators.ts";
import { testFixtures } from "../../src/vitest.ts";

for (const { suite } of EVALUATORS) describe(suite, () => testFixtures(`test/regressions/${suite}`));
