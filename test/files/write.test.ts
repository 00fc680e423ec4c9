import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { writeFileAtomically } from "../../src/files/write.ts";
import { createProject, ROOT } from "../support/cli.ts";

const getSourceUrlLiteral = (path) => JSON.stringify(pathToFileURL(join(ROOT, "src", path)));

test("a write that exceeds the file size limit preserves the old file and leaves no temporary file", async () => {
  const cwd = createProject({ "a.json": "old" });
  const script = `import(${getSourceUrlLiteral("files/write.ts")}).then((module) => module.writeFileAtomically("a.json", "x".repeat(1e5)))`;

  const args = ["-c", 'ulimit -f 8; exec "$0" -e "$1"', process.execPath, script];
  const { stderr } = await execa("sh", args, { cwd, reject: false });

  expect(stderr).toContain("a.json: cannot write it: file too large");
  expect([readdirSync(cwd), readFileSync(join(cwd, "a.json"), "utf8")]).toEqual([["a.json"], "old"]);
});

test("writes through a symbolic link without replacing it", () => {
  const directory = createProject({ "real.json": "old" });
  symlinkSync("real.json", join(directory, "link.json"));
  writeFileAtomically(join(directory, "link.json"), "new");
  expect(readFileSync(join(directory, "real.json"), "utf8")).toBe("new");
});

test("importing the package installs no signal handlers", async () => {
  const script = `import(${getSourceUrlLiteral("index.ts")}).then(() => console.log(process.eventNames().join()))`;
  const { stdout } = await execa(process.execPath, ["-e", script]);
  expect(stdout).toContain("warning");
  expect(stdout).not.toContain("SIG");
});
