/**
 * Inserts block counters and comparison hooks into one JavaScript module, in one pass over its syntax tree. The pass also
 * hashes each block and collects its constants. It only inserts text, and never a line break.
 */
import type { BinaryExpression, CallExpression, IfStatement, Node, SwitchStatement } from "oxc-parser";
import type { Constant } from "../core/tracer.ts";
import type { CompiledModule } from "../loader/compile.ts";
import { assertValidSyntax, parseSource } from "../loader/oxc.ts";
import {
  appendBlock,
  assignBlockIds,
  type Branch,
  type InstrumentationTarget,
  type InstrumentedBlock,
  type ModuleIndex,
  type Range,
} from "./blocks.ts";
import { hashString, MINIFIED_NAME_LENGTH_MAX, mixHash } from "./code-hash.ts";
import { collectConstants, forEachChild, getLiteralValue, getReferencedName } from "./syntax.ts";

const COMPARISON_OPERATORS = new Set(["===", "!==", "==", "!=", "<", "<=", ">", ">=", "in"]);
/** The methods that test their receiver against their first argument. */
const COMPARISON_METHODS = new Set(
  "startsWith endsWith includes indexOf lastIndexOf has get hasOwnProperty test exec match matchAll search replace replaceAll split".split(
    " ",
  ),
);
const JUMP_STATEMENTS = new Set(["ReturnStatement", "ThrowStatement", "BreakStatement", "ContinueStatement"]);
const DATA_EXPRESSIONS = new Set([
  "Literal",
  "TemplateLiteral",
  "ArrayExpression",
  "ObjectExpression",
  "NewExpression",
]);
function endsWithJump(node: Node | undefined): boolean {
  return node?.type === "BlockStatement" ? endsWithJump(node.body.at(-1)) : JUMP_STATEMENTS.has(node?.type ?? "");
}

class Instrumenter {
  private readonly insertions: { offset: number; text: string }[] = [];
  private readonly target: InstrumentationTarget;
  private readonly module: ModuleIndex;
  /** The hash of each named constant, which is part of the hash of the blocks that use it. */
  private readonly dataHashes = new Map<string, number>();
  private readonly assignedNames = new Map<Node, string | undefined>();
  private readonly tableNames = new Set<string>();
  /** The innermost block, and the hash of the code that has been visited in it. */
  private block: InstrumentedBlock;
  private hash = 0;
  private functionIndex: number;
  /** The branch of the condition that is being visited. */
  private branch: Branch | undefined;
  /** True in an optional chain, in which wrapping an object would prevent the short circuit. */
  private isInChain = false;

  constructor(compiled: CompiledModule, target: InstrumentationTarget) {
    this.target = target;
    this.module = { compiled, definitions: new Map() };
    this.functionIndex = target.blocks.length;
    this.block = target.blocks[this.addBlock({ start: 0, end: compiled.code.length })];
  }

  instrumentProgram(body: readonly Node[]): string {
    const { blocks } = this.target;
    const firstIndex = this.functionIndex;
    this.visitStatements(body);
    blocks[firstIndex].codeHash = this.hash;
    assignBlockIds(blocks, firstIndex);
    const { code } = this.module.compiled;
    // The sort is stable, and insertions at one offset were added in nesting order.
    let [output, offset] = ["", 0];
    for (const insertion of this.insertions.sort((left, right) => left.offset - right.offset)) {
      output += code.slice(offset, insertion.offset) + insertion.text;
      offset = insertion.offset;
    }
    return output + code.slice(offset);
  }

  private insertText(offset: number, text: string): void {
    this.insertions.push({ offset, text });
  }

  private addBlock({ start, end }: Range, branch?: Branch, conditions: readonly Range[] = []): number {
    const { module, functionIndex } = this;
    return appendBlock(this.target.blocks, { module, functionIndex, start, end, conditions }, branch);
  }

