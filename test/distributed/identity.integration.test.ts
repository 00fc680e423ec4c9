import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.ts";
import { loadTarget } from "../../src/config/targets.ts";
import { computeRunIdentity, findIdentityMismatch } from "../../src/distributed/identity.ts";
import { resolveSharedPath } from "../support/shared.ts";

const PROFILE = resolveSharedPath("corpora/estamora/profiles/sep-41/1.0");

async function computeIdentityWithProfile(profile?: string) {
  const [selection, config] = [{ subjects: [], profile }, await loadConfig(undefined)];
  return computeRunIdentity([await loadTarget("vectors", selection, config)], selection, config);
}

test("a worker without the run's profile reports an identity mismatch", async () => {
  const run = await computeIdentityWithProfile(PROFILE);
  expect(findIdentityMismatch(run, await computeIdentityWithProfile())).toContain("--profile differs");
  expect(findIdentityMismatch(run, await computeIdentityWithProfile(PROFILE))).toBeUndefined();
});
