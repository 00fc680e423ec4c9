/** Evaluates a validator's output for a schema and an instance. */
import { memoizeSchemaCompiler } from "../../src/contracts/schema-cache.ts";
import { UNSUPPORTED_SCHEMA, type ValidatorCase } from "../../src/contracts/validators.ts";
import { UsageError } from "../../src/core/errors.ts";
import { isObject, type Json, toPointer } from "../../src/core/json.ts";
import type { Oracle, ValidationError } from "../../src/core/suite.ts";
import { type CallResult, createFailure, PASS, type Verdict } from "../../src/core/verdict.ts";
import { compileSchema } from "./compile.ts";
import { META_SCHEMA_URIS, parseDraftUri } from "./dialect.ts";
import {
  findCompileExemption,
  findIdentifierExemption,
  findInstanceExemption,
  findSchemaExemption,
} from "./exemptions.ts";
import type { Draft, SchemaNode } from "./node.ts";
import type { DocumentRetriever } from "./registry.ts";
import { breaches, isValid } from "./validate.ts";

export class CaseOracle implements Oracle<ValidatorCase, boolean> {
  private readonly metaSchemas = new Map<Draft, SchemaNode>();
  /** Consecutive cases share one schema object, so this avoids serializing it for the cache lookup. */
  private lastCompiled?: { readonly schema: Json; readonly node: SchemaNode };
  private readonly retrieveDocument: DocumentRetriever;

  /** `retrieveDocument` must return the official meta-schemas. */
  constructor(retrieveDocument: DocumentRetriever) {
    this.retrieveDocument = retrieveDocument;
  }

  private readonly compileCached = memoizeSchemaCompiler((schema) =>
    compileSchema(schema, {
      defaultDraft: 2020,
      assertFormats: false,
      ignoresExtensions: true,
      retrieve: this.retrieveDocument,
    }),
  );

  private readonly compileWithFormats = memoizeSchemaCompiler((schema) =>
    compileSchema(schema, { defaultDraft: 2020, ignoresExtensions: true, retrieve: this.retrieveDocument }),
  );

  private readonly findSchemaExemption = memoizeSchemaCompiler((schema) =>
    findSchemaExemption(schema, this.getMetaSchema(this.getSchemaNode(schema).draft)),
  );

  getSchemaNode(schema: Json): SchemaNode {
    if (this.lastCompiled?.schema !== schema) this.lastCompiled = { schema, node: this.compileCached(schema) };
    return this.lastCompiled.node;
  }

  private getCaseNode({ schema, assertFormats }: ValidatorCase): SchemaNode {
    return assertFormats ? this.compileWithFormats(schema) : this.getSchemaNode(schema);
  }

  validateCase(value: Json): ValidationError | undefined {
    if (!isObject(value) || value.schema === undefined || value.instance === undefined) {
      return { path: [], reason: "a case is an object with a schema and an instance" };
    }
    if (value.assertFormats !== undefined && value.assertFormats !== true)
      return { path: ["assertFormats"], reason: "must be true, or absent" };
    const { schema } = value;
    if (isObject(schema) && schema.$schema !== undefined && !parseDraftUri(String(schema.$schema))) {
      return { path: ["schema", "$schema"], reason: "must name draft 4, 6, 7, 2019-09 or 2020-12" };
    }
    try {
      this.getSchemaNode(schema);
      return undefined;
    } catch (error) {
      if (error instanceof UsageError) return { path: ["schema"], reason: error.message };
      throw error;
    }
  }

  /** Returns the reason that validators may disagree on `schema` for every instance, or undefined. */
  findAmbiguity(schema: Json): string | undefined {
    return this.findSchemaExemption(schema);
  }

  computeExpected(input: ValidatorCase): boolean {
    return isValid(this.getCaseNode(input), input.instance);
  }

  serializeExpected(valid: boolean): Json {
    return { valid };
  }

  evaluateExecution(input: ValidatorCase, callResult: CallResult, valid: boolean): Verdict {
    if (callResult.status === "returned" && callResult.output === valid) return PASS;
    if (callResult.status === "returned" && typeof callResult.output !== "boolean") {
      return createFailure("malformed", "", () => "The output is neither true nor false.");
    }
    const { schema, instance } = input;
    const root = this.getCaseNode(input);
    const reason =
      (callResult.status === "threw" ? findErrorExemption(root, callResult.error.message) : undefined) ??
      findInstanceExemption(root, instance, input.assertFormats) ??
      this.findAmbiguity(schema) ??
      findIdentifierExemption(schema, root.draft);
    if (reason) return { kind: "excused", reason };
    if (callResult.status === "threw") return createErrorVerdict(callResult.error.message, callResult.error.cause);
    return createFailure("wrong-value", "", () =>
      valid ? "Rejected a valid instance." : explainAcceptance(root, instance),
    );
  }

  private getMetaSchema(draft: Draft): SchemaNode {
    const options = { retrieve: this.retrieveDocument, assertFormats: false };
    const node = this.metaSchemas.get(draft) ?? compileSchema({ $ref: META_SCHEMA_URIS[draft] }, options);
    this.metaSchemas.set(draft, node);
    return node;
  }
}

function findErrorExemption(root: SchemaNode, message: string): string | undefined {
  return message.includes(UNSUPPORTED_SCHEMA)
    ? "the subject declines such schemas by design"
    : findCompileExemption(root);
}

function createErrorVerdict(message: string, cause: string): Verdict {
  const explainFailure = (): string => `Threw on a valid schema: ${message}`;
  // The frame in which a stack overflows is arbitrary, so it cannot distinguish bugs.
  return message.includes("Maximum call stack")
    ? createFailure("stack-overflow", "", explainFailure)
    : createFailure("refusal", cause, explainFailure);
}

function explainAcceptance(root: SchemaNode, instance: Json): string {
  const [{ keyword, node, path }] = breaches(root, instance);
  const clause = path.length === 0 ? "that" : `whose ${toPointer(path)}`;
  return `Accepted an instance ${clause} violates "${keyword}" at #${node.pointer}.`;
}
