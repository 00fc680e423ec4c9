/** A flattened conjunction of rules: the allowed types, the atoms and the unresolved choices. */
import type { Json } from "../../src/core/json.ts";
import { satisfiesAllRules, satisfiesRule } from "./logic/evaluate.ts";
import {
  ALWAYS,
  ANY_TYPE,
  type Atom,
  type Choice,
  getTypeMask,
  NEVER,
  negateRule,
  OBJECT,
  type Rule,
  type RuleOfKind,
  requireAll,
} from "./logic/rule.ts";

/**
 * This depth is sufficient to find a discriminator in a nested property. Entailment is only an optimization, so it may
 * be incomplete.
 */
const MAX_ENTAILMENT_DEPTH = 2;
/** A choice with at most this many options is resolved as soon as the atoms exclude all but one. */
const MAX_PROPAGATED_OPTIONS = 4;
/** With this many `properties` atoms, and as many lookups, an index by key is faster than a scan. */
const MIN_INDEXED_ATOMS = 16;

export class Conjunction {
  types = ANY_TYPE;
  readonly atoms: Atom[];
  readonly choices: Choice[];
  private readonly addedRules = new Set<Rule>();
  private readonly atomsByKind: { [Kind in Atom["kind"]]?: Atom[] } = {};
  private atomsByKey?: Map<string, RuleOfKind<"properties">[]>;
  private lookupCount = 0;
  private requiredNames?: ReadonlySet<string>;
  private entailmentCache?: Map<Rule, boolean>;
  private children?: Map<string, Conjunction>;
  private cachedValues?: readonly Json[] | null;
  private readonly parent?: Conjunction;

  /** `resolvedChoices` are the choices of `parent` that `rules` resolve. */
  constructor(rules: readonly Rule[], parent?: Conjunction, resolvedChoices?: readonly Choice[]) {
    this.parent = parent;
    const resolvedSet = new Set(resolvedChoices);
    this.types = parent?.types ?? ANY_TYPE;
    this.atoms = parent?.atoms.slice() ?? [];
    this.choices = parent?.choices.filter((choice) => !resolvedSet.has(choice)) ?? [];
    for (const rule of rules) this.addRule(rule);
  }

  private hasRule(rule: Rule): boolean {
    let conjunction: Conjunction | undefined = this;
    while (conjunction && !conjunction.addedRules.has(rule)) conjunction = conjunction.parent;
    return conjunction !== undefined;
  }

  private addRule(rule: Rule): void {
    if (rule.kind === "type") this.types &= rule.allowed;
    if (rule.kind === "type" || this.types === 0 || this.hasRule(rule)) return;
    this.addedRules.add(rule);
    if (rule.kind === "lazy" && rule.negation && this.hasRule(rule.negation)) this.types = 0;
    else if (rule.kind === "lazy") this.addRule(rule.resolveRule());
    else if (rule.kind === "all") for (const operand of rule.of) this.addRule(operand);
    else if ("types" in rule) this.atoms.push(rule);
    else this.choices.push(rule);
  }

  /**
   * Returns the conjunction without the choices that the atoms decide. Resolving those randomly would needlessly
   * restrict the values.
   */
  simplifyChoices(): Conjunction {
    const resolutions = this.values ? [] : this.choices.map((choice) => this.resolveChoice(choice));
    const outcomes = resolutions.filter((outcome) => outcome !== undefined);
    const resolvedChoices = this.choices.filter((_, index) => resolutions[index] !== undefined);
    return resolvedChoices.length === 0 ? this : new Conjunction(outcomes, this, resolvedChoices).simplifyChoices();
  }

  private resolveChoice(choice: Choice): Rule | undefined {
    if (choice.kind === "preference") return this.entailsRule(choice.rule) ? ALWAYS : undefined;
    if (choice.kind === "if") {
      if (this.entailsRule(choice.condition)) return choice.then;
      if (this.entailsRule(negateRule(choice.condition))) return choice.else;
      return this.entailsRule(negateRule(choice.then))
        ? requireAll(negateRule(choice.condition), choice.else)
        : undefined;
    }
    const isNegation = choice.kind === "member" || (choice.kind === "any" && choice.isNegation);
    if (isNegation && this.entailsRule(choice)) return ALWAYS;
    if (choice.kind !== "any" || choice.of.length > MAX_PROPAGATED_OPTIONS) return undefined;
    const remainingOptions = choice.of.filter((option) => !this.entailsRule(negateRule(option)));
    return remainingOptions.length > 1 ? undefined : (remainingOptions[0] ?? NEVER);
  }

