import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { fuzz } from "../../../src/fuzz.ts";
import createVectorsSuite from "../../../src/suites/vectors/suite.ts";
import { createProject } from "../../support/cli.ts";
import { createVector } from "../../support/estamora.ts";
import { findBugs, memoizeSuite } from "../../support/planted-bugs.ts";
import { SINGLE_CALL_BUGS, writeToken } from "../../support/soroban/compile.ts";
import { evaluateSubject, generateCases } from "../../support/suites.ts";

const suite = memoizeSuite(createVectorsSuite({}));
const cases = [...generateCases(suite, 200)].map((generated) => generated.case);
const TRANSFER = createVector("transfer", ["ann", "ben", "40"], { expectedBalances: { ann: "60", ben: "45" } });

async function loadToken(variant, { settings = {}, ...options } = {}) {
  const file = writeToken(createProject(), variant, options);
  return (
    await createVectorsSuite({ settings: { vectors: settings } })
      .resolveSpec(`wasm:${file}`, ".")
      .load()
  ).run;
}

const listVerdictKinds = (run, inputs = cases) =>
  new Set(inputs.map((input) => evaluateSubject(suite, run, input).kind));

describe("a correct token has no finding", () => {
  test.each([
    ["seeded by mint", "Correct", {}],
    ["seeded through its balance and supply entries", "Correct", { mint: undefined }],
    ["with the plain address of SEP-41 0.3", "Correct", { transfer: "from:address to:address amount:i128" }],
    ["that grows its memory in every invocation", "GrowsMemory", {}],
  ])("%s", async (_, variant, signatures) => {
    expect(listVerdictKinds(await loadToken(variant, { signatures }))).toEqual(new Set(["pass", "excused"]));
  });

  test("under a small maximum TTL", async () => {
    const settings = { maxEntryTtl: 40 };
    const inputs = [...generateCases(createVectorsSuite({ settings: { vectors: settings } }), 200)];

    expect(
      listVerdictKinds(
        await loadToken("Correct", { settings }),
        inputs.map((generated) => generated.case),
      ),
    ).toEqual(new Set(["pass", "excused"]));
  });
});

test.each(Object.entries(SINGLE_CALL_BUGS))("%s is found and shrinks to %s", async (bug, vectorId) => {
  const findings = await findBugs(suite, await loadToken(bug), [100, 400], { rareAfter: 0 });

  expect(findings.map((finding) => finding.case.id)).toContain(vectorId);
  // Accepting a negative amount in `approve` is a separate finding, because that case cannot shrink to a simpler
  // method.
  expect(findings.filter((finding) => !finding.case.id?.startsWith("approve-of-minus-one"))).toHaveLength(1);
});

test("a failed call leaves no write or event, and has the contract's error code", async () => {
  const run = await loadToken("Correct");
  // The allowance is written before the balance check traps.
  const overdraft = createVector("transfer-from", ["cat", "ann", "ben", "20"], {
    fixtures: { balances: { ann: "1" } },
  });
  const transcript = run(suite.toRequest(overdraft));

  expect(transcript).toMatchObject({ call: { kind: "refused", message: "unreachable" }, asked: ["cat"], events: [] });
  expect(transcript.after).toEqual(transcript.before);
  expect(run(suite.toRequest(createVector("burn", ["ann", "-1"]))).call.error_code).toBe("1");
});

test.each([
  ["UsesRandomness", TRANSFER, "the host function prng_u64_in_inclusive_range is not implemented"],
  ["Correct", createVector("approve", ["ann", "cat", "1", 2 ** 32 - 1]), "the Soroban host does not allow the expiry"],
  [
    "Correct",
    createVector("decimals", [], {
      fixtures: { ledger: { sequence: 2 ** 32 - 1, timestamp: "2030-01-01T00:00:00Z" } },
    }),
    "the Soroban host does not allow the ledger sequence",
  ],
  [
    "Correct",
    createVector("decimals", [], { fixtures: { balances: { ann: "-1" } } }),
    "the token rejected an initial balance",
  ],
])("%s is undecided: %#", async (variant, vector, reason) => {
  expect(evaluateSubject(suite, await loadToken(variant), vector)).toMatchObject({ kind: "undecided", reason });
});

test("an infinite loop can be interrupted, and the token works afterwards", async () => {
  const run = await loadToken("LoopsForever");
  const request = suite.toRequest(createVector("burn", ["ann", "1"]));

  expect(() => runInNewContext("run(request)", { run, request }, { timeout: 100 })).toThrow("timed out");
  expect(listVerdictKinds(run, [TRANSFER])).toEqual(new Set(["pass"]));
});

describe("settings", () => {
  const deployCalls = [{ method: "__constructor", args: { admin: "owner", decimals: 9 } }];
  const seedCalls = [
    { method: "register", args: { account: "$account" } },
    { method: "mint", args: { caller: "owner", to: "$account", amount: "$amount" } },
  ];

  test("configured calls initialize and seed a token on which discovery fails", async () => {
    await expect(loadToken("NeedsConfiguration")).rejects.toThrow(
      /__constructor failed \(contract error 4\)\. Specify .* settings\.vectors\.deployCalls/,
    );
    const run = await loadToken("NeedsConfiguration", { settings: { deployCalls, seedCalls } });

    expect(listVerdictKinds(run)).toEqual(new Set(["pass", "excused"]));
  });

  test.each([
    [{ maxEntryTtl: 0 }, "settings.vectors.maxEntryTtl must be an integer from 16"],
    [{ deployCalls: [{ method: "setup" }] }, "settings.vectors.deployCalls: the contract has no function setup"],
    [{ seedCalls: [{ method: "mint", args: { whom: "x" } }] }, "mint: whom is not one of: caller, to, amount"],
    [
      { deployCalls: [{ method: "__constructor", args: { decimals: -1 } }] },
      "decimals must be a value of type u32, not -1",
    ],
  ])("rejects %j", async (settings, message) => {
    await expect(loadToken("Correct", { settings })).rejects.toThrow(message);
  });
});

test.each([
  [undefined, "token.wasm does not load: no such file"],
  ["(module)", "token.wasm does not load: it is not a WebAssembly module"],
  ["\0asm\x01\0\0\0", "it has no section contractspecv0"],
  ["\0asm\x01\0\0\0\0\x10\x0econtractspecv0x", "its section contractspecv0 is not valid XDR"],
])("rejects the file %j", async (content, message) => {
  const directory = createProject();
  if (content !== undefined) writeFileSync(join(directory, "token.wasm"), content);

  await expect(suite.resolveSpec("wasm:token.wasm", directory).load()).rejects.toThrow(message);
});

test("rejects a build for a preview protocol, and a wasm: subject in another suite", async () => {
  await expect(loadToken("Correct", { preRelease: 57 })).rejects.toThrow("built for a preview of Soroban");
  await expect(fuzz("events", { subjects: ["wasm:token.wasm"] })).rejects.toThrow("only the suite vectors");
});
