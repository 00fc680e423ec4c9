/**
 * Inserts a flag before each statement and each branch of a JavaScript or TypeScript source. The search counts whole
 * blocks of compiled code, which is faster but includes the statements after a call that throws. Branches are defined
 * as in Istanbul.
 */
import type { IfStatement, Node, Span } from "oxc-parser";
import { assertValidSyntax, parseSource } from "../loader/oxc.ts";
import { needsTransform } from "../loader/transform.ts";
import { forEachChild } from "./syntax.ts";

const QUOTED_LENGTH_MAX = 60;
/** Matches the node types that get no flag, because they execute nothing at their position or must remain constant. */
const DECLARATION_TYPE =
  /^(?:(?:Function|Class|Import|ExportAll)Declaration|TS\w+Declaration|TSDeclareFunction|EmptyStatement|BlockStatement)$/;

/** The code that one flag covers, as offsets in the source. It is empty for an implicit `else`. */
export interface CoverageRegion extends Span {
  /** Set if the region is a branch. `offset` is the position at which it is reported. */
  readonly branch?: { readonly offset: number; readonly group: number; readonly description: string };
}

export interface InstrumentedSource {
  readonly code: string;
  /** The instrumented regions, in the order of their flags. */
  readonly regions: readonly CoverageRegion[];
  /** Functions, `catch` clauses and `else` keywords. They are not executed with the statement that contains them. */
  readonly declarations: readonly Span[];
  readonly comments: readonly Span[];
}

function isExecutableNode(node: Node): boolean {
  if (node.type === "ExportNamedDeclaration" || node.type === "ExportDefaultDeclaration")
    return node.declaration !== null && isExecutableNode(node.declaration);
  return !DECLARATION_TYPE.test(node.type) && !("directive" in node && node.directive) && !Object(node).declare;
}

/** Returns the operands of a tree of `&&`, `||` and `??`. */
function listOperands(node: Node): Node[] {
  if (node.type === "ParenthesizedExpression") return listOperands(node.expression);
  return node.type === "LogicalExpression" ? [...listOperands(node.left), ...listOperands(node.right)] : [node];
}

class CoverageInstrumenter {
  readonly regions: CoverageRegion[] = [];
  readonly declarations: Span[] = [];
  /** Insertions at one offset are added in nesting order. */
  readonly insertions: [offset: number, text: string][] = [];
  private groupCount = 0;
  private readonly source: string;
  private readonly flagsExpression: string;

  constructor(source: string, flagsExpression: string) {
    this.source = source;
    this.flagsExpression = flagsExpression;
  }

  /** Returns the expression that sets the flag of the new region. */
  private addRegion({ start, end }: Span, branch?: CoverageRegion["branch"]): string {
    return `${this.flagsExpression}[${this.regions.push({ start, end, branch }) - 1}]=1`;
  }

  private quoteSource({ start, end }: Node): string {
    const text = this.source.slice(start, Math.min(end, start + 4 * QUOTED_LENGTH_MAX)).replace(/\s+/g, " ");
    return `\`${text.length > QUOTED_LENGTH_MAX ? `${text.slice(0, QUOTED_LENGTH_MAX)}…` : text}\``;
  }

  private listOutcomes(test: Node): CoverageRegion["branch"][] {
    const group = this.groupCount++;
    return [true, false].map((outcome) => ({
      offset: test.start,
      group,
      description: `${this.quoteSource(test)} is ${outcome}`,
    }));
  }

  private visitExpression(node: Node, branch?: CoverageRegion["branch"]): void {
    this.insertions.push([node.start, `(${this.addRegion(node, branch)},`]);
    this.visitNode(node);
    this.insertions.push([node.end, ")"]);
  }

  private visitStatements(statements: readonly Node[]): void {
    for (const statement of statements) {
      if (isExecutableNode(statement)) this.insertions.push([statement.start, ` ${this.addRegion(statement)};`]);
      this.visitNode(statement);
    }
  }

  /** Visits the body of a loop or an arm of an `if`, which may have no braces. */
  private visitBody(body: Node, branch?: CoverageRegion["branch"]): void {
    const flag = branch ? `${this.addRegion({ start: body.start, end: body.start }, branch)};` : "";
    this.insertions.push([body.start, `{${flag}`]);
    this.visitStatements([body]);
    this.insertions.push([body.end, "}"]);
  }

