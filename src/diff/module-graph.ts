/** The dependencies between the top-level declarations of a project. Files are parsed when they are first reached. */
import { isBuiltin } from "node:module";
import { relative } from "node:path";
import type { Node } from "oxc-parser";
import { findPackageDirectory, ProjectResolver } from "../loader/resolve.ts";
import { isInsideDirectory } from "../loader/revision-tree.ts";
import {
  getFingerprint,
  getName,
  isPropertyName,
  type ParsedFile,
  parseFile,
  SCRIPT_FILE,
  walkNodes,
} from "./syntax.ts";

/**
 * The declaration key of the statements that run when a module loads, or of the content of a file that is not a script.
 */
export const EFFECTS_KEY = "effects";
/** The declaration key that represents all exports of a module. */
export const NAMESPACE_KEY = "namespace";
const TYPE_DECLARATIONS = ["TSInterfaceDeclaration", "TSTypeAliasDeclaration", "TSDeclareFunction", "EmptyStatement"];

function getExportKey(name: string): string {
  return `export ${name}`;
}

export function getPackageName(specifier: string): string {
  return specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
}

function getBindingKey(name: string): string {
  return `binding ${name}`;
}

/** A dependency on the declaration `key` of the module `specifier`, or of the same module. */
interface Link {
  readonly specifier?: string;
  readonly key: string;
}

/** A top-level binding, an export, or one of `EFFECTS_KEY` and `NAMESPACE_KEY`. */
export interface Declaration {
  readonly file: string;
  readonly key: string;
  readonly nodes: Node[];
  readonly links: Link[];
}

export interface Module {
  readonly source: string;
  readonly declarations: Map<string, Declaration>;
  /** The specifiers of `export * from`. */
  readonly starSpecifiers: string[];
  readonly syntaxError?: string;
}

export interface Dependencies {
  readonly declarations: readonly Declaration[];
  /** The names of the installed packages. */
  readonly packages: readonly string[];
}

function listDeclaredNames(node: Node | null): string[] {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "ObjectPattern":
      return node.properties.flatMap((property) =>
        listDeclaredNames(property.type === "Property" ? property.value : property),
      );
    case "ArrayPattern":
      return node.elements.flatMap(listDeclaredNames);
    case "AssignmentPattern":
      return listDeclaredNames(node.left);
    case "RestElement":
      return listDeclaredNames(node.argument);
    case "VariableDeclarator":
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "TSEnumDeclaration":
    case "TSModuleDeclaration":
    case "TSImportEqualsDeclaration":
      return listDeclaredNames(node.id);
    default:
      return [];
  }
}

function getDeclaration({ declarations }: Module, file: string, key: string): Declaration {
  return declarations.getOrInsertComputed(key, () => ({ file, key, nodes: [], links: [] }));
}

