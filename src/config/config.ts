/** Defines the type of `quarrel.config.ts`, and finds and loads that file. */
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { Json } from "../core/json.ts";
import type { AnySuite } from "../core/suite.ts";
import { DOCUMENT_FILE, readDocument } from "../files/documents.ts";
import { importUserFile } from "../loader/module.ts";
import type { SubjectSpec, SuiteDefinition } from "../suites/define.ts";
import { validateConfig } from "./validation.ts";

// biome-ignore lint/suspicious/noExplicitAny: each suite has its own types, checked by defineSuite
export type AnyDefinition = AnySuite | SuiteDefinition<any, any, any>;

export interface Config {
  readonly suites?: readonly AnyDefinition[];
  /**
   * Subjects for built-in suites, keyed by suite name and then subject name. They replace the suite's default subjects.
   */
  readonly subjects?: Readonly<Record<string, Readonly<Record<string, SubjectSpec | object>>>>;
  /** Formats by name, for every schema: a regular expression, or a JSON Schema. */
  readonly formats?: SuiteDefinition["formats"];
  readonly fixtures?: string;
  readonly out?: string;
  readonly corpus?: string;
  readonly timeoutMs?: number;
  readonly memoryMb?: number;
  /** Settings of built-in suites and subjects, keyed by topic. */
  readonly settings?: Readonly<Record<string, Json>>;
}

export interface LoadedConfig extends Config {
  readonly file?: string;
  /** The base directory of relative paths in the config. */
  readonly directory: string;
}

const FILE_NAMES = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"].map((extension) => `quarrel.config.${extension}`);

export function defineConfig(config: Config): Config {
  return config;
}

export function findConfig(): string | undefined {
  return FILE_NAMES.map((name) => resolve(name)).find((file) => existsSync(file));
}

export function resolveFixturesDirectory(
  providedPath: string | undefined,
  { directory, fixtures = "test/regressions" }: LoadedConfig,
): string {
  return providedPath === undefined ? resolve(directory, fixtures) : resolve(providedPath);
}

export async function loadConfig(file: string | undefined): Promise<LoadedConfig> {
  if (file === undefined) return { directory: process.cwd() };
  const config = DOCUMENT_FILE.test(file) ? readDocument(file).value : (await importUserFile(file)).default;
  const errorMessage = validateConfig(config);
  if (errorMessage) throw new UsageError(`${file}: ${errorMessage}`);
  return { ...(config as Config), file, directory: dirname(file) };
}
