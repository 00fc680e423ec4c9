/** Defines all commands and options. Command modules are loaded lazily to keep `--help` fast. */
import { createRequire } from "node:module";
import { Command, Option } from "commander";
import { MODES } from "../core/generator.ts";
import { toSingleLine } from "../report/text.ts";
import {
  collectValues,
  createIntegerParser,
  parseDirectory,
  parseDurationOption,
  parsePercentage,
  parsePositiveNumber,
  parseShard,
} from "./arguments.ts";

type CommandModule = { readonly default: (...args: never[]) => Promise<number> };

const MAX_WORKERS = 512;
const parseSeed = createIntegerParser(Number.MIN_SAFE_INTEGER);

const OPTION_FACTORIES = {
  config: () => new Option("--config <file>", "the config (default: quarrel.config.ts, if there is one)"),
  schema: () => new Option("--schema <file[#pointer]>", "create a suite from this schema, or pass it to `validators`"),
  openapi: () =>
    new Option("--openapi <file>", "create a suite from this API document; subjects are base URLs").conflicts("schema"),
  operation: () =>
    new Option("--operation <pattern...>", 'the operations to send: an id, a tag or "GET /items/*"; ! excludes'),
  rateLimit: () =>
    new Option("--rate-limit <n>", "requests per second to each service of an API").argParser(parsePositiveNumber),
  assertFormats: () => new Option("--assert-formats", "require the subjects of `validators` to assert formats"),
  profile: () =>
    new Option("--profile <dir>", "an Estamora profile bundle for `vectors` (default: SEP-41)").argParser(
      parseDirectory,
    ),
  subject: () =>
    new Option("--subject <spec>", "a name, ./module.js#export, exec:CMD, lines:CMD or a URL; repeatable").argParser(
      collectValues,
    ),
  oracle: () => new Option("--oracle <spec>", "the reference implementation for --schema or --openapi"),
  header: () =>
    new Option("--header <name: value>", "sent to HTTP subjects, and never recorded; repeatable").argParser(
      collectValues,
    ),
  timeout: () =>
    new Option("--timeout <time>", "time limit per case, after which it is a hang (default: 5s)").argParser(
      parseDurationOption,
    ),
  workers: () =>
    new Option("--workers <n>", "worker processes (default: one per core)").argParser(
      createIntegerParser(1, MAX_WORKERS),
    ),
  seed: () => new Option("--seed <n>", "reproduce an earlier run (default: random)").argParser(parseSeed),
  fixtures: () =>
    new Option("--fixtures <dir>", "fixture directory (default: test/regressions)").argParser(parseDirectory),
  out: () => new Option("--out <dir>", "report output directory (default: reports)").argParser(parseDirectory),
  runs: () =>
    new Option("--runs <n>", "cases per suite; with a seed, the run is deterministic").argParser(
      createIntegerParser(0),
    ),
  time: () =>
    new Option("--time <time>", "search duration (default: 20s)").argParser(parseDurationOption).conflicts("runs"),
  corpus: () =>
    new Option("--corpus <dir>", "corpus directory: seeds the search and stores cases with new coverage").argParser(
      parseDirectory,
    ),
  observations: () =>
    new Option("--observations <dir>", "write each suite's cases there, in the OpenPBTStats format of Tyche").argParser(
      parseDirectory,
    ),
  resume: () => new Option("--resume", "resume the last interrupted run"),
  shard: () => new Option("--shard <i/n>", "run shard i of n; combine the results with `merge`").argParser(parseShard),
  allowSideEffects: () =>
    new Option("--allow-side-effects", "let a FILE#export write files, start processes and use the network"),
  json: () => new Option("--json", "print one JSON document"),
};
type OptionName = keyof typeof OPTION_FACTORIES;

const SUITE_OPTIONS: readonly OptionName[] = [
  "config",
  "schema",
  "openapi",
  "operation",
  "rateLimit",
  "assertFormats",
  "profile",
];
const SUBJECT_OPTIONS: readonly OptionName[] = ["subject", "oracle", ...SUITE_OPTIONS, "header", "timeout", "workers"];
const SEARCH_OPTIONS: readonly OptionName[] = [
  "seed",
  "fixtures",
  "out",
  "json",
  "runs",
  "time",
  "corpus",
  "observations",
  "resume",
  "shard",
  "allowSideEffects",
];

