import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { createProject, runQuarrelJson } from "../../support/cli.ts";
import { findBugs, memoizeSuite, triageCase } from "../../support/planted-bugs.ts";
import { resolveSharedPath } from "../../support/shared.ts";
import { SEQUENCE_BUGS, writeToken } from "../../support/soroban/compile.ts";

const suite = memoizeSuite(createVectorsSuite({}));

test.each(Object.entries(SEQUENCE_BUGS))("%s is found and shrinks to %i calls", async (bug, callCount) => {
  const { run } = await suite.resolveSpec(`wasm:${writeToken(createProject(), bug)}`, ".").load();
  const findings = await findBugs(suite, run, [500, 3000], { rareAfter: 0 });

  expect(new Set(findings.map((finding) => finding.case.calls?.length))).toEqual(new Set([callCount]));
  expect(findings.length).toBeLessThanOrEqual(2);
});

test("a rejection that a stale balance causes shrinks to the fewer calls that show the balance", async () => {
  const { run } = await suite.resolveSpec(`wasm:${writeToken(createProject(), "KeepsStaleBalance")}`, ".").load();
  const createCall = (method, args) => ({ method, arguments: [args, { ledger: 1, signers: [args.from] }] });
  const transfer = createCall("transfer", { from: "bob", to: "alice", amount: "1" });
  const refund = createCall("transfer", { from: "alice", to: "bob", amount: "1" });
  const findings = await triageCase(suite, run, {
    constructorArguments: [{ ledger: 1, balances: { bob: "1" }, allowances: [] }],
    calls: [transfer, createCall("burn", { from: "bob", amount: "0" }), refund, transfer],
  });

  expect(new Set(findings.map((finding) => finding.case.calls.length))).toEqual(new Set([3]));
});

test("the command line finds a sequence, replays it, and exports a vector that a correct token passes", async () => {
  const directory = createProject();
  for (const variant of ["Correct", "SpendResetsExpiry"]) writeToken(directory, variant);
  const runCommand = (args, variant) => runQuarrelJson(directory, `${args} --workers 1 --subject wasm:${variant}.wasm`);

  const { exitCode, findings } = await runCommand("fuzz vectors --runs 1000 --seed 1", "SpendResetsExpiry");

  expect([exitCode, findings.length]).toEqual([1, 1]);
  expect((await runCommand("replay", "SpendResetsExpiry")).exitCode).toBe(1);
  expect(readdirSync(join(directory, "test/regressions/vectors/exports"))).toEqual([
    expect.stringMatching(/^allowance-after-expiry-is-zero-.*\.yaml$/),
  ]);
  expect((await runCommand("check vectors test/regressions/vectors/exports", "Correct")).exitCode).toBe(0);
});

test("a correct compiled token passes the published vectors", async () => {
  const directory = createProject();
  const root = resolveSharedPath("corpora/estamora");
  const paths = [`${root}/vectors`, `${root}/profiles/sep-41/1.0/vectors`];
  const subject = `wasm:${writeToken(directory)}`;
  const { results } = await runQuarrelJson(directory, ["check", "vectors", ...paths, "--subject", subject]);

  expect(results.map(({ verdict }) => verdict)).toEqual(Array(14).fill("pass"));
});
