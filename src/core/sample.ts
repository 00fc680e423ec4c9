import type { CaseGenerator } from "./generator.ts";
import { Random } from "./random.ts";

/** Returns `size` cases that are identical in every process, each from a separate batch. */
export function generateFixedSample<Case>(generator: CaseGenerator<Case>, size: number): Case[] {
  const generateCase = (index: number): Case =>
    generator.createBatch({ random: new Random(index), firstIndex: index })().case;
  return Array.from({ length: size }, (_, index) => generateCase(index));
}