  /** Adds the arms of a new branch. */
  private addBranch(arms: readonly Range[], conditions: readonly Range[]): Branch {
    const branch = { index: this.target.blocks.length };
    for (const arm of arms) this.addBlock(arm, branch, conditions);
    return branch;
  }

  private formatCounter(blockIndex: number): string {
    const { hitCounts, enterBlock } = this.target.globalNames;
    return `${hitCounts}[${blockIndex}]++||${enterBlock}(${blockIndex})`;
  }

  /** Attributes the code that `visitCode` visits to the block, and not to the enclosing one. */
  private visitBlock(blockIndex: number, conditionHash: number, visitCode: () => void): void {
    const { block, hash, branch } = this;
    this.block = this.target.blocks[blockIndex];
    this.hash = conditionHash;
    this.branch = undefined;
    visitCode();
    this.target.blocks[blockIndex].codeHash = this.hash;
    this.block = block;
    this.hash = hash;
    this.branch = branch;
  }

  private visitStatementBlock(blockIndex: number, conditionHash: number, node: Node): void {
    this.insertText(node.start, `{${this.formatCounter(blockIndex)};`);
    this.visitBlock(blockIndex, conditionHash, () =>
      this.visitStatements(node.type === "BlockStatement" ? node.body : [node]),
    );
    this.insertText(node.end, "}");
  }

  private visitExpressionBlock(
    blockIndex: number,
    conditionHash: number,
    node: Node,
    visitCode = () => this.visitNode(node),
  ): void {
    this.insertText(node.start, `(${this.formatCounter(blockIndex)},`);
    this.visitBlock(blockIndex, conditionHash, visitCode);
    this.insertText(node.end, ")");
  }

  /** Visits `node` as the condition of `branch`, and returns its hash. */
  private visitCondition(node: Node, branch: Branch): number {
    const [outerHash, outerBranch] = [this.hash, this.branch];
    this.hash = 0;
    this.branch = branch;
    this.visitNode(node);
    const conditionHash = this.hash;
    this.hash = mixHash(outerHash, conditionHash);
    this.branch = outerBranch;
    return conditionHash;
  }

  /** The statements after an `if` that always jumps belong to its implicit `else`. */
  private visitStatements(statements: readonly Node[]): void {
    const outerBlock = this.block;
    let outerHash: number | undefined;
    for (const statement of statements) {
      if (statement.type !== "IfStatement" || statement.alternate || !endsWithJump(statement.consequent)) {
        this.visitNode(statement);
        continue;
      }
      const elseBlock = this.visitIf(statement);
      if (this.block === outerBlock) outerHash = this.hash;
      else this.block.codeHash = this.hash;
      elseBlock.end = (statements.at(-1) as Node).end;
      this.block = elseBlock;
      this.hash = elseBlock.codeHash;
    }
    if (outerHash === undefined) return;
    this.block.codeHash = this.hash;
    this.block = outerBlock;
    this.hash = outerHash;
  }

  /** Returns the block of the `else` arm. */
  private visitIf({ test, consequent, alternate, end }: IfStatement): InstrumentedBlock {
    const branch = this.addBranch([consequent, alternate ?? { start: end, end }], [test]);
    const conditionHash = this.visitCondition(test, branch);
    const [elseIndex, elseHash] = [branch.index + 1, mixHash(conditionHash, 1)];
    this.visitStatementBlock(branch.index, conditionHash, consequent);
    if (alternate) this.visitStatementBlock(elseIndex, elseHash, alternate);
    else {
      this.insertText(consequent.end, `else{${this.formatCounter(elseIndex)}}`);
      this.target.blocks[elseIndex].codeHash = elseHash;
    }
    return this.target.blocks[elseIndex];
  }

