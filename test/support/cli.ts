import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa, type Options } from "execa";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** The CLI's entry point: the source file in unit tests, and the built file in integration tests. */
export const CLI = join(ROOT, process.env.QUARREL_CLI ?? "src/cli/main.ts");

/** Creates a temporary directory that contains `files`, and removes it when the test finishes. */
export function createProject(files: Record<string, string | Uint8Array> = {}) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "quarrel-test-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

/** Runs the CLI. If `args` is a string, it is split at spaces. */
export function runQuarrel(cwd: string, args: string | string[], options: Pick<Options, "input" | "env"> = {}) {
  const argv = typeof args === "string" ? args.split(" ") : args;
  return execa(process.execPath, [CLI, ...argv], { cwd, reject: false, ...options });
}

export async function runQuarrelJson(cwd: string, args: string | string[]) {
  const { stdout, stderr, exitCode } = await runQuarrel(cwd, [
    ...(typeof args === "string" ? args.split(" ") : args),
    "--json",
  ]);
  if (!stdout) throw new Error(`Exit status ${exitCode}: ${stderr}`);
  return { exitCode, ...JSON.parse(stdout) };
}

/** Resolves when `stream` has emitted `text`. */
export function waitForOutput(stream: NodeJS.ReadableStream, text: string) {
  let output = "";
  return new Promise<void>((resolve, reject) => {
    stream.on("data", (chunk) => {
      output += chunk;
      if (output.includes(text)) resolve();
    });
    stream.on("end", () => reject(new Error(`The stream ended without "${text}":\n${output}`)));
  });
}
