/** Runs every command in the documentation, page by page, and checks every relative link. */
import { once } from "node:events";
import { existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CLI, ROOT } from "./support/cli.ts";
import { createDocsProject } from "./support/docs-project.ts";
import { startRedis } from "./support/redis.ts";

const PAGES = ["README.md", ...globSync("docs/**/*.md", { cwd: ROOT }).sort()];
const EXAMPLE_API_SERVER = join(ROOT, "examples/openapi-service/server.mjs");
const readPage = (page: string) => readFileSync(join(ROOT, page), "utf8");
const extractCodeBlocks = (page: string, language: string) =>
  [...readPage(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)\n\`\`\``, "gms"))].map(([, block]) => block);

const STEP_PATTERN = new RegExp(
  [
    /^```sh\n(?<script>.*?)\n```(?:\n\n```text\nNEW .*?^(?<caseLine> {2}case [^\n]*))?/,
    /^```diff\n--- (?<file>\S+)\n-(?<before>[^\n]*)\n\+(?<after>[^\n]*)/,
    /(?<=^|`)(?<script>npx quarrel [^`\n]*)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gms",
);

/** Matches the commands that are not run: `.ci/run` installs the dependencies, and a Stryker run takes minutes. */
const SKIPPED_COMMAND = /^(?:npm|apt-get) install |npm run mutate:stryker/;
/** Matches a command with a placeholder such as FILE. Such a command only documents syntax. */
const SYNTAX_COMMAND = /^npx quarrel [^#]* [A-Z]{2,}\b/;

/** Returns the page's commands, file edits and printed cases, in order. */
function extractSteps(page: string) {
  return [...readPage(page).matchAll(STEP_PATTERN)].flatMap(({ groups: { script = "", caseLine, ...edit } }) => [
    ...script
      .split("\n")
      .filter((command) => command && !SKIPPED_COMMAND.test(command) && !SYNTAX_COMMAND.test(command))
      .map((command) => ({ command })),
    ...(caseLine ? [{ caseLine }] : []),
    ...(edit.file ? [{ edit }] : []),
  ]);
}

function getRunCount(command: string) {
  if (command.includes("--shard")) return 1000;
  if (command.includes("exits with")) return /--runs (\d+)/.exec(command)?.[1] ?? 300;
  // An `exec:` subject starts a process for each case.
  return command.includes("exec:") ? 2 : 20;
}

/** Returns `command` with a fixed seed, one worker and a small run count. */
function reduceCommandBudget(command: string) {
  const baseCommand = command.replace(/\s+# .*/, "").replaceAll("npx quarrel", `node ${CLI}`);
  if (!/^npx quarrel (?:fuzz|diff|mutate)/.test(command)) return baseCommand;
  // Mutating all built-in evaluators takes half a minute.
  if (baseCommand.endsWith(" mutate")) return `${baseCommand} --suite requests --runs 0 --workers 1`;
  const seedOption = baseCommand.includes("--seed") ? "" : " --seed 1";
  return `${baseCommand.replace(/ --(?:time|runs) \S+/, "")} --runs ${getRunCount(command)} --workers 1${seedOption}`;
}

function getExpectedStatuses(command: string) {
  const documentedStatus = /exits with (\d)/.exec(command)?.[1];
  if (documentedStatus) return [Number(documentedStatus)];
  return command.startsWith("npx quarrel") ? [0, 1] : [0];
}

test.for(PAGES.filter((page) => extractSteps(page).length > 0))(
  "the commands in %s succeed",
  { timeout: 300_000 },
  async (page) => {
    let cwd = createDocsProject();
    let backgroundServiceUrl: string | undefined;
    let lastStdout = "";
    const redis = readPage(page).includes("--redis redis:") ? await startRedis() : undefined;
    onTestFinished(() => redis?.killServer());
    const startBackgroundCommand = (line: string) => {
      const child = execa("bash", ["-c", `exec ${line}`], { cwd, env: { PORT: "0" }, reject: false });
      onTestFinished(() => void child.kill());
      return { stdout: child.stdout };
    };
    const startService = async (line: string) => String(await once(startBackgroundCommand(line).stdout, "data")).trim();
    async function runCommand(command: string) {
      let line = reduceCommandBudget(command).replace(/redis:\/\/\S+/, redis?.url ?? "");
      // A documented URL is never requested. It is replaced by the URL of the page's service or of a new example API
      // server.
      for (const url of command.match(/https?:\/\/[^\s"']+/g) ?? [])
        line = line.replace(url, backgroundServiceUrl ?? (await startService(`node ${EXAMPLE_API_SERVER}`)));
      if (line.startsWith("cd ")) cwd = join(cwd, line.slice("cd ".length));
      else if (command.startsWith("npx quarrel worker")) startBackgroundCommand(`${line} --workers 1`);
      else if (line.endsWith(" &")) backgroundServiceUrl = await startService(line.slice(0, -" &".length));
      else {
        const { exitCode, stdout, stderr } = await execa("bash", ["-o", "pipefail", "-c", line], {
          cwd,
          reject: false,
        });
        expect(getExpectedStatuses(command), `${command}\n${stdout}\n${stderr}`).toContain(exitCode);
        lastStdout = stdout;
      }
    }
    for (const { command, caseLine, edit } of extractSteps(page)) {
      if (command) await runCommand(command);
      else if (caseLine) expect(lastStdout).toContain(caseLine);
      else {
        const source = readFileSync(join(cwd, edit.file), "utf8");
        expect(source).toContain(edit.before);
        writeFileSync(join(cwd, edit.file), source.replace(edit.before, edit.after));
      }
    }
  },
);

test("the config in the guide to comparing libraries finds a difference", async () => {
  const cwd = createDocsProject();
  writeFileSync(join(cwd, "quarrel.config.ts"), extractCodeBlocks("docs/guides/compare-libraries.md", "ts")[0]);
  const args = ["fuzz", "--runs", "500", "--seed", "1", "--workers", "1", "--json"];
  const { stdout } = await execa("node", [CLI, ...args], { cwd, reject: false });
  expect(JSON.parse(stdout).findings).toContainEqual(expect.objectContaining({ case: "?a" }));
});

test("the documented config and library example run unmodified", async () => {
  const cwd = createDocsProject();
  writeFileSync(join(cwd, "quarrel.config.ts"), extractCodeBlocks("docs/config.md", "ts")[0]);
  writeFileSync(join(cwd, "program.js"), extractCodeBlocks("docs/library.md", "js")[0]);
  expect((await execa("node", [CLI, "fuzz", "--runs", "1000"], { cwd })).stdout).toContain("1,000 cases");
  expect((await execa("node", ["program.js"], { cwd })).exitCode).toBe(0);
});

test.for([
  ["docs/inputs.md", 0],
  ["docs/stateful.md", 1],
])("the config in %s has the documented result", async ([page, expectedStatus]) => {
  const cwd = createDocsProject();
  writeFileSync(join(cwd, "quarrel.config.ts"), extractCodeBlocks(page, "ts")[0]);
  const args = ["fuzz", "--runs", "200", "--seed", "1", "--workers", "1", "--json"];
  const { exitCode, stdout } = await execa("node", [CLI, ...args], { cwd, reject: false });
  expect(exitCode).toBe(expectedStatus);
  const printedCases = JSON.parse(stdout).findings.map(({ text }) => text.case);
  expect(printedCases).toEqual(expect.arrayContaining(extractCodeBlocks(page, "text")));
});

test.for(PAGES)("the links in %s resolve", (page) => {
  const prose = readPage(page).replace(/^```.*?^```|`[^`\n]*`/gms, "");
  const brokenLinks = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const toHeadingSlug = (heading: string) =>
      heading
        .toLowerCase()
        .replace(/^#+ |[^\w -]/g, "")
        .replaceAll(" ", "-");
    return (
      anchor !== undefined &&
      !readPage(target)
        .match(/^#+ .*/gm)
        ?.map(toHeadingSlug)
        .includes(anchor)
    );
  });
  expect(brokenLinks.map(([link]) => link)).toEqual([]);
});