  private visitIf({ test, consequent, alternate, end }: IfStatement): void {
    const [trueBranch, falseBranch] = this.listOutcomes(test);
    this.visitNode(test);
    this.visitBody(consequent, trueBranch);
    if (alternate) {
      this.declarations.push({ start: consequent.end, end: alternate.start });
      this.visitBody(alternate, falseBranch);
    } else this.insertions.push([end, `else{${this.addRegion({ start: end, end }, falseBranch)}}`]);
  }

  readonly visitNode = (node: Node): void => {
    if (
      "params" in node ||
      node.type === "CatchClause" ||
      (node.type === "Property" && (node.method || node.kind !== "init"))
    )
      this.declarations.push({ start: node.start, end: node.end });
    switch (node.type) {
      case "Program":
      case "BlockStatement":
      case "StaticBlock":
      case "TSModuleBlock":
        this.visitStatements(node.body);
        return;
      case "TSEnumDeclaration":
        return;
      case "IfStatement":
        this.visitIf(node);
        return;
      case "ForStatement":
      case "ForInStatement":
      case "ForOfStatement":
      case "WhileStatement":
      case "DoWhileStatement":
      case "WithStatement":
        forEachChild(node, (child) => (child === node.body ? this.visitBody(child) : this.visitNode(child)));
        return;
      case "SwitchStatement": {
        const group = this.groupCount++;
        this.visitNode(node.discriminant);
        for (const { test, consequent, start, end } of node.cases) {
          const description = `${test ? `case ${this.quoteSource(test)}` : "default"} is entered`;
          const flag = this.addRegion({ start, end }, { offset: start, group, description });
          if (test) this.visitNode(test);
          this.insertions.push([consequent[0]?.start ?? end, ` ${flag};`]);
          this.visitStatements(consequent);
        }
        return;
      }
      case "ConditionalExpression": {
        const [trueBranch, falseBranch] = this.listOutcomes(node.test);
        this.visitNode(node.test);
        this.visitExpression(node.consequent, trueBranch);
        this.visitExpression(node.alternate, falseBranch);
        return;
      }
      case "LogicalExpression": {
        const group = this.groupCount++;
        for (const operand of listOperands(node)) {
          const description = `${this.quoteSource(operand)} is evaluated`;
          this.visitExpression(operand, { offset: operand.start, group, description });
        }
        return;
      }
      case "AssignmentPattern": {
        const description = `${this.quoteSource(node.left)} has its default value`;
        this.visitNode(node.left);
        this.visitExpression(node.right, { offset: node.start, group: this.groupCount++, description });
        return;
      }
      case "ArrowFunctionExpression":
        forEachChild(node, (child) =>
          child === node.body && node.expression ? this.visitExpression(child) : this.visitNode(child),
        );
        return;
      default:
        if (!Object(node).declare) forEachChild(node, this.visitNode);
    }
  };
}

/** `flagsExpression` must evaluate to an array with one element for each region. No line break is inserted. */
export function instrumentSourceForCoverage(file: string, source: string, flagsExpression: string): InstrumentedSource {
  const parseWithSourceType = (sourceType: "module" | "commonjs") =>
    parseSource(file, source, { lang: "js", sourceType });
  let parsed = needsTransform(file) ? parseSource(file, source) : parseWithSourceType("module");
  if (parsed.errors.length > 0 && !needsTransform(file)) parsed = parseWithSourceType("commonjs");
  assertValidSyntax(parsed.errors, file, source);
  const instrumenter = new CoverageInstrumenter(source, flagsExpression);
  instrumenter.visitNode(parsed.program);
  let [code, previousOffset] = ["", 0];
  for (const [offset, text] of instrumenter.insertions.sort(([left], [right]) => left - right)) {
    code += source.slice(previousOffset, offset) + text;
    previousOffset = offset;
  }
  const { regions, declarations } = instrumenter;
  return { code: code + source.slice(previousOffset), regions, declarations, comments: parsed.comments };
}
