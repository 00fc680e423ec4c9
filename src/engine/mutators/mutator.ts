/**
 * Derives a new value from a corpus case by a small edit. It is schema-independent: the suite rejects invalid results.
 */

import {
  countNodes,
  isArray,
  isObject,
  type Json,
  type JsonNode,
  listNodes,
  type Path,
  replaceValueAt,
} from "../../core/json.ts";
import type { Random } from "../../core/random.ts";
import type { AnySuite } from "../../core/suite.ts";
import type { Comparison, Constant, Pattern, SourceDictionary } from "../../core/tracer.ts";
import { isCaseInDomain } from "../target.ts";
import { createFieldWriter, editValue, type MutationContext, solveValueForOperand } from "./edits.ts";
import { samplePattern } from "./pattern-sampler.ts";
import { solveStringComparison } from "./string-comparisons.ts";
import { editString } from "./string-edits.ts";

/** The probability that an edit uses the identifiers and constants of the focus condition. */
const FOCUS_PROBABILITY = 0.6;
/**
 * The probability of a second edit. A missing node must be added and then changed, and adding it alone gains no
 * coverage.
 */
const SECOND_EDIT_PROBABILITY = 0.3;
/** The probability of writing a field that the focus condition reads, whether or not the case has it. */
const FIELD_WRITE_PROBABILITY = 0.3;
/** The probability of changing the outcome of a comparison that the subject made on the parent. */
const SOLVE_PROBABILITY = 0.3;
/** The number of comparisons to try, because most comparisons involve no value from the case. */
const SOLVE_ATTEMPTS = 6;
/**
 * The probability of also shifting a second number, to preserve a sum or a difference that an earlier condition
 * requires.
 */
const BALANCE_PROBABILITY = 0.3;
/**
 * Strings that are special to the JavaScript runtime. They are listed here because code that mishandles one does not
 * contain it as a constant.
 */
const RESERVED_WORDS = "__proto__ __proto__ constructor prototype toString length null true NaN Infinity $&".split(" ");
const RESERVED_WORD_PROBABILITY = 0.04;
/** The probability of using a compared operand as a constant. */
const OPERAND_PROBABILITY = 0.25;
/**
 * The probability and the item limit of applying one edit to many array items. Coverage does not identify which item
 * took a branch, and a branch may require several equal items.
 */
const EVERY_ITEM = { probability: 0.3, max: 32 };

/** The maximum node count. Repeated edits that lengthen nested arrays would otherwise exhaust memory. */
const NODES_MAX = 20_000;