  private visitSwitch({ discriminant, cases, end }: SwitchStatement): void {
    const tests = cases.flatMap(({ test }) => test ?? []);
    const hasImplicitDefault = tests.length > 0 && tests.length === cases.length;
    const branch = this.addBranch(hasImplicitDefault ? [...cases, { start: end, end }] : cases, [
      discriminant,
      ...tests,
    ]);
    const literals = tests.flatMap((test) => getLiteralValue(test) ?? []);
    // Literal labels are left as they are, so that V8 can still compile a jump table.
    const hasOnlyLiterals = literals.length === tests.length;
    const siteIndex = this.addSite(hasOnlyLiterals ? literals : undefined, branch);
    this.visitOperand(discriminant, siteIndex, hasOnlyLiterals ? "recordRight" : "recordLeft");
    if (hasImplicitDefault)
      this.insertText(cases[0].start, `default:${this.formatCounter(branch.index + cases.length)};break;`);
    for (const [caseIndex, { test, consequent, end: caseEnd }] of cases.entries())
      this.visitBlock(branch.index + caseIndex, 0, () => {
        if (test && hasOnlyLiterals) this.visitNode(test);
        else if (test) this.visitOperand(test, siteIndex, "recordRight");
        this.insertText(consequent[0]?.start ?? caseEnd, `${this.formatCounter(branch.index + caseIndex)};`);
        this.visitStatements(consequent);
      });
  }

  private visitFunction(name: string | undefined, params: readonly Node[], body: Node): void {
    const [outerFunctionIndex, wasInChain] = [this.functionIndex, this.isInChain];
    this.functionIndex = this.target.blocks.length;
    this.isInChain = false;
    const blockIndex = this.addBlock(body);
    this.target.blocks[blockIndex].functionName = name;
    this.visitBlock(blockIndex, 0, () => {
      for (const param of params) this.visitNode(param);
      if (body.type === "BlockStatement") {
        const directive = body.body.findLast((statement) => "directive" in statement && statement.directive);
        this.insertText(directive?.end ?? body.start + 1, `;${this.formatCounter(blockIndex)};`);
        this.visitStatements(body.body);
      } else {
        this.insertText(body.start, `(${this.formatCounter(blockIndex)},`);
        this.visitNode(body);
        this.insertText(body.end, ")");
      }
    });
    this.functionIndex = outerFunctionIndex;
    this.isInChain = wasInChain;
  }

  private addSite(literals: readonly Constant[] | undefined, branch = this.branch): number {
    return this.target.sites.push({ branchIndex: branch?.index ?? -1, literals }) - 1;
  }

  /** The inserted text starts with a name, because a parenthesis could continue the previous line's statement. */
  private visitOperand(node: Node, siteIndex: number, hook: "recordLeft" | "recordRight"): void {
    this.insertText(node.start, ` ${this.target.globalNames[hook]}(${siteIndex},(`);
    this.visitNode(node);
    this.insertText(node.end, "))");
  }

  private visitComparison(node: BinaryExpression): void {
    const { left, right } = node;
    const isUninformativeOperand = (operand: Node): boolean =>
      operand.type === "UnaryExpression"
        ? operand.operator === "typeof" || operand.operator === "void"
        : operand.type === "Identifier"
          ? operand.name === "undefined"
          : operand.type === "Literal" && (operand.value === null || typeof operand.value === "boolean");
    // A comparison outside a condition gets its own counters, because no branch records its outcome.
    const outcome = this.branch
      ? undefined
      : this.addBranch(
          [0, 1].map(() => ({ start: node.start, end: node.start })),
          [node],
        );
    if (outcome) this.insertText(node.start, ` ${this.target.globalNames.countOutcome}(${outcome.index},`);
    const [leftLiteral, rightLiteral] = [getLiteralValue(left), getLiteralValue(right)];
    const literal = node.operator === "in" ? undefined : (rightLiteral ?? leftLiteral);
    if ((left as Node).type === "PrivateIdentifier" || isUninformativeOperand(left) || isUninformativeOperand(right)) {
      this.visitNode(left);
      this.visitNode(right);
    } else {
      const siteIndex = this.addSite(literal === undefined ? undefined : [literal], outcome ?? this.branch);
      if (literal === undefined) this.visitOperand(left, siteIndex, "recordLeft");
      else this.visitNode(rightLiteral === undefined ? left : right);
      this.visitOperand(literal === undefined || rightLiteral === undefined ? right : left, siteIndex, "recordRight");
    }
    if (!outcome) return;
    this.insertText(node.end, ")");
    for (const arm of [0, 1]) this.target.blocks[outcome.index + arm].codeHash = mixHash(this.hash, arm);
  }

