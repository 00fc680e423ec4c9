/** Infers which characters a string must contain for a case to fail. */
import { type Json, listNodes, replaceValueAt, toUnicodeEscape } from "../../core/json.ts";
import type { GeneralizationOptions, Leaf } from "./trial.ts";

/**
 * The characters of a string longer than this are not varied, because such a minimal string fails due to its length.
 */
const VARIED_LENGTH_MAX = 24;
const ANY_CHARACTER = ".";
const SURROGATES = "\\ud800-\\udfff";

/** Regular expression ranges, each with the characters that represent it in experiments. */
const CHARACTER_CLASSES: readonly (readonly [range: string, samples: readonly string[]])[] = [
  ["a-z", ["b", "q", "z"]],
  ["A-Z", ["B", "Q", "Z"]],
  ["0-9", ["1", "5", "9"]],
  ["\\s", [" ", "\n"]],
  ["\\x00-\\x08\\x0e-\\x1f\\x7f", ["\x01", "\x1b"]],
  ["!-/:-@\\[-`{-~", ["-", "_", ",", "<", "%"]],
  ["\\x80-\\uffff", ["é", "中"]],
];

function escapeCharacter(character: string): string {
  if (/[$()*+./?[\\\]^{|}]/.test(character)) return `\\${character}`;
  return /[ -,.-~]/.test(character) ? character : toUnicodeEscape(character);
}

/** Returns the patterns that the string at `leaf` must contain in order, or undefined if it needs none. */
export async function inferStringPatterns(
  input: Json,
  leaf: Leaf,
  { runTrials, isExpensive, profile }: GeneralizationOptions,
): Promise<string[] | undefined> {
  const characters = (leaf.value as string).split("");
  if (characters.length > VARIED_LENGTH_MAX) return [`${ANY_CHARACTER}{${characters.length}}`];
  const createInput = (index: number, deleteCount: number, character: string): Json =>
    replaceValueAt(input, leaf.path, characters.toSpliced(index, deleteCount, character).join(""));

  /** Returns true if the case still fails when `character` is replaced in all of its strings, as for a repeated key. */
  async function isRenamableCharacter(character: string): Promise<boolean> {
    const nodes = listNodes(input).filter(
      ({ path, value }) =>
        typeof value === "string" && value.includes(character) && !profile.getDescendant(path).isCategorical,
    );
    if (!/[a-z]/i.test(character) || nodes.length < 2) return false;
    const replacement = character === "q" ? "w" : "q";
    const renamed = nodes.reduce(
      (result, { path, value }) => replaceValueAt(result, path, (value as string).replaceAll(character, replacement)),
      input,
    );
    return (await runTrials([renamed]))[0]?.outcome === "same";
  }

  async function inferCharacterClass(index: number): Promise<string> {
    if (await isRenamableCharacter(characters[index])) return ANY_CHARACTER;
    const groups = CHARACTER_CLASSES.map(([range, samples]) => ({
      range,
      inputs: samples.slice(0, isExpensive ? 1 : undefined).map((sample) => createInput(index, 1, sample)),
    }));
    const trials = await runTrials(groups.flatMap(({ inputs }) => inputs));
    if (trials.every(({ outcome }) => outcome === "same")) return ANY_CHARACTER;
    const ranges = groups.flatMap(({ range, inputs }) => {
      const groupTrials = trials.filter((trial) => inputs.includes(trial.input));
      return groupTrials.length > 0 && groupTrials.every(({ outcome }) => outcome === "same") ? range : [];
    });
    if (ranges.length >= CHARACTER_CLASSES.length - 1) return ANY_CHARACTER;
    const literal = /[\ud800-\udfff]/.test(characters[index]) ? SURROGATES : escapeCharacter(characters[index]);
    if (ranges.length === 0) return literal === SURROGATES ? `[${literal}]` : literal;
    return `[${ranges.join("")}${new RegExp(`[${ranges.join("")}]`).test(characters[index]) ? "" : literal}]`;
  }

  const patterns = [""];
  for (const index of characters.keys()) {
    const [separated] = index > 0 ? await runTrials([createInput(index, 0, "x")]) : [];
    const characterClass = await inferCharacterClass(index);
    if (separated?.outcome === "same" && characterClass !== ANY_CHARACTER) patterns.push("");
    patterns[patterns.length - 1] += characterClass;
  }
  return patterns.map((pattern) => pattern.replaceAll(/(?<!\\)\.{4,}/g, ({ length }) => `${ANY_CHARACTER}{${length}}`));
}