export function createProgram(): Command {
  const root = new Command("quarrel")
    .description("Finds the inputs on which an implementation of a JSON contract is wrong.")
    .version(createRequire(import.meta.url)("#package").version)
    .addHelpText("after", "\nExit status: 0 no new findings, 1 findings, 2 invalid usage or input, 3 internal error.")
    .configureOutput({
      outputError: (text, write) => write(`${toSingleLine(text.trim().replace(/^error/, "quarrel"))}\n`),
    })
    // Without positional options, `--reason "-Very slow"` is parsed as -V, which prints the version and exits with 0.
    .enablePositionalOptions()
    .exitOverride();

  function addCommand(
    usage: string,
    summary: string,
    options: readonly OptionName[],
    loadModule: () => Promise<CommandModule>,
  ): Command {
    const subcommand = root.command(usage).description(summary);
    for (const name of options) subcommand.addOption(OPTION_FACTORIES[name]());
    return subcommand.action(async (...args) => {
      process.exitCode = await (await loadModule()).default(...(args as never[]));
    });
  }

  addCommand(
    "fuzz [suite...]",
    "search, shrink, save fixtures and report; FILE#export searches a function for crashes",
    [...SUBJECT_OPTIONS, ...SEARCH_OPTIONS],
    () => import("./commands/fuzz.ts"),
  ).option("--redis <url>", "distribute batches to `quarrel worker`s through Redis");
  addCommand(
    "diff [file[#export]...]",
    "compare functions and classes with a git revision (default: those that the changes affect)",
    ["config", "timeout", "workers", ...SEARCH_OPTIONS],
    () => import("./commands/diff.ts"),
  )
    .option("--base <revision>", "the revision to compare with (default: HEAD)")
    .addOption(new Option("--against <spec>", "compare with this module or package instead").conflicts("base"))
    .option("--save", "save each finding as a fixture");
  addCommand(
    "check <suite> <file...>",
    "evaluate cases from JSON, JSON Lines, YAML, a directory, or -",
    [...SUBJECT_OPTIONS, "json"],
    () => import("./commands/check.ts"),
  );
  addCommand(
    "shrink <suite> <file>",
    "shrink a failing case into a fixture",
    [...SUBJECT_OPTIONS, "fixtures", "json"],
    () => import("./commands/shrink.ts"),
  );
  addCommand(
    "replay [path...]",
    "rerun fixtures",
    [...SUBJECT_OPTIONS, "fixtures", "json"],
    () => import("./commands/replay.ts"),
  ).option("--update", "record the baseline, and any missing condition, of each fixture that fails as it did");
  addCommand(
    "accept <id...>",
    "mark findings as known",
    ["config", "fixtures"],
    () => import("./commands/accept.ts"),
  ).requiredOption("--reason <text>", "why the finding is accepted");
  addCommand(
    "generate <source>",
    "print cases of a suite or a schema file as JSON Lines",
    [...SUITE_OPTIONS, "seed"],
    () => import("./commands/generate.ts"),
  )
    .addOption(new Option("--mode <mode>", "valid, on a limit, or one step past it").choices(MODES).default("valid"))
    .option("--count <n>", "number of cases", createIntegerParser(0), 100)
    .option("--labels", "wrap each case as { case, valid, rule }");
  addCommand(
    "oracle <suite> [file]",
    "print the expected output for each case of a JSON Lines input",
    SUITE_OPTIONS,
    () => import("./commands/oracle.ts"),
  );
  addCommand(
    "merge <path...>",
    "merge the records, fixtures and corpora of a run's shards, from their --out directories",
    ["config", "fixtures", "out", "json"],
    () => import("./commands/merge.ts"),
  ).option("--corpus <dir>", "output directory for the merged corpus", parseDirectory);
  addCommand(
    "report [record]",
    "regenerate the reports from a report.json",
    ["config", "json"],
    () => import("./commands/report.ts"),
  ).option("--out <dir>", "report output directory (default: the record's directory)", parseDirectory);
  addCommand(
    "serve <subject>",
    "execute one numerics request on a subject, from a file to a file",
    ["config", "timeout"],
    () => import("./commands/serve.ts"),
  )
    .requiredOption("--json-input <file>", "request file")
    .requiredOption("--json-output <file>", "response file; on error, none is written and the exit code is 1");
  addCommand(
    "worker",
    "process batches for runs started with --redis",
    SUBJECT_OPTIONS,
    () => import("./commands/worker.ts"),
  ).requiredOption("--redis <url>", "such as redis://127.0.0.1:6379");
  addCommand(
    "mutate [file...]",
    "mutation-test a subject (default: the built-in evaluators)",
    [...SUBJECT_OPTIONS, "seed", "fixtures", "out", "json"],
    () => import("./commands/mutate.ts"),
  )
    .option("--suite <suite>", "the suite whose cases and oracle test the mutants")
    .option("--runs <n>", "cases to generate; 0 runs only the fixtures", createIntegerParser(0))
    .addOption(
      new Option("--time <time>", "fuzzing duration (default: until the kill count plateaus)")
        .argParser(parseDurationOption)
        .conflicts("runs"),
    )
    .option("--save", "save a small fixture set that kills the mutants the existing fixtures miss")
    .option("--threshold <percent>", "exit with 1 if the score is lower", parsePercentage);
  addCommand("list", "show the suites and their subjects", ["config", "json"], () => import("./commands/list.ts"));
  addCommand("init", "create a config and a runnable example", [], () => import("./commands/init.ts"));
  return root;
}
