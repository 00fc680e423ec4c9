/**
 * A shrunk event consists mostly of required fields, so terminal output shows only its differences from the minimal
 * event.
 */
import { getValueAt, isObject, type Json, type Path, toPointer } from "../../core/json.ts";
import { stringifyJson } from "../../core/json-text.ts";
import { MINIMAL_EVENT } from "./shrink.ts";

/** Matches ten or more repetitions of a character, an escape, or a short item with its comma. */
const REPEATED_RUN = /(\\u.{4}|[^,[\]]{1,5},|\[\],|\\.|.)\1{9,}/gu;

function abbreviateJson(value: Json): string {
  return stringifyJson(value).replaceAll(
    REPEATED_RUN,
    (run, unit: string) => `<${unit} ${run.length / unit.length} times>`,
  );
}

function listDifferences(value: Json | undefined, minimal: Json | undefined, path: Path): string[] {
  if (value === undefined) return [`${toPointer(path)} is missing`];
  if (isObject(value) && isObject(minimal) && Object.keys(minimal).length > 0) {
    const keys = new Set([...Object.keys(minimal), ...Object.keys(value)]);
    return [...keys].flatMap((key) =>
      listDifferences(getValueAt(value, [key]), getValueAt(minimal, [key]), [...path, key]),
    );
  }
  const isSame = minimal !== undefined && stringifyJson(value) === stringifyJson(minimal);
  return isSame ? [] : [`${stringifyJson(toPointer(path)).slice(1, -1)} = ${abbreviateJson(value)}`];
}

export function formatEvent(input: Json): string {
  if (!isObject(input)) return abbreviateJson(input);
  const lines = listDifferences(input, MINIMAL_EVENT, []);
  return lines.length === 0 ? "the minimal valid event" : ["the minimal valid event, but with", ...lines].join("\n");
}