  /** Returns false if `node` is not a call of one of `COMPARISON_METHODS`. */
  private visitComparisonCall({ callee, arguments: args }: CallExpression): boolean {
    if (callee.type !== "MemberExpression" || callee.computed || !COMPARISON_METHODS.has(callee.property.name))
      return false;
    if (callee.object.type === "Super" || args.length === 0 || args[0].type === "SpreadElement") return false;
    const siteIndex = this.addSite(undefined);
    if (this.isInChain) this.visitNode(callee.object);
    else this.visitOperand(callee.object, siteIndex, "recordLeft");
    this.hash = mixHash(this.hash, hashString(callee.property.name));
    this.visitOperand(args[0], siteIndex, "recordRight");
    for (const argument of args.slice(1)) this.visitNode(argument);
    return true;
  }

  private recordFunctionName(target: Node, value: Node | null): void {
    if (value?.type === "FunctionExpression" || value?.type === "ArrowFunctionExpression")
      this.assignedNames.set(value, getReferencedName(target));
  }

  private addDefinition(pattern: Node, { start, end }: Range): void {
    if (pattern.type === "Identifier")
      this.module.definitions.getOrInsertComputed(pattern.name, () => []).push({ start, end });
    else forEachChild(pattern, (child) => this.addDefinition(child, { start, end }));
  }

