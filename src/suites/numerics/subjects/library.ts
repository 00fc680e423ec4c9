/** Adapts each method of a library to a subject that implements the contract. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { MAGNITUDE_MAX, type Matrix, type NumericsRequest, respond } from "../../../contracts/numerics.ts";
import type { SubjectEntry } from "../../../core/subject.ts";
import type { Failure } from "../../../core/verdict.ts";

export type Rows = number[][];

export interface Library<Api> {
  readonly name: string;
  /** The module to require, which may load faster than the package's main entry point. */
  readonly module: string;
  readonly methods: readonly LibraryMethod<Api>[];
}

export interface LibraryMethod<Api> {
  readonly name: string;
  readonly summary: string;
  /**
   * Approximate CPU time at n = 4 and n = 64. Constant rather than measured at run time, so that every machine runs the
   * same cases.
   */
  readonly costMs: readonly [small: number, large: number];
  supportsMatrix?(matrix: Matrix): boolean;
  solveSystem?(api: Api, matrix: Rows, rhs: number[]): number[];
  /** May return the eigenvalues in any order. */
  computeEigenvalues?(api: Api, matrix: Rows): number[];
  readonly workarounds?: readonly Workaround<Api>[];
}

/** Solves the system, or computes the eigenvalues if `rhs` is undefined. */
export type Compute<Api> = (api: Api, matrix: Rows, rhs?: number[]) => number[];

/** Works around one known defect. Diagnosis by experiment is heuristic and occasionally reports the wrong cause. */
export interface Workaround<Api> {
  readonly cause: string;
  /** Set if thrown errors and wrong outputs originate in different library code. */
  readonly rejectionCause?: string;
  wrapCompute(compute: Compute<Api>): Compute<Api>;
}

const require = createRequire(import.meta.url);

/** Average time budget per case at n = 4 and n = 64. A slower method receives proportionally fewer cases. */
const BUDGET_MS = [0.02, 0.8] as const;
/** A search skips calls that cost more than this, because one would delay its whole batch. */
const SEARCH_COST_MS_MAX = 300;
const TIMEOUT_MS_MIN = 250;
const TIMEOUT_FACTOR = 100;

/** Interpolates a power law through the values at n = 4 and n = 64. Constant below n = 4. */
function interpolateCost([small, large]: readonly [number, number], { inputs }: NumericsRequest): number {
  return small * (large / small) ** Math.max(0, Math.log2(inputs.matrix.length / 4) / 4);
}

/** Throws if a value is NaN or out of range, as a conforming engine must. */
function assertValuesInRange(values: number[]): number[] {
  const invalidValue = values.find((value) => !(Math.abs(value) <= MAGNITUDE_MAX));
  if (invalidValue !== undefined) throw new RangeError(`The library returned ${invalidValue}`);
  return values;
}

function createComputeFunction<Api>(method: LibraryMethod<Api>): Compute<Api> {
  return (api, matrix, rhs) => {
    const values = rhs
      ? method.solveSystem?.(api, matrix, rhs)
      : method.computeEigenvalues?.(api, matrix).sort((left, right) => left - right);
    if (!values) throw new TypeError(`The method ${method.name} does not support this operation`);
    return values;
  };
}

export function createSubjectEntries<Api>(library: Library<Api>): SubjectEntry<NumericsRequest>[] {
  return library.methods.map((method) => ({
    name: `${library.name}/${method.name}`,
    summary: method.summary,
    isDefault: true,
    async load() {
      const api: Api = require(library.module);
      const estimateCostMs = (request: NumericsRequest): number => interpolateCost(method.costMs, request);
      // Each subject receives a copy of the request, so the library may retain or mutate these arrays.
      const createRunner = (compute: Compute<Api>) => (request: NumericsRequest) =>
        respond(
          request,
          assertValuesInRange(compute(api, request.inputs.matrix as Rows, request.inputs.rhs as number[])),
        );
      return {
        run: createRunner(createComputeFunction(method)),
        workarounds: method.workarounds?.map(({ cause, rejectionCause = cause, wrapCompute }) => ({
          getCause: ({ failure }: Failure) => `=${failure === "refusal" ? rejectionCause : cause}`,
          run: createRunner(wrapCompute(createComputeFunction(method))),
        })),
        supportsCase: ({ inputs }) =>
          (inputs.rhs ? method.solveSystem : method.computeEigenvalues) !== undefined &&
          (method.supportsMatrix?.(inputs.matrix) ?? true),
        getSamplingRate: (request) =>
          estimateCostMs(request) > SEARCH_COST_MS_MAX
            ? 0
            : Math.min(1, interpolateCost(BUDGET_MS, request) / estimateCostMs(request)),
        getTimeoutMs: (request) => Math.max(TIMEOUT_MS_MIN, Math.ceil(TIMEOUT_FACTOR * estimateCostMs(request))),
        versions: { [library.name]: getPackageVersion(library.name) },
      };
    },
  }));
}

/** Searches Node's resolution paths because some packages do not export package.json. */
function getPackageVersion(name: string): string {
  const manifests = (require.resolve.paths(name) ?? []).map((directory) => join(directory, name, "package.json"));
  const manifest = manifests.find((file) => existsSync(file));
  return manifest ? require(manifest).version : "unknown";
}
