/** Writes the cases of a search in the OpenPBTStats format, which Hypothesis defines and Tyche displays. */
import { existsSync, readFileSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import { formatJson } from "../core/json-text.ts";
import { STORED_STATUS_NAMES, type VerdictKind } from "../core/verdict.ts";
import { writeFileAtomically } from "../files/write.ts";
import { getSuiteDirectory } from "../fixtures/fixture.ts";
import type { CaseSample } from "./case-sample.ts";
import { evaluateLabels } from "./labels.ts";
import type { RunRecord } from "./record.ts";
import type { Shard } from "./shard.ts";
import { sumCounts } from "./stats.ts";
import type { Target } from "./target.ts";
import type { Outcome } from "./workers/tasks.ts";

const STATUSES: Readonly<Record<VerdictKind, string>> = {
  pass: "passed",
  excused: "passed",
  undecided: "gave_up",
  fail: "failed",
};
const FILE_START = '{"type":"info","title":"Quarrel"';

export class ObservationsFile {
  private readonly file: string;
  private readonly target: Target;

  /** Throws `UsageError` if the suite's file in `directory` exists and is not one that Quarrel wrote. */
  constructor(directory: string, target: Target, shard: Shard | undefined) {
    this.target = target;
    this.file = `${getSuiteDirectory(directory, target.suite.name)}${shard ? `.shard-${shard.index}` : ""}.jsonl`;
    const text = existsSync(this.file) ? readFileSync(this.file, "latin1") : "";
    if (text !== "" && !text.startsWith(FILE_START))
      throw new UsageError(`${this.file} was not written by Quarrel. Move it, or choose another directory.`);
  }

  writeObservations(sample: CaseSample, record: RunRecord): void {
    const lines = this.target.subjects.flatMap((_, subjectIndex) => this.createLines(subjectIndex, sample, record));
    writeFileAtomically(this.file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  }

  private createLines(subjectIndex: number, sample: CaseSample, record: RunRecord): object[] {
    const { suite, subjects } = this.target;
    const subject = subjects[subjectIndex].name;
    const findings = record.findings.filter((finding) => finding.suite === suite.name && finding.subject === subject);
    const hasHangFinding = findings.some(({ kind }) => kind === STORED_STATUS_NAMES.timeout);
    const identity = { property: `${suite.name}: ${subject}`, run_start: Date.parse(record.startedAt) / 1000 };
    const createCaseLine = (input: Json, { verdict, reason = "" }: Omit<Outcome, "isRepeatable">, origin: string) => ({
      type: "test_case",
      ...identity,
      // As in the run record, a timeout that no finding confirms is undecided.
      status: STATUSES[reason === STORED_STATUS_NAMES.timeout && !hasHangFinding ? "undecided" : verdict],
      status_reason: reason,
      representation: suite.formatCase?.(input, { subject }) ?? formatJson(input),
      arguments: {},
      how_generated: origin,
      features: Object.fromEntries(evaluateLabels(suite, input)),
      coverage: null,
      timing: {},
      metadata: { verdict },
    });
    const caseLines = sample.listBatches().flatMap(({ isGuided, observations }) =>
      observations.flatMap(({ input, rule, outcomes }) => {
        const origin = rule !== undefined ? `boundary of ${rule}` : isGuided ? "guided search" : "generated";
        return outcomes[subjectIndex] ? createCaseLine(input, outcomes[subjectIndex], origin) : [];
      }),
    );
    const { verdicts } = record.suites.find(({ name }) => name === suite.name)?.subjects[subject] ?? { verdicts: {} };
    const content = `${caseLines.length} of the ${sumCounts(verdicts)} cases of seed ${record.seed}, and each finding's minimal case.`;
    return [
      { type: "info", title: "Quarrel", ...identity, content },
      ...caseLines,
      ...findings.map((finding) =>
        createCaseLine(finding.case, { verdict: "fail", reason: finding.kind }, "minimal failing case"),
      ),
    ];
  }
}
