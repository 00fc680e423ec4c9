/** Option value parsers for commander. */
import { existsSync, statSync } from "node:fs";
import { InvalidArgumentError } from "commander";
import { parseDurationMs } from "../core/duration.ts";
import type { Shard } from "../engine/shard.ts";

export function createIntegerParser(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text.replaceAll("_", ""));
    if (Number.isInteger(value) && value >= min && value <= max) return value;
    const range = max < Number.MAX_SAFE_INTEGER ? ` from ${min} to ${max}` : min >= 0 ? `, ${min} or more` : "";
    throw new InvalidArgumentError(`Expected an integer${range}.`);
  };
}

export function parsePercentage(text: string): number {
  const value = Number(/^(\d+(?:\.\d+)?)%?$/.exec(text)?.[1]);
  if (value <= 100) return value;
  throw new InvalidArgumentError("Expected a number from 0 to 100.");
}

export function parseDurationOption(text: string): number {
  const ms = parseDurationMs(text);
  if (ms === undefined) throw new InvalidArgumentError("Expected a duration such as 500ms, 90s, 10m or 2h.");
  return ms;
}

export function parseShard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (!(index >= 1 && index <= count)) throw new InvalidArgumentError("Expected i/n with i from 1 to n, such as 2/4.");
  return { index, count };
}

/**
 * Parses a directory option. The directory need not exist yet. An empty `text` is rejected, because it usually comes
 * from an unset shell variable.
 */
export function parseDirectory(text: string): string {
  if (text !== "" && (!existsSync(text) || statSync(text).isDirectory())) return text;
  throw new InvalidArgumentError("Expected a directory.");
}

export function collectValues(text: string, previousValues: readonly string[] = []): string[] {
  return [...previousValues, text];
}

export function parsePositiveNumber(text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text))))
    throw new InvalidArgumentError("Expected a positive number.");
  return Number(text);
}
