/** Creates the plan of one export: the schemas of its cases, and the location of each version. */
import { writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { intersectOperations } from "../../generators/sources/common-signature.ts";
import { type CallableExport, compileOperation, type Operation } from "../../generators/sources/operations.ts";
import { formatUnsupportedType, UnsupportedTypeError } from "../../generators/sources/unsupported-type.ts";
import { UsageError } from "../core/errors.ts";
import { ProjectResolver } from "../loader/resolve.ts";
import type { ExportLocation, ExportPlan } from "../suites/typed/plan.ts";
import type { Changes } from "./changes.ts";
import { listClassMembers } from "./class-members.ts";
import { createDictionary, readsClock, readsLocalTime } from "./dictionary.ts";
import type { ExampleIndex } from "./examples.ts";
import { formatExportName, parseExportSpec, REVISION_PREFIX } from "./export-spec.ts";
import type { Declaration, ModuleGraph } from "./module-graph.ts";
import { type FileExport, hasPath } from "./selection.ts";

const TYPE_ADVICE = "To test it, define a suite with an arbitrary or a schema for each of its `parameters`";

export interface PlanRequest {
  /**
   * Each spec is `FILE`, `FILE#export` or a directory. If there is none, the exports that the changes can affect are
   * tested.
   */
  readonly specs: readonly string[];
  /** The reference: `git:REV`, a module or a package. Undefined in a search for crashes. */
  readonly reference?: string;
  /** The base directory of the specs. */
  readonly directory: string;
  /** The directory to which the plans and the files that they refer to are written. */
  readonly temporaryDirectory: string;
}

function describeOmissions({ skippedMethods, omittedNames }: Operation): string | undefined {
  const remarks = Object.entries(skippedMethods).map(([name, reason]) => `${name} is not called (${reason})`);
  if (omittedNames.length > 0) remarks.push(`no value is generated for the optional ${omittedNames.join(", ")}`);
  return remarks.join("; ") || undefined;
}

export class ExportPlanner {
  private readonly request: PlanRequest;
  private readonly graph: ModuleGraph;
  private readonly changes: Changes | undefined;
  private readonly exampleIndex: ExampleIndex;
  private entryFileCount = 0;

  constructor(request: PlanRequest, graph: ModuleGraph, changes: Changes | undefined, exampleIndex: ExampleIndex) {
    this.request = request;
    this.graph = graph;
    this.changes = changes;
    this.exampleIndex = exampleIndex;
  }

  /** Returns the plan of an export, or the reason that it cannot be tested. */
  planExport(
    name: string,
    current: FileExport,
    declarations: readonly Declaration[],
    base: FileExport | undefined,
  ): ExportPlan | string {
    const { changes, request } = this;
    const other =
      !changes && request.reference !== undefined ? this.resolveOtherModule(request.reference, current) : undefined;
    const [referenceGraph, reference] = [changes?.baseGraph ?? this.graph, base ?? other];
    const baseDeclarations =
      reference &&
      referenceGraph.listReachableDeclarations([referenceGraph.getExport(reference.file, reference.path[0])]);
    const versions = baseDeclarations ? [declarations, baseDeclarations] : [declarations];
    const calleeName =
      current.path.findLast((segment) => segment !== "default") ?? basename(current.file).replace(/\..*/, "");
    const examples = this.exampleIndex.findExamples(calleeName, this.graph.getModule(current.declarationFile).source);
    const dictionary = createDictionary(versions, examples);
    const compileVersion = (callable: CallableExport): Operation | UnsupportedTypeError => {
      try {
        return compileOperation(callable, dictionary);
      } catch (error) {
        if (error instanceof UnsupportedTypeError) return error;
        throw error;
      }
    };
    const currentOperation = compileVersion(current);
    if (currentOperation instanceof UnsupportedTypeError)
      return `${formatUnsupportedType(currentOperation)}. ${TYPE_ADVICE}`;
    // If the revision has no usable types, as before a migration to TypeScript, the working tree's types are used for
    // it.
    const compiledBase = base && compileVersion(base);
    const baseOperation = compiledBase instanceof UnsupportedTypeError ? undefined : compiledBase;
    const operation = baseOperation ? intersectOperations(currentOperation, baseOperation) : currentOperation;
    if (!operation)
      return `no call is valid for both of its signatures, ${baseOperation?.signature} and ${currentOperation.signature}`;
    if (operation.methods && Object.keys(operation.methods).length + operation.properties.length === 0)
      return describeOmissions(operation) ?? "it has no public method or property";
    const referenceLocation = reference && {
      ...this.locateExport(reference, operation, baseOperation),
      fallbackPath: other?.fallbackPath,
      spec: changes ? REVISION_PREFIX + changes.revision.commit : (request.reference as string),
    };
    return {
      name,
      calleeName,
      remark: describeOmissions(operation),
      operation: { ...operation, parameters: { ...operation.parameters, examples: examples.argumentArrays } },
      subject: this.locateExport(current, operation, operation),
      reference: referenceLocation,
      classMembers: listClassMembers(versions),
      usesLocalTime: versions.some(readsLocalTime),
      usesClock: versions.some(readsClock),
    };
  }

  /**
   * Returns the location of an export and of the classes of `operation`. The classes are looked up in `version` if it
   * is provided, and are otherwise exports of `file`.
   */
  private locateExport(
    { file, path }: Pick<FileExport, "file" | "path">,
    operation: Operation,
    version?: Operation,
  ): ExportLocation {
    const names = Object.keys(operation.classes);
    if (names.length === 0) return { file, path };
    const locations = names.map((name) => version?.classes[name] ?? { file, exportName: name });
    const entryFile = join(this.request.temporaryDirectory, `entry-${this.entryFileCount++}.mjs`);
    const lines = [
      `export * as target from ${JSON.stringify(file)};`,
      ...locations.map((location, index) => `import * as module${index} from ${JSON.stringify(location.file)};`),
      "export const classes = {",
      ...locations.map(
        ({ exportName }, index) => `  ${JSON.stringify(names[index])}: module${index}[${JSON.stringify(exportName)}],`,
      ),
      "};",
    ];
    writeFileSync(entryFile, lines.join("\n"));
    return { file, path, entryFile };
  }

  /**
   * Resolves the reference module `spec`. If it names no export, the export with the name of `current` is used or, for
   * a single subject, the default export.
   */
  private resolveOtherModule(spec: string, current: FileExport): ExportLocation {
    const { specs, directory } = this.request;
    const { file: specifier, path } = parseExportSpec(spec);
    const resolver = new ProjectResolver();
    const file = [specifier, resolve(directory, specifier)]
      .filter((candidate) => !candidate.startsWith("."))
      .flatMap((candidate) =>
        (["import", "require"] as const).map((kind) => resolver.resolveFile(candidate, current.file, kind)),
      )
      .find((candidate) => candidate !== undefined);
    if (file === undefined) throw new UsageError(`"${specifier}" is neither a module nor an installed package.`);
    if (file === current.file && hasPath(current, path ?? current.path))
      throw new UsageError(
        `"${spec}" is ${formatExportName(file, current.path)} itself, so there is nothing to compare.`,
      );
    const fallbackPath = !path && specs.length === 1 && parseExportSpec(specs[0]).path ? ["default"] : undefined;
    return { file, path: path ?? current.path, fallbackPath };
  }
}
