/** Cross-reference rules. Errors are generated lazily, so only the first is computed. */
import type { Profile } from "../../contracts/estamora/profile.ts";
import { findDuplicateIndex } from "../../contracts/estamora/shape.ts";
import type { Path } from "../../core/json.ts";
import type { ValidationError } from "../../core/suite.ts";
import { createRuleError } from "./rule-errors.ts";

export type ValidationErrors = Generator<ValidationError, void>;

export function getFirstError(validationErrors: ValidationErrors): ValidationError | undefined {
  const [first] = validationErrors;
  return first;
}

/** The declared names of one entity type, against which references are checked. */
export class DeclaredNames {
  private readonly names: ReadonlySet<string>;
  private readonly entityType: string;

  constructor(entityType: string, names: Iterable<string>) {
    this.entityType = entityType;
    this.names = new Set(names);
  }

  static fromIds(entityType: string, entries: readonly { readonly id: string }[]): DeclaredNames {
    return new DeclaredNames(
      entityType,
      entries.map(({ id }) => id),
    );
  }

  /** The names by which a `read` expression can refer to a method of `profile`. */
  static fromReadableMethods({ methods }: Profile): DeclaredNames {
    return new DeclaredNames(
      "method",
      methods.flatMap(({ id, name }) => [name, id]),
    );
  }

  /** Returns an error if `name` is not declared. An undefined `name` is valid. */
  checkReference(name: string | undefined, ...path: Path): ValidationError[] {
    return name === undefined || this.names.has(name)
      ? []
      : [createRuleError(path, "undeclaredName", this.entityType, name, this.names)];
  }

  checkReferences(names: readonly string[] | undefined, ...path: Path): ValidationError[] {
    return (names ?? []).flatMap((name, index) => this.checkReference(name, ...path, index));
  }

  checkKeyReferences(dictionary: object, ...path: Path): ValidationError[] {
    return Object.keys(dictionary).flatMap((name) => this.checkReference(name, ...path, name));
  }
}

/** Returns an error for the first entry whose `field` duplicates that of an earlier entry. */
export function checkDuplicates<Field extends string>(
  entries: readonly Readonly<Record<Field, string | number>>[],
  field: Field,
  ...path: Path
): ValidationError[] {
  const index = findDuplicateIndex(entries.map((entry) => entry[field]));
  return index === -1 ? [] : [createRuleError([...path, index, field], "duplicateName", entries[index][field])];
}
