/** The state that a run saves every few seconds, so that another run can resume it if it is killed. */

import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { annotateBigints, restoreBigints } from "../core/bigints.ts";
import { computeDigest } from "../core/digest.ts";
import { UsageError } from "../core/errors.ts";
import { isObject } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { readDocument } from "../files/documents.ts";
import { writeFileAtomically } from "../files/write.ts";
import type { CampaignProgress } from "./campaign.ts";
import { CHECKPOINT_FORMAT_V1, migrateCheckpoint } from "./migrations.ts";
import type { Shard } from "./shard.ts";
import type { Target } from "./target.ts";
import type { PendingFailure } from "./triage/subject-triage.ts";

const FORMAT = "quarrel.checkpoint/v2";

export interface Checkpoint {
  readonly seed: number;
  readonly runs?: number;
  readonly timeMs?: number;
  readonly searchSeconds: number;
  /** The state of each suite, in the order of the targets. */
  readonly suites: readonly CampaignProgress[];
  /** Failures that were not yet saved as fixtures. */
  readonly pendingFailures: readonly PendingFailure[];
  /** The discovery time in seconds of each new finding, by id. */
  readonly discoverySeconds: Readonly<Record<string, number>>;
}

function isProcessRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * The checkpoint file of one run. Each run in a directory has its own file, which only a run with the same suites,
 * subjects and shard can resume.
 */
export class CheckpointFile {
  private readonly directory: string;
  private readonly prefix: string;
  private readonly shard: Shard | undefined;
  private readonly file: string;
  private readonly supersededFiles: string[] = [];
  private readonly targets: readonly Target[];

  constructor(outputDirectory: string, targets: readonly Target[], shard: Shard | undefined) {
    this.targets = targets;
    const identity = targets.map(({ suite, subjects }) => [suite.name, subjects.map(({ name }) => name)]);
    this.directory = join(outputDirectory, "unfinished");
    this.shard = shard;
    this.prefix = `${computeDigest([identity, shard ?? null], 8)}-`;
    this.file = join(this.directory, `${this.prefix}${Date.now()}-${process.pid}.json`);
  }

  /**
   * Returns the newest checkpoint whose process has exited. Its file is removed once this run has saved a checkpoint.
   */
  claimLatestCheckpoint(): Checkpoint | undefined {
    const names = existsSync(this.directory) ? readdirSync(this.directory).sort() : [];
    const name = names.findLast((candidate) => {
      const pid = /-(\d+)\.json$/.exec(candidate)?.[1];
      return candidate.startsWith(this.prefix) && pid !== undefined && !isProcessRunning(Number(pid));
    });
    if (name === undefined) return undefined;
    const file = join(this.directory, name);
    const value = restoreBigints(readDocument(file).value);
    // Only Quarrel writes these files, so a digest detects all corruption, including an incorrect count.
    if (
      !isObject(value) ||
      (value.format !== FORMAT && value.format !== CHECKPOINT_FORMAT_V1) ||
      value.digest !== computeDigest(value.checkpoint ?? null)
    ) {
      throw new UsageError(
        `${file}: damaged, or not a checkpoint in the format ${FORMAT}. Remove it to start a new run.`,
      );
    }
    this.supersededFiles.push(file);
    const checkpoint =
      value.format === FORMAT
        ? (value.checkpoint as unknown as Checkpoint)
        : migrateCheckpoint(value.checkpoint, this.shard);
    // The schema may have changed, and a subject need not handle an input that is no longer a valid case.
    const isValidCase = ({ suite, counterexample }: PendingFailure): boolean =>
      !this.targets.find((target) => target.suite.name === suite)?.suite.validateCase?.(counterexample.input);
    // The subject may have changed too: a failure that no longer reproduces has probably been fixed, and is not flaky.
    const markFailureUnconfirmed = (pendingFailure: PendingFailure): PendingFailure => ({
      ...pendingFailure,
      counterexample: { ...pendingFailure.counterexample, needsReproduction: true },
    });
    return {
      ...checkpoint,
      pendingFailures: checkpoint.pendingFailures.filter(isValidCase).map(markFailureUnconfirmed),
    };
  }

  saveCheckpoint(checkpoint: Checkpoint): void {
    writeFileAtomically(
      this.file,
      stringifyJson(annotateBigints({ format: FORMAT, digest: computeDigest(checkpoint), checkpoint })),
    );
    for (const file of this.supersededFiles.splice(0)) rmSync(file, { force: true });
  }

  removeFiles(): void {
    for (const file of [this.file, ...this.supersededFiles]) rmSync(file, { force: true });
  }
}
