/** Engines in other languages, each run through a long-lived adapter process from assets/adapters. */
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import type { NumericsRequest } from "../../../contracts/numerics.ts";
import { UsageError } from "../../../core/errors.ts";
import { isObject } from "../../../core/json.ts";
import type { SubjectEntry } from "../../../core/subject.ts";
import type { SuiteSettings } from "../../../core/suite.ts";
import type { Command } from "../../../process/managed-process.ts";
import type { WireFormat } from "./program-client.ts";

const PROBE_TIMEOUT_MS = 20_000;

export interface ProgramEntry extends SubjectEntry<NumericsRequest> {
  readonly wireFormat: WireFormat;
  getCommand(): Command;
}

interface Interpreter {
  /** Key in `settings.programs`. */
  readonly settingKey: string;
  readonly environmentVariable: string;
  /** Executables to try, in order, when no path is configured. */
  readonly candidates: readonly string[];
  /** Arguments with which the interpreter quickly exits with status 0 if it can run the adapter. */
  readonly probeArgs: readonly string[];
  readonly args: readonly string[];
  readonly adapter: string;
  readonly displayName: string;
  readonly debianPackage: string;
}

const OCTAVE: Interpreter = {
  settingKey: "octave",
  environmentVariable: "QUARREL_OCTAVE",
  candidates: ["octave-cli", "octave"],
  probeArgs: ["--version"],
  args: ["--norc", "--quiet", "--no-history", "--no-line-editing", "--no-window-system"],
  adapter: "octave_engine.m",
  displayName: "GNU Octave",
  debianPackage: "octave",
};

const PYTHON: Interpreter = {
  settingKey: "python",
  environmentVariable: "QUARREL_PYTHON",
  // Version managers often put a Python without NumPy before the system Python on `PATH`.
  candidates: ["python3", "/usr/bin/python3", "python"],
  probeArgs: ["-c", "import importlib.util, sys; sys.exit(importlib.util.find_spec('numpy') is None)"],
  args: [],
  adapter: "numpy_engine.py",
  displayName: "Python with NumPy",
  debianPackage: "python3-numpy",
};

export function createProgramEntries({ settings }: SuiteSettings): ProgramEntry[] {
  const paths = parseProgramPaths(settings?.programs);
  const octave = new InterpreterLocator(OCTAVE, paths[OCTAVE.settingKey]);
  const python = new InterpreterLocator(PYTHON, paths[PYTHON.settingKey]);
  return [
    octave.createEntry("octave", "GNU Octave's \\ and eig, with numbers passed exactly", "exact"),
    octave.createEntry("octave/json", "GNU Octave's \\ and eig, through its jsondecode and jsonencode", "json"),
    python.createEntry("numpy", "NumPy's solve and eigvalsh", "exact"),
  ];
}

function parseProgramPaths(programs: unknown = {}): Readonly<Record<string, string | undefined>> {
  const validKeys = [OCTAVE.settingKey, PYTHON.settingKey];
  if (!isObject(programs)) throw new UsageError(`settings.programs: must be an object with ${validKeys.join(" or ")}.`);
  for (const [key, path] of Object.entries(programs)) {
    const keyPath = `settings.programs.${key}`;
    if (!validKeys.includes(key))
      throw new UsageError(`${keyPath}: no such setting. There are: ${validKeys.join(", ")}.`);
    if (path !== undefined && (typeof path !== "string" || path === "")) {
      throw new UsageError(`${keyPath}: must be the path of a program.`);
    }
  }
  return programs as Record<string, string | undefined>;
}

/** Locates an interpreter lazily and caches the result. */
class InterpreterLocator {
  private readonly explicitPath: string | undefined;
  private cachedLookup: { readonly file: string | undefined } | undefined;
  private readonly interpreter: Interpreter;

  constructor(interpreter: Interpreter, configuredPath: string | undefined) {
    this.interpreter = interpreter;
    this.explicitPath = process.env[interpreter.environmentVariable] || configuredPath;
  }

  createEntry(name: string, summary: string, wireFormat: WireFormat): ProgramEntry {
    const getCommand = (): Command => {
      const file = this.findExecutable();
      if (!file) throw new UsageError(`${name} is not available: ${this.getInstallHint()}`);
      const adapter = createRequire(import.meta.url).resolve(`#assets/adapters/${this.interpreter.adapter}`);
      // Workers already use every core, and a multithreaded BLAS may round nondeterministically.
      const env = { OPENBLAS_NUM_THREADS: "1", ...process.env };
      return { name, file, args: [...this.interpreter.args, adapter], cwd: process.cwd(), env };
    };
    return {
      name,
      summary,
      isDefault: false,
      wireFormat,
      getCommand,
      getUnavailableReason: () => (this.findExecutable() ? undefined : this.getInstallHint()),
      load: async () => (await import("./program-client.ts")).startEngine(getCommand(), wireFormat),
    };
  }

  private findExecutable(): string | undefined {
    const { candidates, probeArgs } = this.interpreter;
    const canRunAdapter = (file: string): boolean =>
      spawnSync(file, probeArgs, { stdio: "ignore", timeout: PROBE_TIMEOUT_MS, killSignal: "SIGKILL" }).status === 0;
    this.cachedLookup ??= { file: (this.explicitPath ? [this.explicitPath] : candidates).find(canRunAdapter) };
    return this.cachedLookup.file;
  }

  private getInstallHint(): string {
    const { displayName, debianPackage, environmentVariable, settingKey } = this.interpreter;
    const settingNames = `${environmentVariable} or settings.programs.${settingKey}`;
    if (this.explicitPath) return `${this.explicitPath} is not ${displayName}; correct ${settingNames}`;
    return `install ${displayName} (on Debian: apt-get install ${debianPackage}), or set its path in ${settingNames}`;
  }
}
