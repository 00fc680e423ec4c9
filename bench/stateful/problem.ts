/** The description of a stateful bug, from which all three tools get their generators. */

export interface Parameter {
  /** For a string, the bounds are those of its length, and its characters are lowercase letters. */
  readonly type: "integer" | "string";
  readonly min: number;
  readonly max: number;
  /** Used only by the peers: half of the values are earlier keys, or earlier results of the method with this name. */
  readonly pool?: string;
}

export type Instance = Readonly<Record<string, (...args: never[]) => unknown>>;
export type Factory = (...args: never[]) => Instance;

export interface Problem {
  readonly name: string;
  readonly parameters: readonly Parameter[];
  readonly methods: Readonly<Record<string, readonly Parameter[]>>;
  /** Returns the implementation with its bug if `hasBug` is true, and otherwise the correct one, which is the model. */
  createFactory(hasBug: boolean): Factory;
}

export const KEY_POOL = "keys";
export const INTEGER_KEY: Parameter = { type: "integer", min: 0, max: 1000, pool: KEY_POOL };
export const STRING_KEY: Parameter = { type: "string", min: 1, max: 8, pool: KEY_POOL };
export const VALUE: Parameter = { type: "integer", min: 0, max: 1000 };

export function createInteger(min: number, max: number): Parameter {
  return { type: "integer", min, max };
}

function toJsonSchema({ type, min, max }: Parameter): object {
  return type === "integer" ? { type, minimum: min, maximum: max } : { type, pattern: `^[a-z]{${min},${max}}$` };
}

export function createDefinition({ parameters, methods, createFactory }: Problem) {
  const methodSchemas = Object.entries(methods).map(([name, list]) => [name, list.map(toJsonSchema)]);
  return {
    name: "stateful",
    stateful: { parameters: parameters.map(toJsonSchema), methods: Object.fromEntries(methodSchemas) },
    subjects: { subject: createFactory(true) as never },
    reference: createFactory(false) as never,
  };
}
