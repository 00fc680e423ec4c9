/** Converts the short form of a suite to the full form. */
import type { CaseSource } from "../../../generators/case-source.ts";
import { createDifferentialOracle } from "../../../oracles/differential/oracle.ts";
import { REFERENCE_NAME, type SubjectEntry } from "../../core/subject.ts";
import type { AnySuite } from "../../core/suite.ts";
import { createNamedEntry, type SpecContext } from "../../executors/spec.ts";
import type { SuiteDefinition } from "../define.ts";
import { bindHooks, bindSubjectEntry, createBinding } from "./binding.ts";
import { createCaseMembers, createCaseSource } from "./cases.ts";
import { wrapDefinitionHooks } from "./hooks.ts";
import { createSequenceOracle } from "./sequence-oracle.ts";

type Entries = readonly SubjectEntry<never>[];

export type SubjectSelector = (entries: Entries, adaptExport: SpecContext["adaptExport"]) => Entries;

/** Replaces the `reference` of a definition. */
export interface ReferenceOverride {
  /** True if a crash of the reference is compared like any other result, as it is for an earlier revision. */
  readonly isRevision: boolean;
  createEntry(adaptExport: SpecContext["adaptExport"]): SubjectEntry<never>;
}

/** `selectSubjects` selects the subjects to run from the suite's entries. */
export function createCustomSuite(
  providedDefinition: SuiteDefinition,
  context: SpecContext,
  selectSubjects: SubjectSelector,
  referenceOverride?: ReferenceOverride,
): AnySuite {
  const source = createCaseSource(providedDefinition, context.directory);
  const definition = wrapDefinitionHooks(bindHooks(providedDefinition, source));
  const { adaptReference, ...binding } = createBinding(definition, source);
  const { adaptExport } = binding;
  const bindEntry = (entry: SubjectEntry<never>): SubjectEntry<never> => bindSubjectEntry(entry, definition);
  const subjects = selectSubjects(
    Object.entries(definition.subjects ?? {}).map(([key, spec]) =>
      createNamedEntry(key, spec, { ...context, adaptExport }),
    ),
    adaptExport,
  ).map(bindEntry);
  const reference = referenceOverride
    ? referenceOverride.createEntry(adaptReference)
    : definition.reference === undefined
      ? undefined
      : bindEntry(createNamedEntry(REFERENCE_NAME, definition.reference, { ...context, adaptExport: adaptReference }));
  const suite = {
    ...assembleSuite(definition, source, subjects, reference, referenceOverride?.isRevision),
    ...binding,
  };
  if (!definition.stateful) return suite;
  return { ...suite, oracle: createSequenceOracle(suite.oracle, definition, suite.reference !== undefined) };
}

/**
 * Without an oracle, the first subject is the reference for the others. A single subject is tested only for crashes.
 */
function assembleSuite(
  definition: SuiteDefinition,
  source: CaseSource,
  selectedSubjects: Entries,
  reference: SubjectEntry<never> | undefined,
  isRevision: boolean | undefined,
): AnySuite {
  const { name, summary = "a suite of this project", property, labels } = definition;
  const caseMembers = createCaseMembers(definition, source);
  const members = { ...caseMembers, labels, hasDistinctCauses: definition.signature !== undefined };
  if (reference !== undefined || property || selectedSubjects.length < 2) {
    return {
      name,
      summary,
      ...members,
      subjects: selectedSubjects,
      reference,
      oracle: createDifferentialOracle({ ...definition, isRevision }),
    };
  }
  const [first, ...otherSubjects] = selectedSubjects;
  const subjects = otherSubjects.map((subject) => ({ ...subject, name: `${first.name} vs ${subject.name}` }));
  return {
    name,
    summary,
    ...members,
    subjects,
    reference: first,
    oracle: createDifferentialOracle({ ...definition, peer: first.name }),
  };
}
