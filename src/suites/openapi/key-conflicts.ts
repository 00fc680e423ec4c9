/**
 * A resource that cannot be deleted keeps its unique key, so the sequence that created it could never be repeated or
 * shrunk. Such a key is replaced by a new one of the same shape.
 */
import { randomInt } from "node:crypto";
import type { Link } from "../../../generators/openapi/links.ts";
import type { HttpResponse, Step } from "../../../oracles/openapi/transcript.ts";
import { hasMatchingLeaf, type Json, type JsonNode, listNodes, type Path, replaceValueAt } from "../../core/json.ts";

const CONFLICT_MESSAGE = /already|\bexists|taken|unique|duplicate/i;
const KEY_NAME = /name|slug|title|mail|login|code|key|id$/i;
const ALPHABETS = ["0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
/** A key shorter than this has too few variants, so it is extended if its schema allows that. */
const KEY_LENGTH_MIN = 5;

export function isConflict({ status, text = "" }: HttpResponse): boolean {
  return status === 409 || ((status === 400 || status === 422) && CONFLICT_MESSAGE.test(text));
}

function normalizeKey(key: Json): string {
  return String(key).normalize("NFKC").trim().toLowerCase();
}

/**
 * Returns the strings of the body that may have caused the conflict of `step`: those that its response names, or else
 * the one that `link` takes as the identifier, or else those that are named like keys. Returns none if one of them
 * occurs in `earlierSteps`, because the conflict then belongs to the case.
 */
export function listConflictingKeys(step: Step, earlierSteps: readonly Step[], link: Link | undefined): JsonNode[] {
  const { subject, reference = subject, bindings, operation } = step;
  const responseText = [subject, reference].find(({ response }) => isConflict(response))?.response.text ?? "";
  const responseWords = new Set(responseText.split(/\W+/));
  const isBoundPath = (path: Path): boolean => bindings.some((binding) => binding.path.join() === path.join());
  const strings = listNodes(subject.args.body ?? null, ["body"]).filter(
    ({ path, value }) => typeof value === "string" && !isBoundPath(path),
  );
  const keys = [
    (name: string) => responseWords.has(name),
    (name: string) => name === link?.source.at(-1),
    (name: string) => KEY_NAME.test(name),
  ]
    .map((isKeyName) => strings.filter(({ path }) => isKeyName(String(path.at(-1)))))
    .find((candidates) => candidates.length > 0);
  const isSentValue = ({ value }: JsonNode): boolean =>
    earlierSteps.some(
      (earlier) =>
        earlier.operation.template.startsWith(operation.template) &&
        hasMatchingLeaf(earlier.subject.args as Json, (leaf) => normalizeKey(leaf) === normalizeKey(value)),
    );
  return !keys || keys.some(isSentValue) ? [] : keys;
}

/** Returns random replacements for `key`, in which each letter and digit keeps its class. The longest is first. */
export function listKeyVariants(key: string): string[] {
  const randomizeCharacters = (text: string): string =>
    text.replace(/@.*|[a-z\d]/gi, (match) => {
      const alphabet = ALPHABETS.find((candidate) => candidate.includes(match));
      return alphabet ? alphabet[randomInt(alphabet.length)] : match;
    });
  const extended = key.replace(/[a-z\d]/i, (character) => character.repeat(KEY_LENGTH_MIN));
  return [...(key.split("@")[0].length < KEY_LENGTH_MIN ? [extended] : []), key].map(randomizeCharacters);
}

/** Replaces the string values of `args`, except in references. */
export function replaceStrings(args: Json, replacements: ReadonlyMap<Json, string>): Json {
  return listNodes(args)
    .filter(({ path, value }) => replacements.has(value) && !path.includes("$ResultOf"))
    .reduce((root, { path, value }) => replaceValueAt(root, path, replacements.get(value) as string), args);
}