function readModule(file: string): Module {
  const { source = "", program, syntaxError }: Partial<ParsedFile> = SCRIPT_FILE.test(file) ? parseFile(file) : {};
  const module: Module = { source, declarations: new Map(), starSpecifiers: [], syntaxError };
  const getModuleDeclaration = (key: string): Declaration => getDeclaration(module, file, key);
  const effects = getModuleDeclaration(EFFECTS_KEY);
  const addExport = (name: string, link: Link): void => {
    getModuleDeclaration(getExportKey(name)).links.push(link, { key: EFFECTS_KEY });
  };
  /** Adds the declarations of `statement`, and returns their names. */
  function addStatement(statement: Node): string[] {
    if (TYPE_DECLARATIONS.includes(statement.type) || ("declare" in statement && statement.declare)) return [];
    if (statement.type === "VariableDeclaration") return statement.declarations.flatMap(addStatement);
    const names = listDeclaredNames(statement.type === "Identifier" ? null : statement);
    for (const name of names) getModuleDeclaration(getBindingKey(name)).nodes.push(statement);
    if (names.length === 0) effects.nodes.push(statement);
    return names;
  }

  for (const statement of program?.body ?? []) {
    if (
      ("importKind" in statement && statement.importKind === "type") ||
      ("exportKind" in statement && statement.exportKind === "type")
    )
      continue;
    const specifier = "source" in statement ? statement.source?.value : undefined;
    if (statement.type === "ImportDeclaration") {
      if (statement.specifiers.length === 0) effects.links.push({ specifier, key: EFFECTS_KEY });
      for (const entry of statement.specifiers) {
        const name = entry.type === "ImportSpecifier" ? (getName(entry.imported) as string) : "default";
        const key = entry.type === "ImportNamespaceSpecifier" ? NAMESPACE_KEY : getExportKey(name);
        getModuleDeclaration(getBindingKey(entry.local.name)).links.push({ specifier, key });
      }
    } else if (statement.type === "ExportAllDeclaration") {
      if (statement.exported) addExport(getName(statement.exported) as string, { specifier, key: NAMESPACE_KEY });
      else module.starSpecifiers.push(statement.source.value);
    } else if (statement.type === "ExportNamedDeclaration") {
      for (const name of statement.declaration ? addStatement(statement.declaration) : [])
        addExport(name, { key: getBindingKey(name) });
      for (const { local, exported } of statement.specifiers) {
        const key = (specifier === undefined ? getBindingKey : getExportKey)(getName(local) as string);
        addExport(getName(exported) as string, { specifier, key });
      }
    } else if (statement.type === "ExportDefaultDeclaration") {
      const [name = "default"] =
        statement.declaration.type === "Identifier" ? [] : listDeclaredNames(statement.declaration);
      getModuleDeclaration(getBindingKey(name)).nodes.push(statement.declaration);
      addExport("default", { key: getBindingKey(name) });
    } else {
      addStatement(statement);
    }
  }
  const exportKeys = [...module.declarations.keys()].filter((key) => key.startsWith(getExportKey("")));
  getModuleDeclaration(NAMESPACE_KEY).links.push(
    ...[EFFECTS_KEY, ...exportKeys].map((key) => ({ key })),
    ...module.starSpecifiers.map((starSpecifier) => ({ specifier: starSpecifier, key: NAMESPACE_KEY })),
  );
  return module;
}

/** Returns the specifier of `require("x")`, `import("x")` or `import x = require("x")`. */
function getDynamicSpecifier(node: Node): string | undefined {
  const isRequire = node.type === "CallExpression" && getName(node.callee) === "require";
  const argument = isRequire
    ? node.arguments[0]
    : node.type === "ImportExpression"
      ? node.source
      : node.type === "TSExternalModuleReference"
        ? node.expression
        : undefined;
  return argument?.type === "Literal" ? getName(argument) : undefined;
}

export class ModuleGraph {
  readonly root: string;
  private readonly resolver = new ProjectResolver();
  private readonly modules = new Map<string, Module>();
  private readonly dependencies = new Map<Declaration, Dependencies>();

  constructor(root: string) {
    this.root = root;
  }

  getModule(file: string): Module {
    return this.modules.getOrInsertComputed(file, () => readModule(file));
  }

  /**
   * Returns the file of `specifier`, or undefined for a built-in module, an installed package or an unresolvable
   * specifier.
   */
  resolveProjectFile(specifier: string, importer: string): string | undefined {
    if (isBuiltin(specifier)) return undefined;
    const path = specifier.replace(/\?.*/s, "");
    const file =
      this.resolver.resolveFile(path, importer, "import") ?? this.resolver.resolveFile(path, importer, "require");
    return file && isInsideDirectory(this.root, file) && !findPackageDirectory(file.slice(this.root.length))
      ? file
      : undefined;
  }

  /**
   * Returns the declaration of export `name`. An undeclared export, as in CommonJS, depends on the module's
   * `EFFECTS_KEY`.
   */
  getExport(file: string, name: string): Declaration {
    return this.findDeclaration(file, getExportKey(name)) as Declaration;
  }

  /** Returns true if `file` implements export `name` instead of re-exporting it. */
  declaresExport(file: string, name: string): boolean {
    const exported = this.getExport(file, name);
    return this.getDependencies(exported).declarations.some(
      (binding) => binding.file === file && binding.key !== EFFECTS_KEY && binding.nodes.length > 0,
    );
  }

