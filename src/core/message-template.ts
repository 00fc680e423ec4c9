/** Reduces an error message to the words that do not depend on the case. */
import { createAlternation } from "./secrets.ts";

const MESSAGE_LENGTH_MAX = 2000;
const WORD_COUNT_MAX = 12;
/**
 * The minimum length of a case's string that is removed from a message. Shorter strings often equal an ordinary word.
 */
const VALUE_LENGTH_MIN = 3;
/**
 * Matches quoted text and serialized containers. The match is greedy, because a value can contain its own delimiter.
 */
const DELIMITED_VALUE = /(?<!\w)(["'`]).*\1|[[{].*[\]}]/g;
/** Matches an alphabetic word or a dotted or snake-case name, with optional surrounding punctuation. */
const WORD = /^\(?(\p{L}{2,}(?:[_.'-]\p{L}+)*)[).,:;!?]*$/u;
const LITERAL_VALUES = new Set(["null", "undefined", "true", "false", "none", "nil", "nan", "infinity", "inf"]);
const TWO_LETTER_WORDS = new Set("an as at be by do id if in is it no of on or to up".split(" "));

function collectStrings(value: unknown, strings: Set<string>): Set<string> {
  if (typeof value === "string" && value.length >= VALUE_LENGTH_MIN) strings.add(value);
  else if (typeof value === "object" && value !== null)
    for (const child of Object.values(value)) collectStrings(child, strings);
  return strings;
}

/**
 * Returns the words of the first line of `message`, without numbers, quoted text and the strings of `request`. Values
 * leave no placeholder, because an empty value would leave none.
 */
export function getMessageTemplate(message: string, request?: unknown): string {
  let text = message.slice(0, MESSAGE_LENGTH_MAX);
  const strings = [...collectStrings(request, new Set())];
  // Strings that contain delimiters or line breaks are removed first, because they would change how `text` is split.
  const delimitedStrings = strings.filter((value) => /[^\p{L}\p{N}]/u.test(value) && text.includes(value));
  if (delimitedStrings.length > 0) text = text.replace(createAlternation(delimitedStrings), "0");
  const valueWords = new Set(strings.map((value) => value.toLowerCase()));
  const [firstLine] = text.trim().split("\n", 1);
  const words = firstLine
    .replace(DELIMITED_VALUE, "0")
    .split(/\s+|=/)
    .flatMap((token) => WORD.exec(token)?.[1] ?? [])
    .filter((word) => {
      const lowerCase = word.toLowerCase();
      if (word.length === 2) return TWO_LETTER_WORDS.has(lowerCase);
      return !LITERAL_VALUES.has(lowerCase) && !valueWords.has(lowerCase);
    });
  return words.slice(0, WORD_COUNT_MAX).join(" ");
}
