/**
 * Matches a pattern without backtracking. Each element maps a set of start positions to the set of possible end
 * positions. Greediness and captures affect where a match is, but not whether one exists.
 */
import type { AST } from "@eslint-community/regexpp";

/**
 * This many steps take about one second. The step count is proportional to pattern length times input length, and
 * nested counted quantifiers multiply it.
 */
const STEPS_MAX = 20_000_000;
const WORD_CHARACTER = /\w/;

/** Distinct offsets between characters. */
type Positions = readonly number[];

interface MatchState {
  readonly direction: 1 | -1;
  /** The positions that each quantifier has reached with the same continuation. Revisiting them cannot add a match. */
  readonly visited: Map<AST.Quantifier, Set<number>>;
}

export class Matcher {
  private readonly classRegexes = new Map<AST.Element, RegExp>();
  private readonly pattern: AST.Pattern;
  private readonly isUnicode: boolean;

  constructor(pattern: AST.Pattern, isUnicode: boolean) {
    this.pattern = pattern;
    this.isUnicode = isUnicode;
  }

  /**
   * Returns undefined if `STEPS_MAX` is exceeded, or the result depends on a backreference or a group with modifiers.
   */
  testString(input: string): boolean | undefined {
    const search = new Search(this, this.isUnicode ? [...input] : input);
    const ends = search.findMatchPositions(this.pattern.alternatives, 1);
    return search.remainingSteps < 0 ? undefined : ends.length > 0;
  }

  /**
   * Returns true if `element` (a character, a class or an escape such as `\d`) matches `character`. The native engine
   * cannot backtrack on one character.
   */
  matchesCharacter(element: AST.Element, character: string): boolean {
    if (element.type === "Character") return element.value === character.codePointAt(0);
    let regex = this.classRegexes.get(element);
    if (!regex) {
      regex = new RegExp(element.raw, this.isUnicode ? "u" : "");
      this.classRegexes.set(element, regex);
    }
    return regex.test(character);
  }
}

class Search {
  remainingSteps = STEPS_MAX;
  private readonly lookarounds = new Map<AST.Assertion, Set<number>>();
  private readonly matcher: Matcher;
  private readonly characters: ArrayLike<string>;

  constructor(matcher: Matcher, characters: ArrayLike<string>) {
    this.matcher = matcher;
    this.characters = characters;
  }

  findMatchPositions(alternatives: readonly AST.Alternative[], direction: 1 | -1): Positions {
    const allPositions: number[] = [];
    for (let position = 0; position <= this.characters.length; position++) allPositions.push(position);
    return this.matchAlternatives(alternatives, allPositions, { direction, visited: new Map() });
  }

  private matchAlternatives(alternatives: readonly AST.Alternative[], starts: Positions, state: MatchState): Positions {
    const ends = new Set<number>();
    for (const { elements } of alternatives) {
      let positions = starts;
      for (const element of state.direction === 1 ? elements : elements.toReversed()) {
        positions = this.matchElement(element, positions, state);
      }
      for (const position of positions) ends.add(position);
    }
    return [...ends];
  }

  private matchElement(element: AST.Element, starts: Positions, state: MatchState): Positions {
    this.remainingSteps -= starts.length + 1;
    if (starts.length === 0 || this.remainingSteps < 0) return [];
    if (element.type === "Backreference" || (element.type === "Group" && element.modifiers)) {
      this.remainingSteps = -1;
      return [];
    }
    if (element.type === "Assertion") return starts.filter((position) => this.matchesAssertion(element, position));
    if (element.type === "Quantifier") return this.matchQuantifier(element, starts, state);
    if ("alternatives" in element) return this.matchAlternatives(element.alternatives, starts, state);
    const ends: number[] = [];
    for (const position of starts) {
      const character = this.characters[Math.min(position, position + state.direction)];
      if (character !== undefined && this.matcher.matchesCharacter(element, character))
        ends.push(position + state.direction);
    }
    return ends;
  }

  private matchQuantifier(quantifier: AST.Quantifier, starts: Positions, outerState: MatchState): Positions {
    const { element, min, max } = quantifier;
    const createState = (): MatchState => ({ direction: outerState.direction, visited: new Map() });
    // With a finite `max`, a position that an earlier entry reached at a higher count may still lead to new positions.
    const state = max === Infinity ? outerState : createState();
    let positions = starts;
    // With more iterations than characters, one iteration matches the empty string and can repeat any number of times.
    for (
      let remainingCount = Math.min(min, this.characters.length + 1);
      remainingCount > 0 && positions.length > 0;
      remainingCount--
    ) {
      positions = this.matchElement(element, positions, remainingCount === 1 ? state : createState());
    }
    const visited = state.visited.getOrInsertComputed(quantifier, () => new Set());
    const ends: number[] = [];
    for (let count = min; positions.length > 0; count++) {
      const unvisited = positions.filter((position) => !visited.has(position));
      for (const position of unvisited) {
        visited.add(position);
        ends.push(position);
      }
      positions = count < max ? this.matchElement(element, unvisited, state) : [];
    }
    return ends;
  }

  private matchesAssertion(assertion: AST.Assertion, position: number): boolean {
    if (assertion.kind === "word")
      return (this.isWordCharacter(position - 1) !== this.isWordCharacter(position)) !== assertion.negate;
    if (!("alternatives" in assertion)) return position === (assertion.kind === "start" ? 0 : this.characters.length);
    // A lookahead matches at every position where its pattern, matched backward from all positions, can end.
    const positions =
      this.lookarounds.get(assertion) ??
      new Set(this.findMatchPositions(assertion.alternatives, assertion.kind === "lookahead" ? -1 : 1));
    this.lookarounds.set(assertion, positions);
    return positions.has(position) !== assertion.negate;
  }

  private isWordCharacter(index: number): boolean {
    return WORD_CHARACTER.test(this.characters[index] ?? "");
  }
}
