/**
 * The instance locations at which each subschema applies, and rules that replace the subschema at exactly one location.
 */
import type { SchemaNode } from "../../../oracles/json-schema/node.ts";
import { type Path, toPointer } from "../../../src/core/json.ts";
import { getRegex } from "../../regex/regex.ts";
import { Conjunction } from "../conjunction.ts";
import { getFormatPatterns } from "../formats/patterns.ts";
import {
  ALWAYS,
  ARRAY,
  constrainItems,
  constrainMatchCount,
  constrainMembers,
  constrainPattern,
  createAtom,
  NEVER,
  negateRule,
  OBJECT,
  type Rule,
  type RuleOfKind,
  requireAll,
  requireAllRules,
  requireAnyRule,
  requireEnum,
  requireItem,
  requireKey,
  requireProperty,
  requireType,
} from "../logic/rule.ts";
import {
  createUnevaluatedItemsRule,
  createUnevaluatedPropertiesRule,
  getDeclaredTypes,
  getKeywordRules,
  getRule,
  type KeywordRule,
} from "../logic/translate.ts";
import { excludeOtherBranches } from "../overlap.ts";
import type { Planner } from "../plan.ts";
import { sampleKeys } from "../values/keys.ts";

/**
 * With more branches than this, "no other branch matches" is checked on each generated case instead of being solved
 * for.
 */
const MAX_NEGATED_BRANCHES = 64;

/** Connects one keyword of a parent schema to a subschema. */
interface ChildEdge {
  readonly child: SchemaNode | undefined;
  readonly label: string;
  /**
   * Returns a replacement for the keyword's rule that requires `localRule` at one location. `isSatisfied` tells whether
   * `localRule` satisfies the child.
   */
  substituteRule(localRule: Rule, isSatisfied: boolean): Rule;
  /** Returns whether the keyword is then satisfied. If undefined, the result equals `isSatisfied`. */
  isKeywordSatisfied?(isSatisfied: boolean): boolean;
  /**
   * Returns the path from the parent's value to the child's value. Undefined if that value cannot be replaced directly.
   */
  getPathSegments?(): Path;
  readonly isBranch?: boolean;
}

/** Returns `rule` with an ignored keyword or an annotation-only format enforced. */
function toStrictRule(rule: Rule): Rule {
  const format = rule.kind === "format" && rule.test === undefined && getFormatPatterns(rule.name);
  if (format) return constrainPattern(getRegex(format.valid));
  return rule.kind === "preference" ? rule.rule : rule;
}

export class SchemaLocation {
  readonly label: string;
  readonly planner: Planner;
  readonly node: SchemaNode;
  private readonly origin?: {
    readonly parent: SchemaLocation;
    readonly keywordRule: KeywordRule;
    readonly edge: ChildEdge;
  };

  constructor(
    planner: Planner,
    node: SchemaNode,
    origin?: { readonly parent: SchemaLocation; readonly keywordRule: KeywordRule; readonly edge: ChildEdge },
  ) {
    this.planner = planner;
    this.node = node;
    this.origin = origin;
    this.label = origin ? origin.parent.label + origin.edge.label : "";
  }

  /** True if this subschema is a branch of `anyOf` or `oneOf`. */
  get isBranch(): boolean {
    const { origin } = this;
    return origin !== undefined && (origin.edge.isBranch ?? (origin.edge.label === "" && origin.parent.isBranch));
  }

  /** Returns the number of occurrences of `node` on the path from the root to this location. */
  countOccurrences(node: SchemaNode): number {
    return Number(this.node === node) + (this.origin?.parent.countOccurrences(node) ?? 0);
  }

  getPath(): Path | undefined {
    if (this.origin === undefined) return [];
    const [parentPath, segments] = [this.origin.parent.getPath(), this.origin.edge.getPathSegments?.()];
    return parentPath && segments && [...parentPath, ...segments];
  }

  /**
   * Returns whether the root value is valid if this subschema's result is `isSatisfied` and all other rules are
   * satisfied.
   */
  getRootValidity(isSatisfied: boolean): boolean {
    const { origin } = this;
    return origin
      ? origin.parent.getRootValidity(origin.edge.isKeywordSatisfied?.(isSatisfied) ?? isSatisfied)
      : isSatisfied;
  }

  /**
   * Returns the rules of the other keywords. Set `isStrict` for a case labelled valid, which must also pass validators
   * that are stricter than the specification.
   */
  getSiblingRules(keywordRule: KeywordRule, isStrict = false): Rule[] {
    const siblings = getKeywordRules(this.node).filter((sibling) => sibling !== keywordRule);
    return siblings.map(({ rule }) => (isStrict ? toStrictRule(rule) : rule));
  }

