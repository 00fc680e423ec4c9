/** Finds the calls of an export in the project's tests and in the comments of its file. */
import type { Node } from "oxc-parser";
import type { Json } from "../core/json.ts";
import { stringifyJson } from "../core/json-text.ts";
import { readSource } from "../loader/compile.ts";
import { parseSource } from "../loader/oxc.ts";
import { collectConstants } from "./constants.ts";
import { evaluateLiterals } from "./literal-values.ts";
import { getName, parseFile, walkNodes } from "./syntax.ts";

const TEST_FILE_COUNT_MAX = 4;
const CALL_COUNT_MAX = 100;
const CALL_LENGTH_MAX = 200;
/** If the calls have fewer literal arguments than this, the tests probably read their inputs from tables. */
const DIRECT_EXAMPLE_COUNT_MIN = 5;

export interface Examples {
  /** The encoded arguments of each call that has only literal values. Some may violate the parameter types. */
  readonly argumentArrays: readonly Json[];
  /** The literals in the arguments of all calls. */
  readonly strings: readonly string[];
  readonly numbers: readonly number[];
}

/** The calls and the variables of one test file or one comment. */
class CallIndex {
  private readonly program: Node;
  private readonly argumentsByCallee = new Map<string | undefined, (readonly Node[])[]>();
  private readonly initializersByName = new Map<string | undefined, Node[]>();

  constructor(program: Node) {
    this.program = program;
    walkNodes(program, (node) => {
      if (node.type === "VariableDeclarator" && node.init)
        this.initializersByName.getOrInsert(getName(node.id), []).push(node.init);
      if (node.type !== "CallExpression" && node.type !== "NewExpression") return true;
      const name = getName(node.callee.type === "MemberExpression" ? node.callee.property : node.callee);
      this.argumentsByCallee.getOrInsert(name, []).push(node.arguments);
      return true;
    });
  }

  /** Returns the arguments of each call of `name`. */
  listCalls(name: string): readonly (readonly Node[])[] {
    return this.argumentsByCallee.get(name) ?? [];
  }

  /**
   * Returns the encoded arguments of each call of `name`. A variable resolves to its nearest preceding declaration,
   * regardless of scope.
   */
  listArgumentArrays(name: string): Json[] {
    const resolveVariable = (identifier: Node): Node | undefined =>
      this.initializersByName.get(getName(identifier))?.findLast(({ end }) => end <= identifier.start);
    return this.listCalls(name)
      .map((args) => evaluateLiterals(args, resolveVariable))
      .filter((args) => args !== undefined);
  }

  /** Returns the strings of the file, except the titles of its tests. */
  listDataStrings(): string[] {
    const titles = ["describe", "it", "test"].flatMap((callee) => this.listCalls(callee).flat().map(getName));
    return [...collectConstants([this.program]).strings.difference(new Set(titles))];
  }
}

/** Returns the shortest prefix of `text` that ends in a parenthesis and is valid code. */
function parseLeadingCall(text: string): Node | undefined {
  return text
    .matchAll(/\)/g)
    .map(({ index }) => parseSource("example.ts", text.slice(0, index + 1)))
    .find(({ errors }) => errors.length === 0)?.program;
}

/** Parses the first call of `name` on each line of a comment in `source`. */
function indexDocumentedCalls(source: string, name: string): CallIndex[] {
  const pattern = new RegExp(
    String.raw`^[ \t]*(?:/?\*|//).*?\b(${RegExp.escape(name)}\(.{1,${CALL_LENGTH_MAX}})`,
    "gm",
  );
  return [...source.matchAll(pattern)]
    .flatMap(([, text]) => parseLeadingCall(text) ?? [])
    .map((program) => new CallIndex(program));
}

export class ExampleIndex {
  private readonly testFiles: readonly string[];
  private readonly sources = new Map<string, string>();
  private readonly callIndexes = new Map<string, CallIndex>();

  constructor(testFiles: readonly string[]) {
    this.testFiles = testFiles;
  }

  /** Returns the example calls of the function or class `name`. `source` is the text of the file that declares it. */
  findExamples(name: string, source: string): Examples {
    const callPattern = new RegExp(String.raw`\b${RegExp.escape(name)}[(<]`);
    const getFileNameScore = (file: string): number => Number(file.includes(`/${name}.`));
    const tests = this.testFiles
      .toSorted((left, right) => getFileNameScore(right) - getFileNameScore(left))
      .values()
      .filter((file) => callPattern.test(this.sources.getOrInsertComputed(file, readSource)))
      .take(TEST_FILE_COUNT_MAX)
      .map((file) => this.callIndexes.getOrInsertComputed(file, () => new CallIndex(parseFile(file).program)))
      .filter((index) => index.listCalls(name).length > 0)
      .toArray();
    const indexes = [...indexDocumentedCalls(source, name), ...tests];
    const { strings, numbers } = collectConstants(indexes.flatMap((index) => index.listCalls(name).flat()));
    const tableStrings =
      strings.size < DIRECT_EXAMPLE_COUNT_MIN ? tests.flatMap((index) => index.listDataStrings()) : [];
    const argumentArrays = indexes.flatMap((index) => index.listArgumentArrays(name));
    return {
      argumentArrays: [...new Map(argumentArrays.map((args) => [stringifyJson(args), args])).values()].slice(
        0,
        CALL_COUNT_MAX,
      ),
      strings: [...strings, ...tableStrings],
      numbers: [...numbers],
    };
  }
}