  getAtoms<Kind extends Atom["kind"]>(kind: Kind): readonly RuleOfKind<Kind>[] {
    this.atomsByKind[kind] ??= this.atoms.filter((atom) => atom.kind === kind);
    return this.atomsByKind[kind] as RuleOfKind<Kind>[];
  }

  get required(): ReadonlySet<string> {
    this.requiredNames ??= new Set(this.getAtoms("required").map(({ name }) => name));
    return this.requiredNames;
  }

  getSizeRange(type: number): { min: number; max: number } {
    const sizes = this.getAtoms("size").filter(({ types }) => types === type);
    return { min: Math.max(0, ...sizes.map(({ min }) => min)), max: Math.min(...sizes.map(({ max }) => max)) };
  }

  /** All values of the conjunction if an `enum` enumerates them, otherwise undefined. */
  get values(): readonly Json[] | undefined {
    if (this.cachedValues === undefined) {
      const isAllowedValue = (value: Json): boolean =>
        (getTypeMask(value) & this.types) !== 0 &&
        satisfiesAllRules(this.atoms, value) &&
        satisfiesAllRules(this.choices, value);
      const enumAtoms = this.getAtoms("enum").filter(({ isIncluded }) => isIncluded);
      this.cachedValues =
        enumAtoms.sort((left, right) => left.values.length - right.values.length)[0]?.values.filter(isAllowedValue) ??
        null;
    }
    return this.cachedValues ?? undefined;
  }

  /** Returns the rules that apply to the value of property `key`. */
  getRulesForKey(key: string): Rule[] {
    const rules: Rule[] = [];
    for (const atom of this.getPropertyAtoms(key)) if (atom.rules.has(key)) rules.push(atom.rules.get(key) as Rule);
    for (const { keys, values } of this.getAtoms("members")) if (satisfiesRule(keys, key)) rules.push(values);
    return rules;
  }

  /** Returns a superset of the `properties` atoms that name `key`. */
  private getPropertyAtoms(key: string): readonly RuleOfKind<"properties">[] {
    const atoms = this.getAtoms("properties");
    if (atoms.length < MIN_INDEXED_ATOMS || ++this.lookupCount < MIN_INDEXED_ATOMS) return atoms;
    if (this.atomsByKey === undefined) {
      this.atomsByKey = new Map();
      for (const atom of atoms) for (const name of atom.rules.keys()) this.atomsByKey.getOrInsert(name, []).push(atom);
    }
    return this.atomsByKey.get(key) ?? [];
  }

  /** Returns true only if every value of the conjunction satisfies `rule`. May return a false negative. */
  private entailsRule(rule: Rule, depth = 0): boolean {
    if (this.types === 0 || depth > MAX_ENTAILMENT_DEPTH) return this.types === 0;
    if (this.values) return this.values.every((value) => satisfiesRule(rule, value));
    if ("types" in rule && (this.types & rule.types) === 0) return true;
    switch (rule.kind) {
      case "type":
        return (this.types & ~rule.allowed) === 0;
      case "lazy":
        this.entailmentCache ??= new Map();
        if (!this.entailmentCache.has(rule))
          this.entailmentCache.set(rule, this.entailsRule(rule.resolveRule(), depth));
        return this.entailmentCache.get(rule) as boolean;
      case "all":
        return rule.of.every((operand) => this.entailsRule(operand, depth));
      case "any":
        return rule.of.some((operand) => this.entailsRule(operand, depth));
      case "required":
        return this.required.has(rule.name);
      case "properties":
        return [...rule.rules].every(([name, child]) => this.getChild(name).entailsRule(child, depth + 1));
      case "member":
        return (
          this.types === OBJECT &&
          this.getAtoms("required").some(
            ({ name }) => satisfiesRule(rule.keys, name) && this.getChild(name).entailsRule(rule.values, depth + 1),
          )
        );
      default:
        return rule.kind === "examples" || ("types" in rule && this.getAtoms(rule.kind).includes(rule));
    }
  }

  /** Returns the conjunction for property `key`. Reuses the parent's unless an atom added here constrains `key`. */
  private getChild(key: string): Conjunction {
    this.children ??= new Map();
    if (!this.children.has(key)) {
      const constrainsKey = (atom: Atom): boolean =>
        atom.kind === "members" || (atom.kind === "properties" && atom.rules.has(key));
      const inherited = this.parent?.children?.get(key);
      const isUnchanged = inherited && !this.atoms.slice(this.parent?.atoms.length).some(constrainsKey);
      this.children.set(key, isUnchanged ? inherited : new Conjunction(this.getRulesForKey(key)));
    }
    return this.children.get(key) as Conjunction;
  }
}
