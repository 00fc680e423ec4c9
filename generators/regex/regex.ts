/** Compiles a regular expression to a language for sampling, and to a matcher that does not backtrack. */
import { type AST, RegExpParser, visitRegExpAST } from "@eslint-community/regexpp";
import { BoundedCache } from "../../src/core/cache.ts";
import { Random } from "../../src/core/random.ts";
import { testRegexWithTimeout } from "../../src/core/regex-timeout.ts";
import { Automaton, type Language, UNBOUNDED } from "./automaton.ts";
import { ALL_CHARS, type CharSet, type SetNode, toCharSet, WORD_CHARS } from "./char-set.ts";
import {
  advanceLookbehindState,
  createCharTerm,
  createLazyTerm,
  createLookbehindState,
  createLookbehindTerm,
  createStarTerm,
  deriveTerm,
  END,
  getStateKey,
  joinTerms,
  type LookbehindState,
  MATCH_ALL,
  MATCH_NONE,
  negateTerm,
  type Term,
} from "./terms.ts";

/** Backreferences are not regular, so each referenced group is fixed to each of this many sampled strings. */
const CAPTURE_SAMPLE_COUNT = 48;
/** A near miss of this length takes an exponentially backtracking validator a few milliseconds. */
const MAX_BACKTRACKING_LENGTH = 18;
const MAX_NULLABLE_REPEATS = 40;
const MAX_MATCH_STATES = 5000;
const MIN_LONG_RUN_LENGTH = 256;

/** The fixed string of each group, or null if the group does not participate in the match. */
type Captures = ReadonlyMap<AST.Node, string | null>;

/**
 * A pattern such as `^[a-z]{1,65535}$`. Its count is enforced as a length limit instead of with one state per
 * character.
 */
interface CharacterRun {
  readonly unboundedSource: string;
  readonly min: number;
  readonly max: number;
}

const AT_START = createLookbehindTerm(END);
const WORD_TRACKER = createStarTerm(ALL_CHARS, createCharTerm(WORD_CHARS, END));
const AFTER_WORD = createLookbehindTerm(WORD_TRACKER);
const BEFORE_WORD = createCharTerm(WORD_CHARS, MATCH_ALL);
const WORD_BOUNDARY = joinTerms("or", [
  joinTerms("and", [AFTER_WORD, negateTerm(BEFORE_WORD)]),
  joinTerms("and", [negateTerm(AFTER_WORD), BEFORE_WORD]),
]);
/** Without the `u` flag an astral character counts as two, so none is generated for such patterns. */
const BASIC_PLANE_ONLY = createStarTerm([0, 0x10000], END);

function createLiteralTerm(input: string, next: Term): Term {
  const codePoints = Array.from(input, (character) => character.codePointAt(0) as number);
  return codePoints.reduceRight((rest, codePoint) => createCharTerm([codePoint, codePoint + 1], rest), next);
}

function matchesEmptyString(node: AST.Element): boolean {
  if (node.type === "Quantifier") return node.min === 0 || matchesEmptyString(node.element);
  const isGroup = node.type === "Group" || node.type === "CapturingGroup";
  return isGroup && node.alternatives.some(({ elements }) => elements.every(matchesEmptyString));
}

/**
 * Returns true if the quantifier can be treated as `*` for strings no longer than `max`. Unrolling it would connect
 * every iteration to every later one.
 */
function isStarEquivalent({ max, element }: AST.Quantifier): boolean {
  return max > MAX_NULLABLE_REPEATS && matchesEmptyString(element);
}

/** Translates AST nodes to terms. Each method returns the term for its node followed by `next`. */
class TermTranslator {
  private readonly sets = new Map<AST.Node, CharSet>();
  private readonly lookbehinds = new Map<AST.Node, Term>();
  readonly trackers = [END];
  private readonly captures: Captures;

  constructor(root: AST.Node, captures: Captures = new Map()) {
    this.captures = captures;
    visitRegExpAST(root, {
      onAssertionLeave: (node) => {
        if (node.kind === "word") this.trackers.push(WORD_TRACKER);
        if (node.kind !== "lookbehind") return;
        const tracker = createStarTerm(ALL_CHARS, this.translateAlternatives(node, END));
        this.trackers.push(tracker);
        this.lookbehinds.set(node, createLookbehindTerm(tracker));
      },
    });
  }

  translateAlternatives({ alternatives }: { alternatives: AST.Alternative[] }, next: Term): Term {
    const translateSequence = ({ elements }: AST.Alternative): Term =>
      elements.reduceRight((rest, element) => this.translateElement(element, rest), next);
    return createLazyTerm(() => joinTerms("or", alternatives.map(translateSequence)));
  }