  /** Returns the rule for a root value in which `localRule` replaces the subschema at this location. */
  createRootRule(localRule: Rule, isSatisfied: boolean): Rule {
    if (this.origin === undefined) return localRule;
    const { parent, keywordRule, edge } = this.origin;
    const siblingRules = parent.getSiblingRules(keywordRule, this.getRootValidity(isSatisfied));
    return parent.createRootRule(
      requireAllRules([...siblingRules, edge.substituteRule(localRule, isSatisfied)]),
      edge.isKeywordSatisfied?.(isSatisfied) ?? isSatisfied,
    );
  }

  *generateChildren(): Generator<SchemaLocation> {
    for (const keywordRule of getKeywordRules(this.node)) {
      for (const edge of getChildEdges(this, keywordRule)) {
        if (edge.child) yield new SchemaLocation(this.planner, edge.child, { parent: this, keywordRule, edge });
      }
    }
  }
}

function getChildEdges(location: SchemaLocation, keywordRule: KeywordRule): ChildEdge[] {
  const { node } = location;
  const { child, keyword } = keywordRule;
  switch (keyword) {
    case "refs":
    case "allOf":
      return [{ child, label: "", substituteRule: (localRule) => localRule, getPathSegments: () => [] }];
    case "anyOf":
    case "oneOf":
      return getBranchEdges(node, keywordRule);
    case "not":
      return [
        {
          child,
          label: "(not)",
          substituteRule: (localRule) => localRule,
          isKeywordSatisfied: (isSatisfied) => !isSatisfied,
        },
      ];
    case "if":
      return getConditionEdges(node);
    case "dependentSchemas": {
      const substituteRule = (localRule: Rule): Rule =>
        requireAll(requireProperty(keywordRule.entry as string, ALWAYS), localRule);
      return [
        { child, label: `(with ${JSON.stringify(keywordRule.entry)})`, substituteRule, getPathSegments: () => [] },
      ];
    }
    case "properties":
      return Array.from(node.properties ?? [], ([name, child]) =>
        createPropertyEdge(keywordRule.rule as RuleOfKind<"properties">, name, child),
      );
    case "patternProperties":
    case "additionalProperties":
    case "unevaluatedProperties":
      return child?.never ? [] : [createMemberEdge(location, keywordRule)];
    case "propertyNames":
      return [createKeyEdge(location, keywordRule)];
    default:
      return getItemEdges(node, keywordRule);
  }
}

function getBranchEdges(node: SchemaNode, { keyword, rule }: KeywordRule): ChildEdge[] {
  const branches = node[keyword as "anyOf" | "oneOf"] ?? [];
  const rules = branches.map(getRule);
  return branches.map((child, index) => {
    let exclusion: Rule | undefined;
    let otherBranchesNegated: Rule | undefined;
    const substituteRule = (localRule: Rule, isSatisfied: boolean): Rule => {
      if (isSatisfied ? rule.kind !== "one" : branches.length > MAX_NEGATED_BRANCHES) return localRule;
      if (isSatisfied) {
        exclusion ??= excludeOtherBranches(rules, index, getDeclaredTypes(node));
        return requireAll(localRule, exclusion);
      }
      otherBranchesNegated ??= requireAllRules(rules.toSpliced(index, 1).map(negateRule));
      return requireAll(localRule, otherBranchesNegated);
    };
    return { child, label: `(${keyword} ${index})`, substituteRule, getPathSegments: () => [], isBranch: true };
  });
}

function getConditionEdges(node: SchemaNode): ChildEdge[] {
  const condition = getRule(node.if);
  const substituteCondition = (localRule: Rule, isSatisfied: boolean): Rule =>
    requireAll(localRule, getRule(isSatisfied ? node.then : node.else));
  const [, ordinal] = /allOf\/(\d+)$/.exec(node.pointer) ?? [];
  const formatLabel = (keyword: string): string => (ordinal ? `(${keyword} ${ordinal})` : `(${keyword})`);
  return [
    {
      child: node.then,
      label: formatLabel("then"),
      substituteRule: (localRule) => requireAll(condition, localRule),
      getPathSegments: () => [],
    },
    {
      child: node.else,
      label: formatLabel("else"),
      substituteRule: (localRule) => requireAll(negateRule(condition), localRule),
      getPathSegments: () => [],
    },
    { child: node.if, label: formatLabel("if"), substituteRule: substituteCondition, isKeywordSatisfied: () => true },
  ];
}

function createPropertyEdge(
  { rules, undeclaredKeys }: RuleOfKind<"properties">,
  name: string,
  child: SchemaNode,
): ChildEdge {
  const substituteRule = (localRule: Rule): Rule =>
    requireAll(
      requireType(OBJECT),
      requireKey(name),
      createAtom(OBJECT, { kind: "properties", rules: new Map(rules).set(name, localRule), undeclaredKeys }),
    );
  return { child, label: toPointer([name]), substituteRule, getPathSegments: () => [name] };
}