  /** Returns true if `file` declares or re-exports `name`, or has no static exports. */
  mayProvideExport(file: string, name: string): boolean {
    const { links } = this.findDeclaration(file, NAMESPACE_KEY) as Declaration;
    return links.length === 1 || this.providesExport(file, file, getExportKey(name), new Set());
  }

  /** Returns `declaration` and, if it is an export that its module does not declare, what that export depends on. */
  listForwardedDeclarations(declaration: Declaration): Declaration[] {
    const isExport = ({ key }: Declaration): boolean => key.startsWith(getExportKey(""));
    const forwarded = new Set([declaration]);
    for (const current of forwarded)
      for (const dependency of isExport(current) ? this.getDependencies(current).declarations : [])
        forwarded.add(dependency);
    return [...forwarded];
  }

  findDeclaration(file: string, key: string): Declaration | undefined {
    const module = this.getModule(file);
    if (module.declarations.has(key) || !key.startsWith(getExportKey(""))) return module.declarations.get(key);
    const provider = module.starSpecifiers.find((specifier) => this.providesExport(specifier, file, key, new Set()));
    const specifiers = provider === undefined ? module.starSpecifiers : [provider];
    const declaration = getDeclaration(module, file, key);
    declaration.links.push({ key: EFFECTS_KEY }, ...specifiers.map((specifier) => ({ specifier, key })));
    return declaration;
  }

  getDependencies(declaration: Declaration): Dependencies {
    return this.dependencies.getOrInsertComputed(declaration, () => {
      const { file } = declaration;
      const declarations = new Set<Declaration>();
      const packages: string[] = [];
      for (const { specifier, key } of this.listLinks(declaration)) {
        const targetFile = specifier === undefined ? file : this.resolveProjectFile(specifier, file);
        const target = targetFile && this.findDeclaration(targetFile, key);
        if (target) declarations.add(target);
        else if (specifier) packages.push(getPackageName(specifier));
      }
      return { declarations: [...declarations], packages };
    });
  }

  /** Returns `roots` and the declarations that they depend on, nearest first. */
  listReachableDeclarations(roots: readonly Declaration[]): Declaration[] {
    const reached = new Set(roots);
    for (const declaration of reached)
      for (const dependency of this.getDependencies(declaration).declarations) reached.add(dependency);
    return [...reached];
  }

  /** Returns a string that changes with the code of `declaration` and with the files that its imports resolve to. */
  getFingerprint({ file, nodes, links }: Declaration): string {
    const targets = links.map(({ specifier, key }) => {
      const targetFile = specifier && this.resolveProjectFile(specifier, file);
      return `${targetFile ? relative(this.root, targetFile) : specifier} ${key}`;
    });
    return getFingerprint(nodes) + targets.join();
  }

  /** Returns the dependencies of a declaration. Shadowing is ignored, which can add links but never omits one. */
  private listLinks({ nodes, links }: Declaration): Link[] {
    const names = new Set<string>();
    const dynamicLinks: Link[] = [];
    for (const root of nodes) {
      walkNodes(root, (node, parent) => {
        if ((node.type === "Identifier" || node.type === "JSXIdentifier") && !isPropertyName(node, parent))
          names.add(node.name);
        const specifier = getDynamicSpecifier(node);
        if (specifier !== undefined) dynamicLinks.push({ specifier, key: NAMESPACE_KEY });
        return true;
      });
    }
    return [...links, ...dynamicLinks, ...[...names].map((name) => ({ key: getBindingKey(name) }))];
  }

  private providesExport(specifier: string, importer: string, key: string, visited: Set<string>): boolean {
    const file = this.resolveProjectFile(specifier, importer);
    if (file === undefined || visited.has(file)) return false;
    visited.add(file);
    const { declarations, starSpecifiers } = this.getModule(file);
    return (
      (declarations.get(NAMESPACE_KEY) as Declaration).links.some((link) => link.key === key) ||
      starSpecifiers.some((starSpecifier) => this.providesExport(starSpecifier, file, key, visited))
    );
  }
}
