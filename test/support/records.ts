import type { RunRecord } from "../../src/engine/record.ts";
import { createSubjectStats } from "../../src/engine/stats.ts";
import type { Finding } from "../../src/fixtures/finding.ts";

/** Contains markup of every report format, control characters, a lone surrogate and a bidirectional override. */
export const INJECTION_STRING = `<script>globalThis.ran=1</script><img src=x onerror="globalThis.ran=1">"'&amp; ]]> ]]> </pre></details> \`\`\`\`\n# h\n| a \\| [l](x) \u001b[2J\u0000\r\u009b\ud800\u202e\uffff`;
/** Matches a character that a terminal would interpret, or that is invalid in XML or UTF-8. */
export const UNSAFE_CHARACTER = /[^\P{Cc}\t\n]|[\p{Cs}\u202e\uffff]/u;

export function createFinding(id: string, overrides: Partial<Finding> = {}): Finding {
  return {
    ...{ id, suite: "sums", subject: "fast", kind: "wrong-value", signature: id, explanation: `${id} is wrong.` },
    ...{ accepted: false, isNew: true, flaky: false, case: [1, 2], expected: 3, observed: { answer: 4 } },
    text: { case: "[1, 2]", expected: "3", observed: "4" },
    ...{ fixture: `${id}.json`, replay: `npx quarrel replay ${id}.json`, seconds: 0.5, ...overrides },
  };
}

/** Creates a record that uses `name` for every name, reason and rule. */
export function createRecord(overrides: Partial<RunRecord> = {}, name = "sums"): RunRecord {
  const verdicts = { pass: 90, excused: 5, undecided: 1, fail: 4 };
  const reasons = { [`undecided: ${name}`]: 1, [`excused: ${name}`]: 5 };
  const subject = { ...createSubjectStats(), verdicts, reasons, plot: { "0,-17": 9, "8.5,-8": 1 } };
  const suite = {
    ...{ name, cases: 100, guided: 0, ms: 10, subjects: { fast: subject, [name]: subject } },
    conflicts: { fast: { [name]: { firstRight: 1, secondRight: 2, bothSound: 3, bothWrong: 0 } } },
    ...{ boundaries: { [`valid ${name}`]: 1 }, missed: [`invalid ${name}`] },
    labels: { [name]: { [name]: 60, other: 40 } },
    ...{ axes: { x: name, y: name }, corpus: { cases: 0, features: 0 } },
  };
  return {
    ...{ format: "quarrel.run/v1", version: "0.1.0", seed: 1, startedAt: "2027-01-02T03:04:05.000Z" },
    ...{ cases: 100, seconds: 2, searchSeconds: 1, verdicts, suites: [suite], interrupted: false },
    ...{ findings: [], fixed: [], passing: [], notRun: [], notes: [], ...overrides },
  };
}

/** Creates a record with `text` in every user-controlled field. */
export function createRecordWithText(text: string): RunRecord {
  const note = { id: text, suite: text, subject: text, fixture: text, explanation: text };
  const fields = {
    ...note,
    kind: text,
    replay: text,
    case: text,
    stack: text,
    text: { case: text, expected: text, observed: text, condition: text, changes: text },
  };
  const findings = [
    createFinding(text, fields),
    createFinding(text, { ...fields, accepted: true, reason: text, covered: { failures: 2, examples: [text] } }),
  ];
  const branches = [{ line: 1, group: 0, description: text, isTaken: false }];
  const file = {
    file: text,
    executableLines: [1, 2],
    unreachedLines: [[2, 2] as const],
    branches,
    source: { 1: text, 2: text },
  };
  const coverage = { cases: 100, isComplete: false, files: [file] };
  return createRecord(
    { version: text, findings, coverage, fixed: [note], passing: [note], notRun: [note], notes: [text] },
    text,
  );
}
