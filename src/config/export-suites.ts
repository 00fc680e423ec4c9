/** Builds the suites whose cases come from types, or whose reference is a git revision. */
import { UsageError } from "../core/errors.ts";
import type { SubjectEntry } from "../core/subject.ts";
import type { AnySuite } from "../core/suite.ts";
import { isRevisionSpec } from "../diff/export-spec.ts";
import type { Target } from "../engine/target.ts";
import type { SpecContext } from "../executors/spec.ts";
import { parseModuleSpec } from "../loader/module.ts";
import { createCustomSuite, type SubjectSelector } from "../suites/custom/suite.ts";
import { hasCaseKey, type SuiteDefinition } from "../suites/define.ts";
import { getSubjectName, readPlan } from "../suites/typed/plan.ts";
import { createSharedScopes, createTypedSuite, getCaseKeys, type SharedScopes } from "../suites/typed/suite.ts";

/** The module scopes of the planned exports, by plan directory. */
const scopesByDirectory = new Map<string, SharedScopes>();

export function loadPlannedTarget(planDirectory: string, name: string, timeoutMs: number | undefined): Target {
  const plan = readPlan(planDirectory, name);
  const scopes = scopesByDirectory.getOrInsertComputed(planDirectory, createSharedScopes);
  const subjectName = getSubjectName(name);
  const context = { directory: process.cwd(), knownSubjects: [] };
  const suite = createTypedSuite({ name }, plan, { subjectName, context, scopes, isRevision: true });
  const replayArguments = [
    ...["--subject", subjectName],
    ...(plan.reference ? ["--oracle", plan.reference.spec] : []),
    ...(timeoutMs === undefined ? [] : ["--timeout", `${timeoutMs}ms`]),
  ];
  return { suite, subjects: suite.subjects, timeoutMs, getReplayArguments: () => replayArguments };
}

/** Builds a configured suite whose `definition` specifies no source of cases, or whose reference is `git:REV`. */
export async function createInferredSuite(
  definition: SuiteDefinition,
  context: SpecContext,
  selectSubjects: SubjectSelector,
): Promise<AnySuite> {
  const { name, reference, property } = definition;
  // Only the subjects' modules are needed here, so `parameters` and `reference` are placeholders.
  const { subjects } = createCustomSuite(
    { name, subjects: definition.subjects, parameters: [], reference: () => undefined },
    context,
    selectSubjects,
  );
  const subject = subjects.find(({ module }) => module) as Required<SubjectEntry<never>> | undefined;
  if (!subject) {
    const need = hasCaseKey(definition)
      ? `the reference "${reference}" needs`
      : "with no schema, arbitrary, parameters or stateful, it needs";
    throw new UsageError(`Suite ${name}: ${need} a subject that is a module, such as "./price.ts#computePrice".`);
  }
  const { file, exportName = "default" } = subject.module;
  const isRevision = isRevisionSpec(reference);
  const revisionOverride = isRevision
    ? {
        isRevision,
        createEntry: (await import("../loader/revision-entry.ts")).bindRevisionEntry(reference, subject.module),
      }
    : undefined;
  if (hasCaseKey(definition)) return createCustomSuite(definition, context, selectSubjects, revisionOverride);

  const isModuleReference =
    typeof reference === "string" &&
    !/^\w+:/.test(reference) &&
    parseModuleSpec(reference, context.directory) !== undefined;
  // A `property`, a second subject or a reference that is not a module needs the unmodified outputs and the real clock.
  const isObserved = subjects.length === 1 && !property && (reference === undefined || isRevision || isModuleReference);
  const [{ RunPlanner }, { createTemporaryDirectory }] = await Promise.all([
    import("../diff/planner.ts"),
    import("../process/registry.ts"),
  ]);
  const planner = new RunPlanner({
    specs: [`${file}#${exportName}`],
    reference: isObserved ? (reference as string | undefined) : undefined,
    directory: context.directory,
    temporaryDirectory: createTemporaryDirectory(),
  });
  const [plan] = planner.planRound();
  const { exports } = planner.getPlan();
  if (!plan) throw new UsageError(`Suite ${name}: ${exports[0].name} cannot be tested: ${exports[0].skipReason}.`);
  if (isObserved) return createTypedSuite(definition, plan, { subjectName: subject.name, context, isRevision });
  const [className] = Object.keys(plan.operation.classes);
  if (className !== undefined)
    throw new UsageError(
      `Suite ${name}: ${plan.name} takes an instance of ${className}. Define \`parameters\`, and construct it in the subjects.`,
    );
  return createCustomSuite(
    { ...definition, ...getCaseKeys({ ...plan, usesClock: false }) },
    context,
    selectSubjects,
    revisionOverride,
  );
}
