/** Subjects in other processes and on servers. A transport module is imported only when its subject is loaded. */
import { join, split } from "shlex";
import { validateCredentials } from "../core/credentials.ts";
import { getErrorMessage, UsageError } from "../core/errors.ts";
import {
  createAlternation,
  findArgumentSecrets,
  findSecrets,
  redactSecrets,
  registerSecrets,
  SECRET_MASK,
} from "../core/secrets.ts";
import type { SubjectEntry } from "../core/subject.ts";
import type { Command } from "../process/managed-process.ts";
import type { HostLimitsMode } from "./exec.ts";

/**
 * The minimum length of a secret in a spec. A shorter value of an option such as `--key` is a setting, and stays in the
 * name.
 */
const SPEC_SECRET_LENGTH_MIN = 4;

export interface ExternalOptions {
  /** The working directory of programs, and so the base of relative paths in a spec. */
  readonly cwd: string;
  /** The headers of each HTTP request. Their values are redacted from every message. */
  readonly headers?: Record<string, string>;
  /** Whether the resource limits of the numerics contract's host are enforced on an `exec:` program, or only probed. */
  readonly hostLimits?: HostLimitsMode;
}

/** Returns the entry for an `exec:`, `lines:` or `http(s)://` spec, or undefined for any other spec. */
export function createExternalEntry(spec: string, options: ExternalOptions): SubjectEntry<unknown> | undefined {
  if (spec.startsWith("exec:")) {
    const command = parseCommand(spec, options.cwd);
    const hasPlaceholder = (name: string): boolean => command.args.some((argument) => argument.includes(name));
    if (hasPlaceholder("{input}") !== hasPlaceholder("{output}"))
      throw new UsageError(`${command.name}: specify both {input} and {output}, or neither.`);
    const loadSubject = async () => new (await import("./exec.ts")).ExecSubject(command, options.hostLimits);
    return { name: command.name, summary: "a program, started once for each case", isDefault: true, load: loadSubject };
  }
  if (spec.startsWith("lines:")) {
    const command = parseCommand(spec, options.cwd);
    const loadSubject = async () => (await import("./lines.ts")).createLinesSubject(command);
    return {
      name: command.name,
      summary: "a long-lived program that responds line by line",
      isDefault: true,
      load: loadSubject,
    };
  }
  if (/^https?:\/\//i.test(spec)) {
    // The error omits `spec`, because it may contain a password.
    if (!URL.canParse(spec)) throw new UsageError("A subject starts with http:// or https:// but is not a valid URL.");
    const url = new URL(spec);
    registerSecrets(url.pathname.split("/").flatMap((segment) => findSecrets("", segment)));
    const name = url.origin + redactSecrets(url.pathname) + url.hash;
    validateCredentials(url, name);
    const loadSubject = async () => (await import("./http.ts")).createHttpSubject(name, url, options.headers ?? {});
    const service = { name, url, headers: options.headers ?? {} };
    return {
      name,
      summary: "a service that responds to a POST of each case",
      isDefault: true,
      service,
      load: loadSubject,
    };
  }
  return undefined;
}

/** Registers the secrets in `argv`, the parsed arguments of `spec`, and returns `spec` with them redacted. */
function redactSpec(spec: string, argv: readonly string[]): string {
  const secrets = findArgumentSecrets(argv).filter((secret) => secret.length >= SPEC_SECRET_LENGTH_MIN);
  registerSecrets(secrets);
  const redactArguments = (text: string): string => text.replace(createAlternation(secrets), SECRET_MASK);
  // If a secret contains shell quotes or escapes, it occurs verbatim only in `argv`, so `spec` cannot be redacted
  // directly.
  if (secrets.every((secret) => spec.includes(secret))) return redactSecrets(redactArguments(spec));
  return redactSecrets(spec.slice(0, spec.indexOf(":") + 1) + join(argv.map(redactArguments)));
}

function parseCommand(spec: string, cwd: string): Command {
  const commandLine = spec.slice(spec.indexOf(":") + 1);
  let argv: string[];
  try {
    argv = split(commandLine);
  } catch (error) {
    const name = redactSpec(spec, commandLine.split(/\s+/));
    throw new UsageError(`${name}: cannot split it into a program and its arguments: ${getErrorMessage(error)}`);
  }
  const name = redactSpec(spec, argv);
  const [file, ...args] = argv;
  if (!file) throw new UsageError(`${name}: specify a program after the colon.`);
  if (argv.some((argument) => argument.includes("\0")))
    throw new UsageError(`${name}: a command cannot contain a NUL character.`);
  return { name, file, args, cwd };
}
