/**
 * Generates strings that are likely to match a regular expression of a subject. Assertions are ignored, so this is much
 * cheaper than the exact automaton of the schema generator, and it accepts any flags.
 */
import { type AST, RegExpParser } from "@eslint-community/regexpp";
import type { Random } from "../../core/random.ts";
import type { Pattern } from "../../core/tracer.ts";

const LENGTH_MAX = 100;
const REPEAT_COUNTS = [0, 0, 1, 1, 1, 2, 3];
/**
 * The characters to try for a negated class or a property escape. They include line terminators, which patterns often
 * overlook.
 */
const CANDIDATES = [..."aabeZ019 \t\n\r_-.,:;/\\\"'`()[]{}<>=+*#@%&|!?^$~é\u00a0\u2028中😀"];

const syntaxTrees = new Map<string, AST.Pattern | undefined>();
const classMembers = new WeakMap<AST.Node, string[]>();

function parsePattern({ pattern, flags }: Pattern): AST.Pattern | undefined {
  // The cache is bounded, because a subject can build patterns from its input.
  if (syntaxTrees.size > 2000) syntaxTrees.clear();
  return syntaxTrees.getOrInsertComputed(`${flags}/${pattern}`, () => {
    try {
      const mode = { unicode: flags.includes("u"), unicodeSets: flags.includes("v") };
      return new RegExpParser().parsePattern(pattern, 0, pattern.length, mode);
    } catch {
      return undefined;
    }
  });
}

export function samplePattern(pattern: Pattern, random: Random): string {
  let text = "";
  const captures = new Map<AST.Node, string>();

  function appendMatch(node: AST.Node): void {
    if (text.length >= LENGTH_MAX) return;
    if (node.type === "Character") text += String.fromCodePoint(node.value);
    else if (node.type === "CharacterClassRange") {
      const [min, max] = [node.min.value, node.max.value];
      text += String.fromCodePoint(random.pickItem([min, max, random.nextIntBetween(min, max)]));
    } else if (node.type === "Pattern" || node.type === "Group" || node.type === "CapturingGroup") {
      const start = text.length;
      for (const element of random.pickItem(node.alternatives).elements) appendMatch(element);
      captures.set(node, text.slice(start));
    } else if (node.type === "Quantifier") {
      const count = Math.min(node.min + random.pickItem(REPEAT_COUNTS), node.max, LENGTH_MAX);
      for (let index = 0; index < count; index++) appendMatch(node.element);
    } else if (node.type === "Backreference") text += captures.get([node.resolved].flat()[0]) ?? "";
    else if (node.type === "CharacterClass" && !node.negate && node.elements.length > 0)
      appendMatch(random.pickItem<AST.Node>(node.elements));
    else if (
      node.type === "CharacterClass" ||
      node.type === "CharacterSet" ||
      node.type === "ExpressionCharacterClass"
    ) {
      const members = classMembers.getOrInsertComputed(node, () => {
        const expression = new RegExp(`^${node.raw}$`, pattern.flags.replace(/[gym]/g, ""));
        return CANDIDATES.filter((candidate) => expression.test(candidate));
      });
      text += random.pickItem(members) ?? "";
    }
  }

  const syntaxTree = parsePattern(pattern);
  if (syntaxTree) appendMatch(syntaxTree);
  return text;
}
