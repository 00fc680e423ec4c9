/** Reduces the differences between two outputs to evidence: where they differ, and in which direction. */
import { includesSymptom, type Symptom } from "../../core/signature.ts";
import type { Difference } from "../../core/verdict.ts";
import type { ValueProfile } from "./value-profile.ts";

/** Matches a string that may be an enum value. A long string, or one with a digit, is treated as data. */
const CATEGORY_NAME = /^\D{1,32}$/;

function describeValueType(value: unknown): string {
  if (value === null || Number.isNaN(value)) return String(value);
  if (typeof value === "bigint") return "number";
  return Array.isArray(value) ? "array" : typeof value;
}

function isDecimal(text: string): boolean {
  return /^-?\d+(?:\.\d+)?$/.test(text);
}

function sumCodeUnits(text: string): number {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum += text.charCodeAt(index) ** 2;
  return sum;
}

function getDirection({ path, expected, observed }: Difference, outputs: ValueProfile): string {
  if (observed === undefined) return "missing";
  if (expected === undefined) return "extra";
  const type = describeValueType(observed);
  if (type !== describeValueType(expected)) return `${type} instead of ${describeValueType(expected)}`;
  if (type === "boolean") return String(observed);
  if (type === "number") return (observed as number) < (expected as number) ? "less" : "greater";
  if (
    type === "string" &&
    isDecimal(expected as string) &&
    isDecimal(observed as string) &&
    Number(expected) !== Number(observed)
  ) {
    return Number(observed) < Number(expected) ? "less" : "greater";
  }
  if (type !== "string" && type !== "array") return "different";
  const [expectedText, observedText] = [expected as string, observed as string];
  if (type === "string" && CATEGORY_NAME.test(observedText)) {
    const profile = outputs.getDescendant(path);
    if (profile.isCategorical && profile.scalars.includes(observedText)) return JSON.stringify(observedText);
  }
  if (expectedText.length !== observedText.length)
    return observedText.length < expectedText.length ? "shorter" : "longer";
  return type === "string" && sumCodeUnits(expectedText) === sumCodeUnits(observedText) ? "reordered" : "different";
}

/** Returns the distinct classes of `differences`, in order. `outputs` is the profile of the expected outputs. */
export function classifyDifferences(differences: readonly Difference[], outputs: ValueProfile): Symptom[] {
  const symptoms: Symptom[] = [];
  for (const difference of differences) {
    const symptom = { path: outputs.getPattern(difference.path), direction: getDirection(difference, outputs) };
    if (!includesSymptom(symptoms, symptom)) symptoms.push(symptom);
  }
  return symptoms;
}
