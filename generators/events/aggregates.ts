/** Events exactly at, and one above, the limits on depth, nodes and bytes. */
import type { EventLimits } from "../../src/contracts/event.ts";
import { type Json, replaceValueAt } from "../../src/core/json.ts";
import type { Random } from "../../src/core/random.ts";
import { type BoundaryTarget, createTargetPair, createValidTarget } from "../acceptance/boundary-target.ts";
import { CRITERIA_PATH } from "./baseline.ts";
import {
  type ContainerWrapper,
  createArrayContainer,
  createObjectContainer,
  padBytesInKeys,
  padBytesInValues,
  padEventToDepth,
  padEventToNodeCount,
} from "./padding.ts";

export function createRandomWrapper(random: Random): ContainerWrapper {
  return (members) => (random.nextBoolean(0.5) ? members : createObjectContainer(members));
}

const WRAPPER_FACTORIES: Readonly<Record<string, (random: Random) => ContainerWrapper>> = {
  arrays: () => createArrayContainer,
  objects: () => createObjectContainer,
  "arrays and objects": createRandomWrapper,
};

const LEAF_GENERATORS: Readonly<Record<string, (random: Random) => Json>> = {
  scalars: (random) => random.pickItem([0, 1.5, true, false]),
  nulls: () => null,
  strings: (random) => random.pickItem(["", "a"]),
  "empty containers": (random) => (random.nextBoolean(0.5) ? [] : {}),
};

const CHARACTERS: Readonly<Record<string, readonly string[]>> = {
  ASCII: ["a"],
  "two-byte characters": ["é"],
  "three-byte characters": ["€"],
  "astral characters": ["😀"],
  "characters that JSON escapes": ["\n", '"', "\\", "\0"],
  "characters at the edge of a width": ["\x7f", "\x80", "\u07ff", "\u0800", "\uffff", "\u{10000}", "\u{10ffff}"],
  "characters that normalizing changes": ["\u0301", "\u212b", "\u0958"],
};

function createShapeTargets(
  createTargets: (
    description: string,
    createWrapper: (random: Random) => ContainerWrapper,
    generateLeaf: (random: Random) => Json,
  ) => BoundaryTarget[],
): BoundaryTarget[] {
  return Object.entries(WRAPPER_FACTORIES).flatMap(([containerKind, createWrapper]) =>
    Object.entries(LEAF_GENERATORS).flatMap(([leafKind, generateLeaf]) =>
      createTargets(`through ${containerKind} to ${leafKind}`, createWrapper, generateLeaf),
    ),
  );
}

export function createDepthTargets(limits: EventLimits): BoundaryTarget[] {
  const { depth } = limits;
  return createShapeTargets((description, createWrapper, generateLeaf) =>
    createTargetPair(`depth ${depth}, ${description}`, (excess) => (event, random) => {
      const padMembers = (members: Json[]): Json[] =>
        random.nextBoolean(0.2) ? random.shuffleItems([...members, 0]) : members;
      return padEventToDepth(
        event,
        depth + excess,
        (members) => createWrapper(random)(padMembers(members)),
        generateLeaf(random),
        limits,
      );
    }),
  );
}

export function createNodeTargets(limits: EventLimits): BoundaryTarget[] {
  const { nodes } = limits;
  return createShapeTargets((description, createWrapper, generateLeaf) =>
    createTargetPair(
      `nodes ${nodes}, ${description}`,
      (excess) => (event, random) =>
        padEventToNodeCount(event, nodes + excess, createWrapper(random), () => generateLeaf(random), limits),
    ),
  );
}

export function createByteTargets(limits: EventLimits): BoundaryTarget[] {
  const { depth, nodes, bytes } = limits;
  const targets = Object.entries({ values: padBytesInValues, keys: padBytesInKeys }).flatMap(([fillerKind, padBytes]) =>
    Object.entries(CHARACTERS).flatMap(([name, characters]) =>
      createTargetPair(
        `bytes ${bytes}, by ${fillerKind} of ${name}`,
        (excess) => (event, random) =>
          padBytes(
            event,
            bytes + excess,
            random.pickItem(characters),
            random.pickItem([createArrayContainer, createObjectContainer]),
          ),
      ),
    ),
  );
  const allLimitsTarget = createValidTarget("depth, nodes and bytes at once", (event, random) => {
    const paddedEvent = padBytesInValues(
      padEventToDepth(event, depth, createRandomWrapper(random), 0, limits),
      bytes - "n".length,
      "a",
      createArrayContainer,
    );
    return paddedEvent && padEventToNodeCount(paddedEvent, nodes, createArrayContainer, () => 0, limits);
  });
  const criterionTargets = createTargetPair(
    `bytes ${bytes}, with a criterion of wide characters`,
    (excess) => (event, random) => {
      const criteria = [random.pickItem(["é", "€", "😀"])];
      return padBytesInValues(
        replaceValueAt(event, CRITERIA_PATH, criteria),
        bytes + excess,
        "a",
        createArrayContainer,
      );
    },
  );
  return [...targets, ...criterionTargets, allLimitsTarget];
}
