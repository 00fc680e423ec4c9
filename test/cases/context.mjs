/** The helpers that a case's check.mjs receives. They use only Quarrel's public interface. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { constants } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { inspect, isDeepStrictEqual } from "node:util";

const MAX_ACCEPT_ROUNDS = 4;

const readJson = (path) => JSON.parse(fs.readFileSync(path, "utf8"));
const formatValue = (value) => inspect(value, { depth: 6, breakLength: Infinity, compact: true });

function parseJsonOutput(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function getBinPath(packageRoot, name) {
  const { bin } = readJson(join(packageRoot, "package.json"));
  return join(packageRoot, typeof bin === "string" ? bin : bin[name]);
}

/** Returns the argument of a check. Relative paths start at `directory`, which is also the working directory. */
export function createContext(directory) {
  const readFile = (path) => fs.readFileSync(resolve(directory, path), "utf8");
  const importFile = (path) => import(pathToFileURL(resolve(directory, path)).href);
  const splitArguments = (args) => (typeof args === "string" ? args.split(" ") : args);

  function writeFile(path, content) {
    fs.mkdirSync(dirname(resolve(directory, path)), { recursive: true });
    fs.writeFileSync(resolve(directory, path), content);
  }

  /** Applies `[search, replacement]` pairs to the text of `path`, and writes the result to `outputPath`. */
  function editFile(path, edits, outputPath = path) {
    let text = readFile(path);
    for (const [search, replacement] of edits) {
      assert.equal(text.split(search).length, 2, `invalid check: ${path} must contain "${search}" exactly once`);
      text = text.replace(search, () => replacement);
    }
    writeFile(outputPath, text);
  }

  /** A process that a signal terminates has the status 128 plus the signal number, as in a shell. */
  async function runProgram(program, args, { env, onSpawn } = {}) {
    const child = spawn(program, args, {
      cwd: directory,
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    const [[code, signal]] = await Promise.all([once(child, "close"), onSpawn?.(child)]);
    return { args, status: code ?? 128 + constants.signals[signal], ...output, json: parseJsonOutput(output.stdout) };
  }

  async function runBin(name, args, options) {
    const binPath = getBinPath(join(directory, "node_modules", name), name);
    const result = await runProgram(process.execPath, [binPath, ...splitArguments(args)], options);
    return { ...result, args: [name, ...splitArguments(args)] };
  }

  /** `args` is an array, or a string that is split at spaces. */
  const runQuarrel = (args, options) => runBin("quarrel", args, options);

  /** Runs a search command reproducibly. `findings` holds those that are not accepted, and `cases` their cases. */
  async function runSearch(args, { runs = 1000, seed = 1, ...options } = {}) {
    const searchOptions = `--runs ${runs} --seed ${seed} --workers 1 --json`.split(" ");
    const result = await runQuarrel([...splitArguments(args), ...searchOptions], options);
    const findings = result.json?.findings?.filter(({ accepted }) => !accepted) ?? [];
    return { ...result, findings, cases: findings.map((finding) => finding.case) };
  }

  /** Runs `generate`. `values` holds the parsed lines of its output. */
  async function generateValues(args) {
    const result = await runQuarrel(["generate", ...splitArguments(args), "--count", "100", "--seed", "1"]);
    const values =
      result.status === 0
        ? result.stdout
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        : [];
    return { ...result, values };
  }

  function assertStatus(result, ...expectedStatuses) {
    if (expectedStatuses.includes(result.status)) return;
    const cases = result.json?.findings?.map((finding) => finding.case);
    const detail = cases
      ? `verdicts ${formatValue(result.json.verdicts)}, cases ${formatValue(cases)}`
      : result.stderr.trim() || result.stdout.trim();
    const command = result.args.slice(0, 2).join(" ");
    assert.fail(`"${command}" exited with ${result.status}, expected ${expectedStatuses.join(" or ")}: ${detail}`);
  }

  /** Asserts exit status 0, and that passes are the majority of the verdicts. */
  function assertPassed(result) {
    assertStatus(result, 0);
    const { pass, excused, undecided } = result.json.verdicts;
    assert.ok(pass > excused + undecided, `too few passes: ${formatValue(result.json.verdicts)}`);
  }

  /** Asserts that each predicate of `witnesses`, keyed by the name of its bug, is true for some finding's case. */
  function assertBugsShown(findings, witnesses) {
    const cases = findings.map((finding) => finding.case);
    const missing = Object.keys(witnesses).filter((name) => !cases.some((input) => witnesses[name](input)));
    assert.ok(missing.length === 0, `no finding shows ${missing.join(", ")}; cases: ${formatValue(cases)}`);
  }

  /** Asserts exit status 1, and then the same as `assertBugsShown`. */
  function assertFound(result, witnesses) {
    assertStatus(result, 1);
    assertBugsShown(result.findings, witnesses);
  }

  /** Asserts that `predicate` is true for each of `values`, of which there is at least one. */
  function assertEvery(values, predicate) {
    assert.ok(values.length > 0, "expected at least one value");
    for (const value of values) assert.ok(predicate(value), `unexpected value ${formatValue(value)}`);
  }

  /** Accepts every finding of a `runSearch` result. */
  async function acceptAll({ findings }) {
    assertStatus(await runQuarrel(["accept", ...findings.map(({ id }) => id), "--reason", "known"]), 0);
  }

  /**
   * Alternates `runSearch` with a new seed and `acceptAll` until a search exits with 0, for at most MAX_ACCEPT_ROUNDS
   * searches. The first search must exit with 1. Returns the last result, with the findings of all searches.
   */
  async function searchAndAccept(args, options) {
    const findings = [];
    for (let seed = 1; ; seed++) {
      const result = await runSearch(args, { ...options, seed });
      assertStatus(result, ...(seed === 1 ? [1] : [0, 1]));
      findings.push(...result.findings);
      if (result.status === 1) await acceptAll(result);
      if (result.status === 0 || seed === MAX_ACCEPT_ROUNDS) return { ...result, findings };
    }
  }

  /**
   * Writes subject.mjs, which is reference.mjs with every `[search, replacement]` of `bugs` applied. Returns a
   * predicate for each bug that is true for the inputs on which that bug alone changes the output.
   */
  async function injectBugs(bugs) {
    editFile("reference.mjs", Object.values(bugs), "subject.mjs");
    const { default: reference } = await importFile("reference.mjs");
    const witnesses = {};
    for (const [name, edit] of Object.entries(bugs)) {
      editFile("reference.mjs", [edit], `only-${name}.mjs`);
      const { default: variant } = await importFile(`only-${name}.mjs`);
      witnesses[name] = (input) =>
        !isDeepStrictEqual(variant(structuredClone(input)), reference(structuredClone(input)));
    }
    return witnesses;
  }

  /** Commits every file, in a repository that the first call creates. */
  async function commitAll() {
    writeFile(".gitignore", "node_modules\n");
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
    for (const args of [["init"], ["add", "--all"], [...identity, "commit", "--message", "Revision"]]) {
      assertStatus(await runProgram("git", args), 0);
    }
  }

  /** Serves `listener` on a loopback port until the check ends. `requests` logs `{ method, url, status }`. */
  async function startServer(listener) {
    const requests = [];
    const server = createServer(async (request, response) => {
      const entry = { method: request.method, url: request.url };
      requests.push(entry);
      response.on("finish", () => {
        entry.status = response.statusCode;
      });
      try {
        await listener(request, response);
      } catch {
        if (!response.headersSent) response.writeHead(500, { "content-type": "application/json" });
        response.end('{"error":"internal error"}');
      }
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return { url: `http://127.0.0.1:${server.address().port}`, requests };
  }

  return {
    directory,
    readFile,
    writeFile,
    editFile,
    importFile,
    injectBugs,
    commitAll,
    startServer,
    runQuarrel,
    runSearch,
    generateValues,
    runVitest: (...filters) => runBin("vitest", ["run", "--maxWorkers", "1", "--reporter", "verbose", ...filters]),
    acceptAll,
    searchAndAccept,
    assertStatus,
    assertPassed,
    assertFound,
    assertBugsShown,
    assertEvery,
  };
}