  private readonly visitNode = (node: Node): void => {
    // Parentheses are not hashed, because formatters add and remove them.
    if (node.type === "ParenthesizedExpression") {
      this.visitNode(node.expression);
      return;
    }
    this.hash = mixHash(this.hash, hashString("operator" in node ? node.operator : node.type));
    switch (node.type) {
      case "Identifier":
        if (node.name.length > MINIFIED_NAME_LENGTH_MAX)
          this.hash = mixHash(this.hash, this.dataHashes.get(node.name) ?? hashString(node.name));
        return;
      case "Literal":
      case "TemplateElement":
        this.hash = mixHash(this.hash, hashString(node.type === "Literal" ? String(node.value) : node.value.raw));
        if (!this.block.hasThrow) collectConstants(node, this.block.constants);
        return;
      case "AssignmentExpression":
        this.recordFunctionName(node.left, node.right);
        break;
      case "MethodDefinition":
      case "PropertyDefinition":
        this.recordFunctionName(node.key, node.value);
        break;
      case "Property":
        this.recordFunctionName(node.key, node.value);
        collectConstants(node, this.block.constants);
        break;
      case "UnaryExpression":
        collectConstants(node, this.block.constants);
        break;
      case "ImportDeclaration":
      case "ExportAllDeclaration":
        return;
      case "ExpressionStatement":
        if (node.directive) return;
        break;
      case "ThrowStatement":
        this.block.hasThrow = true;
        break;
      case "BlockStatement":
        this.visitStatements(node.body);
        return;
      case "IfStatement":
        this.visitIf(node);
        return;
      case "SwitchStatement":
        this.visitSwitch(node);
        return;
      case "ConditionalExpression": {
        const branch = this.addBranch([node.consequent, node.alternate], [node.test]);
        const conditionHash = this.visitCondition(node.test, branch);
        this.visitExpressionBlock(branch.index, conditionHash, node.consequent);
        this.visitExpressionBlock(branch.index + 1, mixHash(conditionHash, 1), node.alternate);
        return;
      }
      case "LogicalExpression": {
        const outerBranch = this.branch;
        const blockIndex = this.addBlock(node.right, outerBranch, [node.right]);
        const branch = outerBranch ?? { index: blockIndex };
        const leftHash = this.visitCondition(node.left, branch);
        this.visitExpressionBlock(blockIndex, leftHash, node.right, () => {
          this.branch = outerBranch;
          this.visitNode(node.right);
        });
        if (outerBranch) this.hash = mixHash(this.hash, this.target.blocks[blockIndex].codeHash);
        return;
      }
      case "ForStatement":
      case "WhileStatement":
      case "DoWhileStatement":
      case "ForInStatement":
      case "ForOfStatement": {
        const test = "test" in node ? node.test : null;
        const branch = this.addBranch([node.body], test ? [test] : []);
        forEachChild(node, (child) => {
          if (child === node.body) this.visitStatementBlock(branch.index, 0, child);
          else if (child === test) this.visitCondition(child, branch);
          else this.visitNode(child);
        });
        return;
      }
      case "CatchClause":
        this.visitStatementBlock(this.addBlock(node.body), 0, node.body);
        return;
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        if (node.type === "FunctionDeclaration" && node.id) this.addDefinition(node.id, node);
        this.visitFunction(this.assignedNames.get(node) ?? node.id?.name, node.params, node.body as Node);
        return;
      case "VariableDeclarator": {
        const { id, init } = node;
        if (!init) break;
        this.addDefinition(id, init);
        this.recordFunctionName(id, init);
        if (id.type !== "Identifier" || !DATA_EXPRESSIONS.has(init.type)) break;
        const outerHash = this.hash;
        this.hash = hashString(id.name);
        this.visitNode(init);
        if (init.type === "ObjectExpression" && init.properties.length > 1) this.tableNames.add(id.name);
        this.dataHashes.set(id.name, this.hash);
        this.hash = mixHash(outerHash, id.name.length > MINIFIED_NAME_LENGTH_MAX ? this.hash : 0);
        return;
      }
      case "BinaryExpression":
        if (COMPARISON_OPERATORS.has(node.operator)) {
          this.visitComparison(node as BinaryExpression);
          return;
        }
        break;
      case "ChainExpression": {
        const wasInChain = this.isInChain;
        this.isInChain = true;
        this.visitNode(node.expression);
        this.isInChain = wasInChain;
        return;
      }
      case "CallExpression": {
        const calledName = getReferencedName(node.callee);
        if (calledName !== undefined) this.block.calledNames.push(calledName);
        if (this.visitComparisonCall(node)) return;
        break;
      }
      case "NewExpression":
        // In `new table[key]()`, a wrapped `table` would become the constructor.
        if (node.callee.type === "MemberExpression") {
          for (const argument of node.arguments) this.visitNode(argument);
          return;
        }
        break;
      case "MemberExpression":
        if (!node.computed) {
          this.visitNode(node.object);
          this.hash = mixHash(this.hash, hashString(node.property.name));
          return;
        }
        if (node.object.type === "Identifier" && this.tableNames.has(node.object.name)) {
          const siteIndex = this.addSite(undefined);
          this.visitOperand(node.object, siteIndex, "recordLeft");
          this.visitOperand(node.property, siteIndex, "recordRight");
          return;
        }
        break;
    }
    forEachChild(node, this.visitNode);
  };
}

/** Returns the instrumented code of `module`, and appends its blocks and comparison sites to `target`. */
export function instrumentModule(module: CompiledModule, target: InstrumentationTarget): string {
  const { file, code, format } = module;
  const { program, errors } = parseSource(file, code, {
    lang: "js",
    sourceType: format === "module" ? format : "commonjs",
  });
  assertValidSyntax(errors, file, code);
  return new Instrumenter(module, target).instrumentProgram(program.body);
}
