import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "./support/cli.ts";

test("defineSuite infers the types of schemas, parameters and instances", async () => {
  const options = ["--ignoreConfig", "--noEmit", "--strict", "--skipLibCheck", "--allowImportingTsExtensions"];
  const { stdout } = await execa(
    join(ROOT, "node_modules/.bin/tsc"),
    [
      ...options,
      "--module",
      "nodenext",
      "--target",
      "esnext",
      "--lib",
      "esnext",
      "--types",
      "node",
      "test/support/inferred-types.ts",
    ],
    { cwd: ROOT, reject: false },
  );
  expect(stdout).toBe("");
});
