/**
 * `stat` helpers for paths and descriptors that may be pipes. They pass `bigint: true`, because after a non-bigint
 * `stat` of a pipe Node's module loader stops following symbolic links and cannot resolve packages linked by pnpm or a
 * workspace.
 */
import { type BigIntStats, existsSync, fstatSync, statSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

export function getFileStats(path: string): BigIntStats | undefined {
  return existsSync(path) ? statSync(path, { bigint: true }) : undefined;
}

export function isStdoutFile(): boolean {
  return isMainThread && fstatSync(process.stdout.fd, { bigint: true }).isFile();
}