  private translateElement(node: AST.Element, next: Term): Term {
    switch (node.type) {
      case "Assertion":
        return createLazyTerm(() => joinTerms("and", [this.translateAssertion(node), next]));
      case "Quantifier":
        return this.translateQuantifier(node, 0, next);
      case "Group":
      case "CapturingGroup":
        return this.translateCapture(node, next, MATCH_NONE) ?? this.translateAlternatives(node, next);
      case "Backreference":
        return this.translateCapture([node.resolved].flat()[0], next, next) ?? MATCH_NONE;
      default:
        if (!this.sets.has(node)) this.sets.set(node, toCharSet(node as SetNode));
        return createCharTerm(this.sets.get(node) as CharSet, next);
    }
  }

  private translateCapture(group: AST.Node, next: Term, ifAbsent: Term): Term | undefined {
    const input = this.captures.get(group);
    if (input === null) return ifAbsent;
    return input === undefined ? undefined : createLiteralTerm(input, next);
  }

  private translateQuantifier(node: AST.Quantifier, repeatCount: number, next: Term): Term {
    const { min, max } = isStarEquivalent(node) ? { min: 0, max: Infinity } : node;
    if (repeatCount === max) return next;
    const currentTerm: Term = createLazyTerm(() => {
      const isLoop = repeatCount >= min && max === Infinity;
      const repeatedTerm = this.translateElement(
        node.element,
        isLoop ? currentTerm : this.translateQuantifier(node, repeatCount + 1, next),
      );
      return repeatCount < min ? repeatedTerm : joinTerms("or", [next, repeatedTerm]);
    });
    return currentTerm;
  }

  private translateAssertion(node: AST.Assertion): Term {
    if (!("negate" in node)) return node.kind === "start" ? AT_START : END;
    const term =
      node.kind === "word"
        ? WORD_BOUNDARY
        : (this.lookbehinds.get(node) ?? this.translateAlternatives(node, MATCH_ALL));
    return node.negate ? negateTerm(term) : term;
  }
}

export function combineLanguages(kind: "and" | "or", languages: readonly Language[]): Language {
  const terms = languages.map(({ term }) => term);
  return { term: joinTerms(kind, terms), trackers: [...new Set(languages.flatMap(({ trackers }) => trackers))] };
}

function createSearchLanguage(syntax: AST.Pattern, captures?: Captures): Language {
  const translator = new TermTranslator(syntax, captures);
  const match = translator.translateAlternatives(syntax, MATCH_ALL);
  const isAnchored = syntax.alternatives.every(({ elements }) => elements[0]?.raw === "^");
  return { term: isAnchored ? match : createStarTerm(ALL_CHARS, match), trackers: translator.trackers };
}

/**
 * Samples strings for `groups`. If `stringLength` is positive, each targets about a half, a third or a quarter of it.
 */
function sampleCaptures(groups: readonly AST.CapturingGroup[], stringLength: number): Captures[] {
  const random = new Random(0);
  const samples = Array.from({ length: CAPTURE_SAMPLE_COUNT }, () => new Map<AST.Node, string>());
  for (const group of groups) {
    const translator = new TermTranslator(group);
    const automaton = new Automaton({
      term: translator.translateAlternatives(group, END),
      trackers: translator.trackers,
    });
    samples.forEach((captures, index) => {
      const groupLength = Math.floor(stringLength / (2 + (index % 3))) + 1 - Math.floor(index / 3);
      const targetLength =
        groupLength > 0 && stringLength > 0 ? groupLength : index % 2 === 0 ? index / 2 : random.nextIntBelow(5);
      captures.set(
        group,
        automaton.sampleString(random, { min: 0, max: UNBOUNDED, targetLength, specialCharWeight: 0 }) ?? "",
      );
    });
  }
  return [...samples, ...groups.map((group) => new Map<AST.Node, string | null>(samples[0]).set(group, null))];
}

function isInNegativeAssertion(node: AST.Node | null): boolean {
  return (
    node !== null &&
    ((node.type === "Assertion" && "negate" in node && node.negate) || isInNegativeAssertion(node.parent))
  );
}

function findLongRun({ alternatives }: AST.Pattern): CharacterRun | undefined {
  const [start, run, end, extraElement] = alternatives.length === 1 ? alternatives[0].elements : [];
  if (start?.raw !== "^" || run?.type !== "Quantifier" || end?.raw !== "$" || extraElement) return undefined;
  const { element, min, max } = run;
  const isLong = (max < Infinity ? max : min) >= MIN_LONG_RUN_LENGTH;
  return isLong && element.type.startsWith("Character")
    ? { unboundedSource: `^${element.raw}*$`, min, max }
    : undefined;
}

function isInLookbehind(node: AST.Node | null): boolean {
  return node !== null && ((node.type === "Assertion" && node.kind === "lookbehind") || isInLookbehind(node.parent));
}

function hasVariableMatch(node: AST.Element): boolean {
  if (node.type === "Quantifier") return node.max > node.min;
  return "alternatives" in node && node.alternatives.some(({ elements }) => elements.every(hasVariableMatch));
}

/** Returns true if a repeated group may match one string in two ways, as in `(a+)+` or `(a|aa)*`. */
function hasAmbiguousRepetition({ max, element }: AST.Quantifier): boolean {
  return max > 4 && "alternatives" in element && (element.alternatives.length > 1 || hasVariableMatch(element));
}

