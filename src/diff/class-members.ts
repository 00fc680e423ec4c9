/** Finds the members of classes that must not be compared between two versions. */
import type { Class } from "oxc-parser";
import type { ClassMembers } from "../suites/typed/plan.ts";
import type { Declaration } from "./module-graph.ts";
import { getName } from "./syntax.ts";

interface MemberNames {
  readonly privateNames: Set<string>;
  /**
   * The names of the prototype's members. Fields are excluded: a new field changes the serialized instance, so it is a
   * difference.
   */
  readonly methodNames: Set<string>;
}

function isPrivateMember(member: object): boolean {
  return "accessibility" in member && (member.accessibility === "private" || member.accessibility === "protected");
}

function addMembers({ body }: Class, { privateNames, methodNames }: MemberNames): void {
  for (const member of body.body) {
    const name = "key" in member ? (getName(member.key) ?? "iterator") : undefined;
    if (name !== undefined && isPrivateMember(member)) privateNames.add(name);
    if (name === undefined || member.type !== "MethodDefinition") continue;
    methodNames.add(name);
    for (const parameter of member.value.params) {
      if (parameter.type !== "TSParameterProperty" || !isPrivateMember(parameter)) continue;
      const binding = parameter.parameter;
      privateNames.add(getName(binding.type === "AssignmentPattern" ? binding.left : binding) as string);
    }
  }
}

function collectClasses(declarations: readonly Declaration[]): Map<string, MemberNames> {
  const classes = new Map<string, MemberNames>();
  for (const node of declarations.flatMap(({ nodes }) => nodes)) {
    const [id, value] = node.type === "VariableDeclarator" ? [node.id, node.init] : [undefined, node];
    if (value?.type !== "ClassDeclaration" && value?.type !== "ClassExpression") continue;
    const name = value.id?.name ?? (id && getName(id)) ?? "default";
    addMembers(
      value,
      classes.getOrInsertComputed(name, () => ({ privateNames: new Set(), methodNames: new Set() })),
    );
  }
  return classes;
}

/**
 * Returns the members of each class. `versions` contains, for each compared version, the declarations that an export
 * depends on.
 */
export function listClassMembers(versions: readonly (readonly Declaration[])[]): Record<string, ClassMembers> {
  const [current, base = current] = versions.map(collectClasses);
  const entries = [...new Set([...current.keys(), ...base.keys()])].map((name) => {
    const [first, second = first] = [current.get(name), base.get(name)].filter((members) => members !== undefined);
    const hiddenMembers = first.privateNames
      .union(second.privateNames)
      .union(first.methodNames.symmetricDifference(second.methodNames));
    return [name, { hiddenMembers: [...hiddenMembers], isShared: current.has(name) && base.has(name) }];
  });
  return Object.fromEntries(entries);
}
