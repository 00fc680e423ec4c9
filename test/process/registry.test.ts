import { execa } from "execa";
import { afterEach, expect, test, vi } from "vitest";
import { createSandbox, createTimeoutPolicy, loadSubject, PROGRAMS_DIRECTORY } from "../support/external-subjects.ts";

const POLL_OPTIONS = { timeout: 30_000 };

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["lines", "forks"],
  ["lines", "daemonizes"],
  ["lines", "leaks-file"],
  ["exec", "forks"],
  ["exec", "daemonizes"],
])("closing a %s: program with behavior %s leaves no orphans", async (transport, behavior) => {
  const { directory, createSpec, listLeakedResources } = createSandbox();
  vi.stubEnv("TMPDIR", directory);
  const subject = await loadSubject(createSpec(transport, behavior));
  await subject.executeBatch([100], createTimeoutPolicy());
  expect(listLeakedResources()).not.toEqual([]);
  await subject[Symbol.asyncDispose]();
  await expect.poll(listLeakedResources, POLL_OPTIONS).toEqual([]);
});

test.each([
  ["lines", "SIGINT"],
  ["lines", "SIGTERM"],
  ["exec", "SIGKILL"],
])("a hung %s: program and its descendants terminate when the parent receives %s", async (transport, signal) => {
  const { directory, createSpec, listProcesses, listLeakedResources } = createSandbox();
  const options = { cwd: PROGRAMS_DIRECTORY, env: { TMPDIR: directory }, reject: false };
  const parent = execa("node", ["parent.mjs", createSpec(transport, "forks-and-hangs")], options);
  await expect.poll(() => listProcesses().filter((line) => line.startsWith("sh")).length, POLL_OPTIONS).toBe(2);
  parent.kill(signal);
  await parent;
  await expect.poll(listLeakedResources, POLL_OPTIONS).toEqual([]);
});