/** Returns the node of `donor` at `path`, choosing a random item for each array index. */
function findDonorValue(donor: Json, path: Path, random: Random): Json | undefined {
  let value: Json | undefined = donor;
  for (const segment of path) {
    if (isArray(value)) value = random.pickItem(value);
    else value = isObject(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
  }
  return value;
}

/** The condition that a mutated case should satisfy, and the comparisons that the subject makes on the parent case. */
export interface MutationFocus extends SourceDictionary {
  readonly comparisons: readonly Comparison[];
  /** The comparisons that belong to the condition, or precede it. */
  readonly nearComparisons: readonly Comparison[];
}

interface ConstantPool {
  readonly numbers: readonly number[];
  readonly strings: readonly (string | Pattern)[];
}

const constantPools = new WeakMap<readonly Constant[], ConstantPool>();

/** Groups `constants` by type, and adds the midpoints of adjacent numbers, which open intervals require. */
function getConstantPool(constants: readonly Constant[]): ConstantPool {
  return constantPools.getOrInsertComputed(constants, () => {
    const numbers = constants.filter((constant) => typeof constant === "number");
    const midpoints = numbers.slice(1).map((number, index) => numbers[index] / 2 + number / 2);
    return {
      numbers: [...numbers, ...numbers, ...midpoints, ...midpoints.map(Math.round)],
      strings: constants.filter((constant) => typeof constant !== "number"),
    };
  });
}

function getJsonType(value: Json): string {
  return isArray(value) ? "array" : typeof value;
}

/** Returns a random descendant of `root`, or `root` itself. */
function pickDescendant(root: Json, random: Random): Json {
  const children = typeof root === "object" && root !== null ? Object.values(root) : [];
  return children.length === 0 || random.nextBoolean(0.25) ? root : pickDescendant(random.pickItem(children), random);
}

/** Groups `nodes` by path with array indexes ignored, so that a long array does not receive every edit. */
function groupNodesByPath(nodes: readonly JsonNode[]): JsonNode[][] {
  const getPathPattern = ({ path }: JsonNode): string =>
    path.map((segment) => (typeof segment === "number" ? "*" : `/${segment}`)).join("");
  return [...Map.groupBy(nodes, getPathPattern).values()];
}

interface PathIndex {
  readonly parent: Json;
  readonly nodeGroups: JsonNode[][];
  /** The groups whose key occurs in the focus condition. */
  readonly focusGroups: JsonNode[][];
  /** The groups whose nodes are objects. */
  readonly objectGroups: JsonNode[][];
  /** The maximum node count of a mutated case. */
  readonly nodesMax: number;
}

export class Mutator {
  private readonly sourceConstants: ConstantPool;
  private readonly focusConstants: ConstantPool;
  private readonly operands: ConstantPool;
  /** The comparisons, grouped by the type of the expected value so that character code comparisons do not dominate. */
  private readonly comparisonGroups: readonly Comparison[][];
  private cachedIndex: PathIndex | undefined;
  private readonly focus: MutationFocus | undefined;
  private readonly random: Random;

  /** `focus` describes the next condition that the mutated cases should satisfy. */
  constructor(constants: readonly Constant[], focus: MutationFocus | undefined, random: Random) {
    this.focus = focus;
    this.random = random;
    this.sourceConstants = getConstantPool(constants);
    const nearOperands = focus?.nearComparisons.flatMap(({ expected }) => expected) ?? [];
    this.focusConstants = getConstantPool([...new Set([...(focus?.constants ?? []), ...nearOperands])]);
    this.comparisonGroups = [...Map.groupBy(focus?.comparisons ?? [], ({ expected }) => typeof expected[0]).values()];
    const operands = new Set<Constant>();
    for (const { actual, expected } of focus?.comparisons ?? []) {
      operands.add(random.pickItem(expected));
      if (typeof actual === "number") operands.add(actual);
    }
    this.operands = getConstantPool([...operands]);
  }

  /** Returns `parent` with one or two nodes edited or copied from `donor`. Neither argument is modified. */
  mutateCase(parent: Json, donor: Json): Json {
    if (this.cachedIndex?.parent !== parent) this.cachedIndex = this.createPathIndex(parent);
    let mutant: Json | undefined;
    if (this.focus?.comparisons.length && this.random.nextBoolean(SOLVE_PROBABILITY))
      for (let attempt = 0; attempt < SOLVE_ATTEMPTS && mutant === undefined; attempt++)
        mutant = this.solveComparison(this.cachedIndex, this.focus);
    if (mutant === undefined) mutant = this.applyEdit(this.cachedIndex, donor);
    // A string usually gets no second edit here, because `editString` already applies several.
    else if (typeof mutant === "string" && this.random.nextBoolean(SECOND_EDIT_PROBABILITY))
      return this.applyEdit(this.createPathIndex(mutant), donor);
    return this.focus && typeof mutant !== "string" && this.random.nextBoolean(SECOND_EDIT_PROBABILITY)
      ? this.applyEdit(this.createPathIndex(mutant), donor)
      : mutant;
  }

  private pickGroup({ nodeGroups, focusGroups }: PathIndex): JsonNode[] {
    const { random } = this;
    return random.pickItem(focusGroups.length > 0 && random.nextBoolean(FOCUS_PROBABILITY) ? focusGroups : nodeGroups);
  }

  private pickConstant<Value>(getValues: (pool: ConstantPool) => readonly Value[]): Value | undefined {
    const { random } = this;
    const [focusConstants, operands] = [getValues(this.focusConstants), getValues(this.operands)];
    if (operands.length > 0 && random.nextBoolean(OPERAND_PROBABILITY)) return random.pickItem(operands);
    // `focusProbability` grows with the number of constants, because a condition with few constants needs few attempts.
    const focusProbability = Math.min(FOCUS_PROBABILITY, 0.15 + 0.1 * focusConstants.length);
    const isFocused = focusConstants.length > 0 && random.nextBoolean(focusProbability);
    return random.pickItem(isFocused ? focusConstants : getValues(this.sourceConstants));
  }

  private createContext(index: PathIndex, { path }: JsonNode, donor: Json): MutationContext {
    const { random } = this;
    const donorValue = findDonorValue(donor, path, random);
    const pickSimilarValue = (value: Json): Json => {
      let candidate = value;
      for (let attempt = 0; attempt < 4; attempt++) {
        candidate = random.nextBoolean(0.6)
          ? random.pickItem(this.pickGroup(index)).value
          : pickDescendant(donor, random);
        if (value === null || (candidate !== value && getJsonType(candidate) === getJsonType(value))) return candidate;
      }
      return value;
    };
    // In a structured case, other nodes are also used as constants, because code often compares two nodes of a case.
    const isStructured = index.nodeGroups.length > 1;
    return {
      random,
      donorValue,
      pickSimilarValue,
      pickNumber: () =>
        (isStructured && random.nextBoolean(0.15) ? undefined : this.pickConstant(({ numbers }) => numbers)) ??
        (pickSimilarValue(0) as number),
      pickString: () => {
        if (random.nextBoolean(RESERVED_WORD_PROBABILITY)) return random.pickItem(RESERVED_WORDS);
        const constant =
          isStructured && random.nextBoolean(0.1) ? undefined : this.pickConstant(({ strings }) => strings);
        return typeof constant === "object"
          ? samplePattern(constant, random)
          : (constant ?? (pickSimilarValue("") as string));
      },
      pickReservedWord: () => random.pickItem(RESERVED_WORDS),
      pickDonorString: () => (typeof donorValue === "string" ? donorValue : (pickSimilarValue("") as string)),
    };
  }

  private applyEdit(index: PathIndex, donor: Json): Json {
    const { random, focus } = this;
    const { parent, objectGroups, nodesMax } = index;
    if (typeof parent === "string" && typeof donor === "string")
      return editString(parent, this.createContext(index, index.nodeGroups[0][0], donor));
    const shouldWriteField =
      focus !== undefined &&
      focus.propertyPaths.length > 0 &&
      objectGroups.length > 0 &&
      random.nextBoolean(FIELD_WRITE_PROBABILITY);
    const group = shouldWriteField ? random.pickItem(objectGroups) : this.pickGroup(index);
    const node = random.pickItem(group);
    const context = this.createContext(index, node, donor);
    const writeField = shouldWriteField ? createFieldWriter(focus, context) : undefined;
    const editedValue = writeField ? null : editValue(node.value, context);
    const nodes =
      group.length > 1 && random.nextBoolean(EVERY_ITEM.probability) ? group.slice(0, EVERY_ITEM.max) : [node];
    const mutant = nodes.reduce(
      (root, { path, value }) => replaceValueAt(root, path, writeField?.(value) ?? editedValue),
      parent,
    );
    return countNodes(mutant) > nodesMax ? parent : mutant;
  }

  /** Returns undefined if the selected comparison does not apply to the selected node. */
  private solveComparison(index: PathIndex, { nearComparisons }: MutationFocus): Json | undefined {
    const { random } = this;
    const { parent, nodeGroups, focusGroups } = index;
    const isNear = nearComparisons.length > 0 && random.nextBoolean(FOCUS_PROBABILITY);
    const comparison = random.pickItem(isNear ? nearComparisons : random.pickItem(this.comparisonGroups));
    const { actual } = comparison;
    const expected = random.pickItem(comparison.expected);
    const candidateGroups = focusGroups.length > 0 && random.nextBoolean(FOCUS_PROBABILITY) ? focusGroups : nodeGroups;
    const nodes = random.shuffleItems(candidateGroups.map((group) => random.pickItem(group)));
    const [targetNode, otherNode] = nodes.filter(({ value }) => typeof value === "number");
    if (typeof actual !== "number" || typeof expected !== "number" || !targetNode || random.nextBoolean(0.3)) {
      const stringNodes = nodes.filter(({ value }) => typeof value === "string");
      const node = stringNodes.find(({ value }) => value === actual || value === expected) ?? stringNodes[0];
      const text = node && solveStringComparison(node.value as string, comparison, random);
      return text === undefined ? undefined : replaceValueAt(parent, node.path, text);
    }
    const [from, to] = random.shuffleItems([actual, expected]);
    const copiedNode = random.nextBoolean(0.5) ? nodes.find(({ value }) => value === from) : undefined;
    if (copiedNode) return replaceValueAt(parent, copiedNode.path, to + random.pickItem([0, 0, 1, -1]));
    const value = solveValueForOperand(targetNode.value as number, from, to, random);
    const mutant = replaceValueAt(parent, targetNode.path, value);
    if (!otherNode || !random.nextBoolean(BALANCE_PROBABILITY)) return mutant;
    const balanced = (otherNode.value as number) + random.pickItem([1, -1]) * (value - (targetNode.value as number));
    return Number.isFinite(balanced) ? replaceValueAt(mutant, otherNode.path, balanced) : mutant;
  }

  private createPathIndex(parent: Json): PathIndex {
    const nodes = listNodes(parent);
    const nodeGroups = groupNodesByPath(nodes);
    const isFocusGroup = ([{ path }]: JsonNode[]): boolean =>
      this.focus?.names.has(String(path.findLast((segment) => typeof segment === "string"))) ?? false;
    const objectGroups = nodeGroups.filter(([{ value }]) => isObject(value));
    return {
      parent,
      nodeGroups,
      focusGroups: nodeGroups.filter(isFocusGroup),
      objectGroups,
      nodesMax: Math.max(NODES_MAX, nodes.length),
    };
  }
}

/** Makes one mutation attempt. Returns undefined if the result is not admissible in `suite`. */
export function tryMutateCase(suite: AnySuite, mutator: Mutator, parent: Json, donor: Json): Json | undefined {
  const codec = suite.shrinking?.codec;
  const encoded = codec?.encode(parent);
  if (encoded !== undefined) {
    const decoded = codec?.decode(mutator.mutateCase(encoded, codec.encode(donor) ?? encoded));
    return decoded === undefined || suite.validateCase?.(decoded) ? undefined : decoded;
  }
  const mutated = mutator.mutateCase(parent, donor);
  const repaired = suite.repairCase ? suite.repairCase(mutated) : mutated;
  return isCaseInDomain(suite, repaired) ? repaired : undefined;
}
