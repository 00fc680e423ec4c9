/** The worker side of coverage feedback: loads the instrumented copies, and detects the cases with new features. */
import { getErrorMessage } from "../../core/errors.ts";
import type { GeneratedCase } from "../../core/generator.ts";
import type { Json } from "../../core/json.ts";
import { isExecutionFailure } from "../../core/verdict.ts";
import type { ExecutionOptions, SubjectExecutor } from "../../executors/subject-executor.ts";
import { ENGINE_CODE_TIMEOUT_MS } from "../../process/heartbeat.ts";
import { getSizeClass } from "../corpus/corpus.ts";
import type { CaseResult, Harness } from "../harness.ts";
import type { Discovery, Feature, Guidance } from "../workers/tasks.ts";
import { CoverageProbe } from "./coverage-probe.ts";
import { createDictionary } from "./dictionary.ts";
import { GuidedCaseGenerator, type GuidedCaseRequest, isDerivedCase } from "./guided-cases.ts";

export class Feedback {
  /** Describes each subject or file that could not be instrumented. */
  private readonly loadFailures: string[] = [];
  private readonly seenFeatures = new Set<string>();
  private readonly harness: Harness;
  private isLoaded = false;
  private subjectProbes: (CoverageProbe | undefined)[] = [];
  private referenceProbe: CoverageProbe | undefined;
  private caseGenerator: GuidedCaseGenerator | undefined;

  constructor(harness: Harness) {
    this.harness = harness;
  }

  private get probes(): CoverageProbe[] {
    return [...this.subjectProbes, this.referenceProbe].filter((probe) => probe !== undefined);
  }

  get notes(): string[] {
    return [...this.loadFailures, ...this.probes.flatMap(({ tracer }) => tracer.failures)];
  }

  resetFeatures(): void {
    this.seenFeatures.clear();
    for (const probe of this.probes) probe.resetFeatures();
  }

  async loadProbes(executors: readonly SubjectExecutor[]): Promise<void> {
    if (this.isLoaded) return;
    this.isLoaded = true;
    const { suite } = this.harness;
    for (const executor of executors) this.subjectProbes.push(await this.loadProbe(executor));
    if (suite.reference) this.referenceProbe = await this.loadProbe(await this.harness.getExecutor(suite.reference));
    const { referenceProbe, probes } = this;
    const subjectProbes = probes.filter((probe) => probe !== referenceProbe);
    referenceProbe?.compareSources(subjectProbes);
    if (referenceProbe) for (const probe of subjectProbes) probe.compareSources([referenceProbe]);
    const changedConstants = probes.flatMap((probe) => probe.changedConstants);
    const dictionary = probes.flatMap(({ tracer }) => createDictionary(tracer.blocks, changedConstants));
    this.caseGenerator = new GuidedCaseGenerator(this.harness, probes, dictionary);
  }

  /** Returns the cases of a guided batch. `loadProbes` must have completed. */
  generateCases(request: GuidedCaseRequest): Promise<GeneratedCase<Json>[]> {
    return (this.caseGenerator as GuidedCaseGenerator).generateCases(request);
  }

  /** In a batch without guidance, only the generator's rules count as features, which has negligible cost. */
  async collectDiscoveries(
    cases: readonly GeneratedCase<Json>[],
    guidance: Guidance | undefined,
    resultsBySubject: readonly (readonly (CaseResult | undefined)[])[],
    executionOptions: ExecutionOptions,
  ): Promise<Discovery[]> {
    const featuresByCase = new Map<number, Feature[]>();
    const addFeatures = (index: number, features: readonly Feature[]): void => {
      featuresByCase.set(index, (featuresByCase.get(index) ?? []).concat(features));
    };
    const addNamedFeature = (index: number, id: string): void => {
      if (!this.seenFeatures.has(id)) addFeatures(index, [{ id, isUnstable: true }]);
      this.seenFeatures.add(id);
    };
    for (const [index, { rule }] of cases.entries()) if (rule !== undefined) addNamedFeature(index, `rule ${rule}`);
    const sizeClasses = guidance ? cases.map((generatedCase) => getSizeClass(generatedCase.case)) : [];
    // Cases are processed smallest first, so that each feature is reported only once.
    const indexesBySize = [...sizeClasses.keys()].sort((left, right) => sizeClasses[left] - sizeClasses[right]);
    for (const [subjectIndex, results] of guidance ? resultsBySubject.entries() : []) {
      const completed = indexesBySize.flatMap((index) => {
        const result = results[index];
        const executions = [result?.execution, result?.testCase.reference];
        return result && !executions.some((execution) => execution && isExecutionFailure(execution))
          ? { index, ...result }
          : [];
      });
      for (const { index, testCase, execution } of this.harness.suite.extractFeatures ? completed : [])
        this.harness.suite.extractFeatures?.(testCase.input, execution as never, testCase.expected, (feature) =>
          addNamedFeature(index, `${subjectIndex} ${feature}`),
        );
      for (const probe of this.selectProbes(subjectIndex, guidance as Guidance)) {
        const calls = completed.map(({ index, testCase }) => ({ call: testCase, sizeClass: sizeClasses[index] }));
        const other = probe === this.referenceProbe ? this.subjectProbes[subjectIndex] : this.referenceProbe;
        const featuresByCall = await probe.collectFeatures(calls, other, guidance?.isTimed ?? false, executionOptions);
        for (const [position, features] of featuresByCall) addFeatures(completed[position].index, features);
      }
    }
    return (guidance ? indexesBySize : [...featuresByCase.keys()]).flatMap((index) => {
      const features = featuresByCase.get(index);
      return features ? { input: cases[index].case, features, isGenerated: !isDerivedCase(cases[index]) } : [];
    });
  }

  /**
   * Returns the probes to trace. A batch traces either the subject or the reference, which usually take the same paths.
   * The saved corpus and the examples are traced on both.
   */
  private selectProbes(subjectIndex: number, { isVerbatim, isFirst, tracesReference }: Guidance): CoverageProbe[] {
    const probes = [this.subjectProbes[subjectIndex], subjectIndex === 0 ? this.referenceProbe : undefined].filter(
      (probe) => probe !== undefined,
    );
    return isVerbatim || isFirst || probes.length < 2 ? probes : [probes[tracesReference ? 1 : 0]];
  }

  /** A subject without source, or whose copy fails to load, is searched as a black box. */
  private async loadProbe({ name, subject }: SubjectExecutor): Promise<CoverageProbe | undefined> {
    if (!("run" in subject) || !subject.loadTracer) return undefined;
    const { heartbeat, target } = this.harness;
    const previousTimeoutMs = heartbeat?.leaveCall(ENGINE_CODE_TIMEOUT_MS);
    try {
      return new CoverageProbe(name, await subject.loadTracer(), target.timeoutMs, heartbeat);
    } catch (error) {
      const cause = getErrorMessage(error).split("\n")[0];
      this.loadFailures.push(
        `${name} was searched without coverage feedback: its instrumented copy does not load: ${cause}`,
      );
      return undefined;
    } finally {
      heartbeat?.leaveCall(previousTimeoutMs);
    }
  }
}
