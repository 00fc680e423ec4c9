import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Arbitrary } from "fast-check";
import type { CallRecord } from "../../generators/calls/execute.ts";
import type { Tolerance, ToleranceRules } from "../../oracles/differential/tolerance.ts";
import type { FormatDefinition } from "../../oracles/json-schema/extensions/context.ts";
import type { Json } from "../core/json.ts";
import type { Labels, Pass, Suite } from "../core/suite.ts";
import type {
  DecodedSequence,
  EffectSchema,
  InferArguments,
  InferValue,
  ParameterList,
  TypeBoxType,
} from "./inferred-types.ts";

/** A spec in `--subject` syntax, or a URL with headers. */
type NamedSubject = string | { readonly url: string; readonly headers?: Readonly<Record<string, string>> };

export type SubjectSpec<Case = never, Output = unknown> = ((input: Case) => Output | Promise<Output>) | NamedSubject;

/** The class or the factory of a `stateful` suite. */
export type FactorySpec<Arguments extends readonly unknown[], Instance> =
  (new (...args: Arguments) => Instance) | ((...args: Arguments) => Instance | Promise<Instance>) | string;

export interface StatefulDefinition<Parameters = ParameterList, Instance = never> {
  /** The parameters of the constructor or the factory. */
  readonly parameters?: Parameters;
  /** The parameters of each method. "get NAME" reads a property, and "set NAME" assigns one. */
  readonly methods: Readonly<Record<string, ParameterList>>;
  /**
   * Checked on a subject's instance after construction and after each call. It fails by returning false or by throwing.
   */
  invariant?(instance: Instance): unknown;
  /** The maximum length of a sequence. Defaults to 1,000. */
  readonly maxCalls?: number;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a property that only asserts has the return type void
type PropertyResult = boolean | void;

export type { Tolerance };

/**
 * The short form of a suite. Its cases come from `schema`, `arbitrary`, `parameters` or `stateful`. With no `reference`
 * or `property`, several subjects are compared with each other, and a single subject is tested only for crashes.
 */
export interface SuiteDefinition<Case = Json, Output = unknown, Subject = SubjectSpec<Case, Output>> {
  readonly name: string;
  readonly summary?: string;
  /**
   * A JSON Schema, `FILE[#/pointer]`, or the schema of a validation library, whose output the subjects receive. If
   * `arbitrary` is also set, the schema only validates cases.
   */
  readonly schema?: StandardSchemaV1<unknown, Case> | object | boolean | string;
  /** An OpenAPI or Swagger document. The subjects and the reference are then the base URLs of services. */
  readonly openapi?: string;
  /** With `openapi`: the operations to send, by id, tag, method, path or name. `*` is a wildcard, and `!` excludes. */
  readonly operations?: readonly string[];
  /** With `openapi`: the maximum number of requests per second to each service. */
  readonly rateLimit?: number;
  /** With `openapi`: values by parameter or property name that replace generated ones, such as an existing account. */
  readonly parameterValues?: Readonly<Record<string, Json>>;
  /** Formats by name, in addition to the config's: a regular expression, or a JSON Schema. */
  readonly formats?: Readonly<Record<string, FormatDefinition>>;
  readonly arbitrary?: Arbitrary<Case>;
  /** The positional parameters of the subjects. A case is the array of arguments. */
  readonly parameters?: ParameterList;
  /** Makes each case a sequence of method calls on a new instance. */
  readonly stateful?: StatefulDefinition;
  /**
   * Returns false for an input that is not a valid case, in addition to the constraints of the schema or the arbitrary.
   */
  admissible?(input: NoInfer<Case>): boolean;
  readonly subjects?: Readonly<Record<string, Subject>>;
  /** An implementation that is assumed to be correct. */
  readonly reference?: Subject;
  /** Reports a wrong output by returning false or by throwing. `fc.pre` discards the case. */
  property?(input: NoInfer<Case>, output: Output): PropertyResult | PromiseLike<PropertyResult>;
  /**
   * Applies to every number or, in `paths`, to the subtree at a JSON pointer, in which `*` matches any one segment. The
   * default is exact equality.
   */
  readonly tolerance?: ToleranceRules;
  /** JSON pointers of output nodes that are compared by type only. `*` matches any one segment. */
  readonly ignorePaths?: readonly string[];
  /**
   * Predicates that identify intended differences from the reference, by name. A failure is excused if one returns
   * true. If the subject or the reference rejects the case, the predicate receives an `Error` as its output.
   */
  readonly knownDifferences?: Readonly<
    Record<string, (input: NoInfer<Case>, actual: NoInfer<Output>, expected: NoInfer<Output>) => boolean>
  >;
  /** Functions that classify a case, by name. The summary and the reports count the cases for each returned label. */
  readonly labels?: Labels<NoInfer<Case>>;
  /** By default, a subject must reject the cases on which the reference throws. False makes those cases undecided. */
  readonly referenceRefuses?: boolean;
  /** Distinguishes the bugs that cause wrong outputs. The result should contain no values. */
  signature?(input: NoInfer<Case>, output: Output, expected: Output | undefined): string;
  readonly passes?: readonly Pass<NoInfer<Case>>[];
}

/** Returns `suite` with inferred types. The short form suits most uses; the built-in suites use the full form. */
export function defineSuite<Case, Expected, Encoded = Case>(
  suite: Suite<Case, Expected, Encoded>,
): Suite<Case, Expected, Encoded>;
export function defineSuite<const Parameters extends ParameterList = [], Instance = unknown>(
  suite: Omit<
    SuiteDefinition<DecodedSequence, readonly CallRecord[], FactorySpec<InferArguments<Parameters>, Instance>>,
    "stateful" | "reference"
  > & {
    readonly stateful: StatefulDefinition<Parameters, NoInfer<Instance>>;
    readonly reference?: FactorySpec<InferArguments<Parameters>, unknown>;
  },
): SuiteDefinition<DecodedSequence, readonly CallRecord[], unknown>;
export function defineSuite<const Parameters extends ParameterList, Output = unknown>(
  suite: SuiteDefinition<
    InferArguments<Parameters>,
    Output,
    ((...args: InferArguments<Parameters>) => Output | Promise<Output>) | NamedSubject
  > & { readonly parameters: Parameters },
): SuiteDefinition<InferArguments<Parameters>, Output, unknown>;
export function defineSuite<Schema extends TypeBoxType | EffectSchema, Output = unknown>(
  suite: SuiteDefinition<InferValue<Schema>, Output> & { readonly schema: Schema },
): SuiteDefinition<InferValue<Schema>, Output>;
export function defineSuite<Case = Json, Output = unknown>(
  suite: SuiteDefinition<Case, Output>,
): SuiteDefinition<Case, Output>;
export function defineSuite(suite: object): object {
  return suite;
}

/**
 * The keys that define the cases of a short-form suite. If none is set, cases are generated from the subject's
 * parameter types.
 */
export const CASE_KEYS = ["stateful", "parameters", "arbitrary", "schema"] as const;

export function hasCaseKey(definition: SuiteDefinition): boolean {
  return CASE_KEYS.some((key) => definition[key] !== undefined);
}
