/**
 * Attributes failures to source changes, if the subject is an edited version of its reference. A failure belongs to the
 * changes whose reversal makes its case pass, as in Zeller's delta debugging of changes.
 */
import { isDeepStrictEqual } from "node:util";
import type { SourceChange } from "../../core/signature.ts";
import type { SubjectSources } from "../../core/subject.ts";
import type { Execution } from "../../core/verdict.ts";
import type { ExecutionOptions, SubjectExecutor } from "../../executors/subject-executor.ts";
import type { CaseResult, Harness, TestCase } from "../harness.ts";
import { isCorrectResult } from "./diagnosis.ts";
import type { SourceEdit } from "./source-changes.ts";

/**
 * The maximum number of edits. Each loads one copy of the subject's modules per finding, and copies cannot be unloaded.
 */
const EDITS_MAX = 64;
const VARIANTS_MAX = 500;
/** A bug that needs more edits than this is not local. */
const EDITS_PER_BUG_MAX = 8;
/**
 * A reversal may make at most this fraction of the passing cases fail. Reverting part of a refactoring can make one
 * case pass by chance, but breaks many others.
 */
const BROKEN_SHARE_MAX = 0.1;

type RevertEdits = (files: ReadonlyMap<string, string>, edits: readonly SourceEdit[]) => Map<string, string>;

export class ChangeLocalizer {
  private readonly variants = new Map<string, Promise<SubjectExecutor | undefined>>();
  private readonly harness: Harness;
  private readonly executor: SubjectExecutor;
  private readonly edits: readonly SourceEdit[];
  private readonly revertEdits: RevertEdits;

  private constructor(
    harness: Harness,
    executor: SubjectExecutor,
    edits: readonly SourceEdit[],
    revertEdits: RevertEdits,
  ) {
    this.harness = harness;
    this.executor = executor;
    this.edits = edits;
    this.revertEdits = revertEdits;
  }

  /** Returns undefined unless the subject and the reference are modules with similar sources. */
  static async fromExecutor(harness: Harness, executor: SubjectExecutor): Promise<ChangeLocalizer | undefined> {
    const { reference } = harness.suite;
    const subjectSources = getSources(executor);
    const referenceSources = subjectSources && reference && getSources(await harness.getExecutor(reference));
    if (!referenceSources) return undefined;
    const { listSourceEdits, revertEdits } = await import("./source-changes.ts");
    const edits = await listSourceEdits(subjectSources.listFiles(), referenceSources.listFiles());
    return edits.length > 0 && edits.length <= EDITS_MAX
      ? new ChangeLocalizer(harness, executor, edits, revertEdits)
      : undefined;
  }

  /** Returns true if the subject's current source has every one of `changes`. */
  hasChanges(changes: readonly SourceChange[]): boolean {
    return changes.every(({ id }) => this.edits.some((edit) => edit.id === id));
  }

  /** Returns, for each of `testCases`, whether it passes with `changes` reverted. */
  async testReversal(
    changes: readonly SourceChange[],
    testCases: readonly TestCase[],
    options: ExecutionOptions,
  ): Promise<boolean[]> {
    return (await this.evaluateReversal(changes, testCases, options)).map(isCorrectResult);
  }

  /**
   * Returns the smallest set of changes whose reversal, together with that of `knownChanges`, makes `testCase` pass and
   * keeps `passingCases` passing. Returns undefined if there is none by `endsAt`.
   */
  async localizeFailure(
    testCase: TestCase,
    knownChanges: readonly SourceChange[],
    passingCases: readonly TestCase[],
    options: ExecutionOptions,
    endsAt: number,
  ): Promise<SourceChange[] | undefined> {
    const testEdits = (edits: readonly SourceEdit[], testCases: readonly TestCase[]): Promise<boolean[]> =>
      this.testReversal([...knownChanges, ...edits], testCases, options);
    const isSelfContainedEditSet = async (edits: readonly SourceEdit[]): Promise<boolean> =>
      (await testEdits(edits, passingCases)).filter((isPass) => !isPass).length <=
      BROKEN_SHARE_MAX * passingCases.length;
    const isRepairingEditSet = async (edits: readonly SourceEdit[]): Promise<boolean> =>
      Date.now() <= endsAt && (await testEdits(edits, [testCase]))[0] && isSelfContainedEditSet(edits);
    const omitEdit = (edits: readonly SourceEdit[], edit: SourceEdit): SourceEdit[] =>
      edits.filter((other) => other !== edit);
    const getExecution = async (edits: readonly SourceEdit[]): Promise<Execution | undefined> =>
      (await this.evaluateReversal([...knownChanges, ...edits], [testCase], options))[0]?.execution;
    // One edit of a fix, such as a new declaration or parameter, has no effect without the fix's other edits.
    const areEditsIndependent = async (edits: readonly SourceEdit[]): Promise<boolean> =>
      (await isSelfContainedEditSet(edits)) && !isDeepStrictEqual(await getExecution(edits), await getExecution([]));
    const candidates = this.edits.filter((edit) => !knownChanges.some(({ id }) => id === edit.id));
    let repair: readonly SourceEdit[] | undefined;
    for (const edit of candidates) if (!repair && edit.isLocal && (await isRepairingEditSet([edit]))) repair = [edit];
    if (!repair && candidates.length > 1 && (await isRepairingEditSet(candidates))) {
      repair = candidates;
      // An edit that declares a name can be omitted only after the edits that use it, which may come later.
      for (const edit of [...candidates, ...candidates]) {
        const rest = omitEdit(repair, edit);
        if (rest.length > 0 && rest.length < repair.length && (await isRepairingEditSet(rest))) repair = rest;
      }
      // A case can trigger several bugs at once. An edit that can be reverted independently of the others is a separate
      // bug.
      for (const edit of repair) {
        const rest = omitEdit(repair, edit);
        if (
          rest.length === 0 ||
          !edit.isLocal ||
          !(await areEditsIndependent([edit])) ||
          !(await areEditsIndependent(rest))
        )
          continue;
        repair = [edit];
        break;
      }
    }
    if (!repair?.every(({ isLocal }) => isLocal) || repair.length > EDITS_PER_BUG_MAX) return undefined;
    return repair.map(({ id, location, reference, subject }) => ({ id, location, reference, subject }));
  }

  /** Returns the results with `changes` reverted. A result is undefined if the partly reverted source does not load. */
  private async evaluateReversal(
    changes: readonly SourceChange[],
    testCases: readonly TestCase[],
    options: ExecutionOptions,
  ): Promise<(CaseResult | undefined)[]> {
    const edits = this.edits.filter((edit) => changes.some(({ id }) => id === edit.id));
    const variant = await this.variants.getOrInsertComputed(edits.map(({ id }) => id).join(), () =>
      this.loadVariant(edits),
    );
    if (!variant) return testCases.map(() => undefined);
    variant.startTask();
    return this.harness.evaluateTestCases(variant, testCases, { ...options, stopMs: Infinity });
  }

  private async loadVariant(edits: readonly SourceEdit[]): Promise<SubjectExecutor | undefined> {
    if (this.variants.size >= VARIANTS_MAX) return undefined;
    const sources = getSources(this.executor) as SubjectSources;
    const name = `${this.executor.name} without ${edits.map(({ id }) => id).join()}`;
    const run = await sources.loadVariant(this.revertEdits(sources.listFiles(), edits)).catch(() => undefined);
    return run && this.executor.createVariant(name, run);
  }
}

function getSources({ subject }: SubjectExecutor): SubjectSources | undefined {
  return "sources" in subject ? subject.sources : undefined;
}