interface MatchState {
  readonly term: Term;
  readonly lookbehindState: LookbehindState;
  readonly isAccepting: boolean;
  /** Indexed by code point. */
  readonly transitions: MatchState[];
}

export class Regex {
  readonly syntax: AST.Pattern;
  /** False if `language` is an approximation, so that its samples must be tested. */
  isExact = true;
  /** For strings longer than this, `language` is also an approximation. */
  maxExactLength = Infinity;
  /** Maximum length of a near miss that does not cause catastrophic backtracking in a validator. */
  maxNearMissLength = Infinity;
  readonly longRun: CharacterRun | undefined;
  private readonly native: RegExp;
  private readonly language: Language;
  private readonly matchStates = new BoundedCache<MatchState>(MAX_MATCH_STATES);
  readonly source: string;
  readonly isUnicode: boolean;
  /** The string length that backreferenced groups should be able to fill, or 0 for short groups. */
  readonly stringLength: number;

  constructor(source: string, isUnicode: boolean, stringLength: number) {
    this.source = source;
    this.isUnicode = isUnicode;
    this.stringLength = stringLength;
    this.native = new RegExp(source, isUnicode ? "u" : "");
    this.syntax = new RegExpParser().parsePattern(source, 0, source.length, { unicode: isUnicode });
    const referencedGroups: AST.CapturingGroup[] = [];
    visitRegExpAST(this.syntax, {
      onCapturingGroupEnter: (group) => group.references.length > 0 && referencedGroups.push(group),
      onQuantifierEnter: (node) => {
        if (isStarEquivalent(node)) this.maxExactLength = Math.min(this.maxExactLength, node.max);
        if (hasAmbiguousRepetition(node)) this.maxNearMissLength = MAX_BACKTRACKING_LENGTH;
      },
      onModifiersEnter: ({ add }) => {
        // Character sets implement the `i` and `s` modifiers, but word boundaries and line anchors ignore modifiers.
        if (add.multiline || !isUnicode || /\\[bB]/.test(source)) this.isExact = false;
      },
      onAssertionEnter: ({ kind, parent }) => {
        if (kind !== "start" && kind !== "lookbehind" && isInLookbehind(parent)) this.isExact = false;
      },
    });
    this.isExact &&= referencedGroups.length === 0;
    this.longRun = isUnicode ? findLongRun(this.syntax) : undefined;
    // A group referenced only in negative assertions needs no samples, because each generated string is tested.
    const repeatedGroups = referencedGroups.filter(({ references }) => !references.every(isInNegativeAssertion));
    const captureSamples = repeatedGroups.length > 0 ? sampleCaptures(repeatedGroups, stringLength) : [];
    this.language = combineLanguages("or", [
      createSearchLanguage(this.syntax),
      ...captureSamples.map((captures) => createSearchLanguage(this.syntax, captures)),
    ]);
  }

  /** Returns the language of matching strings if `matches` is true, otherwise of non-matching strings. */
  getLanguage(matches: boolean): Language {
    const { term, trackers } = this.language;
    const selectedTerm = matches ? term : this.isExact ? negateTerm(term) : MATCH_ALL;
    return { term: this.isUnicode ? selectedTerm : joinTerms("and", [selectedTerm, BASIC_PLANE_ONLY]), trackers };
  }

  test(input: string): boolean {
    if (!this.isExact || this.longRun || input.length > this.maxExactLength) {
      return input.length > this.maxNearMissLength ? testRegexWithTimeout(this.native, input) : this.native.test(input);
    }
    let state = this.matchStates.getOrCompute("", () =>
      this.getMatchState(this.language.term, createLookbehindState(this.language.trackers)),
    );
    for (let index = 0; index < input.length && state.term !== MATCH_NONE && state.term !== MATCH_ALL; index++) {
      const codePoint = this.isUnicode ? (input.codePointAt(index) as number) : input.charCodeAt(index);
      if (codePoint > 0xffff) index++;
      state.transitions[codePoint] ??= this.getMatchState(
        deriveTerm(state.term, state.lookbehindState, codePoint),
        advanceLookbehindState(state.lookbehindState, codePoint),
      );
      state = state.transitions[codePoint];
    }
    return state.isAccepting;
  }

  private getMatchState(term: Term, lookbehindState: LookbehindState): MatchState {
    return this.matchStates.getOrCompute(getStateKey(term, lookbehindState), () => ({
      term,
      lookbehindState,
      isAccepting: deriveTerm(term, lookbehindState) === MATCH_ALL,
      transitions: [],
    }));
  }
}

const regexCache = new BoundedCache<Regex>(2000);

export function getRegex(source: string, isUnicode = true, stringLength = 0): Regex {
  return regexCache.getOrCompute(
    `${isUnicode} ${stringLength} ${source}`,
    () => new Regex(source, isUnicode, stringLength),
  );
}