/**
 * Returns a replacement for a keyword that applies to a class of keys: `key` is in the class, and only its value
 * satisfies `localRule`.
 */
export function requireMatchingMember(node: SchemaNode, keywordRule: KeywordRule, key: string, localRule: Rule): Rule {
  const keyRule = requireEnum([key]);
  const constrainKeys = (keys: Rule): Rule =>
    requireAll(
      constrainMembers(requireAll(keys, negateRule(keyRule)), getRule(keywordRule.child)),
      constrainMembers(requireAll(keyRule, negateRule(keys)), NEVER),
    );
  const remainingMembersRule =
    keywordRule.rule.kind === "members"
      ? constrainKeys(keywordRule.rule.keys)
      : createUnevaluatedPropertiesRule(node, constrainKeys);
  return requireAll(requireProperty(key, localRule), remainingMembersRule);
}

/** Returns a key that `keywordRule` applies to and that the sibling keywords allow. */
export function findMatchingKey(location: SchemaLocation, keywordRule: KeywordRule): string {
  const keyRule = keywordRule.rule.kind === "members" ? keywordRule.rule.keys : ALWAYS;
  const keys = sampleKeys(location.planner, new Conjunction(location.getSiblingRules(keywordRule)), keyRule);
  return keys.findLast((key) => /^\w+$/.test(key)) ?? keys.at(-1) ?? "";
}

function createMemberEdge(location: SchemaLocation, keywordRule: KeywordRule): ChildEdge {
  let key: string | undefined;
  const getCachedKey = (): string => (key ??= findMatchingKey(location, keywordRule));
  return {
    child: keywordRule.child,
    label: keywordRule.entry === undefined ? "/*" : `/{${keywordRule.entry}}`,
    substituteRule: (localRule) => requireMatchingMember(location.node, keywordRule, getCachedKey(), localRule),
    getPathSegments: () => [getCachedKey()],
  };
}

function createKeyEdge(location: SchemaLocation, keywordRule: KeywordRule): ChildEdge {
  const { keys: forbiddenKeys } = keywordRule.rule as RuleOfKind<"members">;
  const requireExemptKey = (key: string): Rule =>
    requireAll(
      requireProperty(key, ALWAYS),
      constrainMembers(requireAll(forbiddenKeys, negateRule(requireEnum([key]))), NEVER),
    );
  const substituteRule = (localRule: Rule): Rule =>
    requireAnyRule(
      sampleKeys(location.planner, new Conjunction(location.getSiblingRules(keywordRule)), localRule).map(
        requireExemptKey,
      ),
    );
  return { child: keywordRule.child, label: "(key)", substituteRule };
}

function getItemEdges(node: SchemaNode, { keyword, child, rule, entry }: KeywordRule): ChildEdge[] {
  if (keyword === "prefixItems") {
    const index = entry as number;
    return [
      {
        child,
        label: `/${index}`,
        substituteRule: (localRule) => requireItem(index, localRule),
        getPathSegments: () => [index],
      },
    ];
  }
  if (rule.kind === "items") {
    const createItemEdge = (index: number, label: string): ChildEdge => ({
      child,
      label,
      substituteRule: (localRule) =>
        requireAll(
          index > rule.from ? constrainItems(rule.from, index, rule.rule) : ALWAYS,
          requireItem(index, localRule),
          constrainItems(index + 1, Infinity, rule.rule),
        ),
      getPathSegments: () => [index],
    });
    // Validating only the first item is a common bug, so the second item represents the remaining ones.
    const hasSecond = !child?.never && (node.maxItems ?? Infinity) > rule.from + 1;
    return [
      createItemEdge(rule.from, `/${rule.from}`),
      ...(hasSecond ? [createItemEdge(rule.from + 1, `/${rule.from + 1}`)] : []),
    ];
  }
  if (rule.kind === "contains" && rule.min > 0) {
    const substituteRule = (localRule: Rule, isSatisfied: boolean): Rule =>
      requireAll(
        requireType(ARRAY),
        constrainMatchCount(localRule, 1),
        isSatisfied ? rule : constrainMatchCount(rule.rule, rule.min - 1, rule.min - 1),
      );
    return [{ child, label: "(contains)", substituteRule }];
  }
  if (keyword !== "unevaluatedItems") return [];
  const substituteItemRule = (localRule: Rule): Rule =>
    createUnevaluatedItemsRule(node, (from, matched) =>
      requireAll(
        requireItem(from, requireAll(localRule, negateRule(matched))),
        constrainItems(from + 1, Infinity, requireAnyRule([getRule(child), matched])),
      ),
    );
  return [
    {
      child,
      label: "(unevaluated item)",
      substituteRule: (localRule) => requireAll(requireType(ARRAY), substituteItemRule(localRule)),
    },
  ];
}
