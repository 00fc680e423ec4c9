import { describe, expect, test } from "vitest";
import { getSchemaWarnings, interpretSchema } from "../../../../oracles/json-schema/compile.ts";
import { isValid } from "../../../../oracles/json-schema/validate.ts";
import { schemaOf } from "../../../../src/files/schema-file.ts";
import { fuzz } from "../../../../src/index.ts";
import { generateNodeCases } from "../../../generators/schema/support.ts";
import { createAjvValidator } from "../../../generators/schema/validators.ts";
import { createProject } from "../../../support/cli.ts";

const toRef = (name) => ({ $ref: `#/components/schemas/${name}` });
const compileComponent = (schemas, name = "Root", options = {}, openapi = "3.0.3") =>
  schemaOf({ openapi, components: { schemas } }, { pointer: `/components/schemas/${name}`, ...options });
const generateValues = (node, mode = "valid", count = 100) =>
  generateNodeCases(node, mode, count).map((item) => item.case);
const createObject = (properties, required = Object.keys(properties)) => ({ type: "object", required, properties });
const compileResource = (openAPIV3Schema) =>
  schemaOf(
    {
      kind: "CustomResourceDefinition",
      spec: { group: "a.test", names: { kind: "Kiln" }, versions: [{ name: "v1", schema: { openAPIV3Schema } }] },
    },
    { pointer: "/spec/versions/0/schema/openAPIV3Schema" },
  );

describe("nullable", () => {
  const NAME = { type: "string", enum: ["a"] };
  const FORMS = [
    { ...NAME, nullable: true },
    { ...NAME, "x-nullable": true },
    { ...toRef("Name"), nullable: true },
    { allOf: [toRef("Name")], nullable: true },
    { allOf: [toRef("Name"), { nullable: true }] },
    { oneOf: [toRef("Name"), { type: "boolean" }], nullable: true },
  ];

  test.each(FORMS)("%j allows null and keeps its other keywords", (Root) => {
    const node = compileComponent({ Root, Name: NAME });
    expect([null, "a", "b", 1].map((value) => isValid(node, value))).toEqual([true, true, false, false]);
    expect(generateValues(node)).toContain(null);
    expect(generateValues(node, "invalid")).not.toContain(null);
  });

  test.each(FORMS)("in OpenAPI 3.1, %j labels null neither valid nor invalid, and has a warning", (Root) => {
    const node = compileComponent({ Root, Name: NAME }, "Root", {}, "3.1.0");
    expect(isValid(node, null)).toBe(false);
    expect([...generateValues(node), ...generateValues(node, "invalid")]).not.toContain(null);
    expect(getSchemaWarnings(node).join()).toContain('"nullable" is not a keyword');
  });
});

describe("readOnly and writeOnly", () => {
  const schemas = {
    Id: { type: "integer", readOnly: true },
    Base: createObject({ id: toRef("Id"), secret: { type: "string", writeOnly: true } }, []),
    Complete: { required: ["id", "secret"] },
    Root: { allOf: [toRef("Base"), toRef("Complete")] },
  };

  test.each([
    ["request", "id", "secret"],
    ["response", "secret", "id"],
  ])("a %s lacks %s, although another subschema requires it", (direction, absentName, presentName) => {
    const node = compileComponent(schemas, "Root", { direction });
    for (const value of generateValues(node))
      expect([absentName in value, presentName in value]).toEqual([false, true]);
  });

  test("no request is invalid only because of a read-only property", () => {
    const node = compileComponent(schemas, "Root", { direction: "request" });
    expect(generateValues(node, "invalid").filter((value) => typeof value?.secret === "string")).toEqual([]);
  });
});

describe("discriminator", () => {
  const createSubtype = (name, parent = "Pet") => ({
    allOf: [toRef(parent), createObject({ [name]: { type: "boolean" } })],
  });
  const Pet = { ...createObject({ kind: { type: "string" } }), discriminator: { propertyName: "kind" } };
  const listTags = (node) => [...new Set(generateValues(node).map(({ kind }) => kind))].sort();

  test("a supertype generates values of its subtypes, at any depth", () => {
    const schemas = {
      Pet,
      Cat: createSubtype("purrs"),
      Dog: createSubtype("barks"),
      Pug: createSubtype("snores", "Dog"),
    };
    expect(listTags(compileComponent(schemas, "Pet"))).toEqual(["Cat", "Dog", "Pug"]);
    expect(listTags(compileComponent(schemas, "Pug"))).toEqual(["Pug"]);
    for (const value of generateValues(compileComponent(schemas, "Pet")))
      expect(value).toHaveProperty({ Cat: "purrs", Dog: "barks", Pug: "snores" }[value.kind]);
  });

  test("branches may include the schema that lists them, and mapping takes names and references", () => {
    const discriminator = { propertyName: "kind", mapping: { c: "Cat", k: toRef("Cat").$ref } };
    const schemas = {
      Pet: { ...Pet, discriminator, oneOf: [toRef("Cat"), toRef("Dog")] },
      Cat: createSubtype("purrs"),
      Dog: createSubtype("barks"),
    };
    expect(listTags(compileComponent(schemas, "Pet"))).toEqual(["Dog", "c", "k"]);
  });

  test("a branch's own tag replaces its name", () => {
    const createBranch = (tag) => createObject({ kind: { enum: [tag] } });
    const Root = { oneOf: [toRef("A"), toRef("B")], discriminator: { propertyName: "kind" } };
    expect(listTags(compileComponent({ Root, A: createBranch("x"), B: createBranch("y") }))).toEqual(["x", "y"]);
  });

  test("values of overlapping branches are also valid for a validator that ignores the tag", () => {
    const createBranch = (name) => createObject({ kind: { type: "string" }, [name]: { type: "boolean" } }, ["kind"]);
    const branches = { A: createBranch("a"), B: createBranch("b") };
    const node = compileComponent({
      Root: { oneOf: [toRef("A"), toRef("B")], discriminator: Pet.discriminator },
      ...branches,
    });
    const validatePlainly = createAjvValidator({ oneOf: Object.values(branches) });
    expect(generateValues(node).filter((value) => !validatePlainly(value))).toEqual([]);
    expect(generateValues(node, "invalid").filter((value) => validatePlainly(value) || isValid(node, value))).toEqual(
      [],
    );
  });

  test("a finding keeps its tag while it shrinks", async () => {
    const schema = {
      oneOf: [{ $ref: "#/$defs/Cat" }],
      discriminator: Pet.discriminator,
      $defs: { Cat: createObject({ kind: { type: "string" } }) },
    };
    const { findings } = await fuzz(
      { name: "pets", schema, subjects: { subject: () => 1 }, reference: () => 2 },
      { runs: 20, seed: 1, fixtures: createProject() },
    );
    expect(findings.map((finding) => finding.case)).toEqual([{ kind: "Cat" }]);
  });
});

describe("patterns of other languages", () => {
  test.each([
    [String.raw`\A[a-z]{2}\Z`, /^[a-z]{2}$/, /^[a-z]{2}\n?$/],
    [String.raw`^\p{Alnum}{3}\z`, /^[A-Za-z0-9]{3}$/, /^[\p{Alpha}\p{Nd}]{3}$/u],
    [String.raw`^[^[:alpha:]]{2}\z`, /^\P{Alpha}{2}$/u, /^[^A-Za-z]{2}$/u],
    [String.raw`\A[[:upper:]_]\p{Punct}\z`, /^[A-Z_][!-/:-@[-`{-~]$/, /^[\p{Upper}_][\p{P}\p{S}]$/u],
    [String.raw`(?i)^ab[c-e]\z`, /^ab[c-e]$/i],
    [String.raw`^a(?i)b\z`, /^a[bB]$/],
    [String.raw`^(?P<x>[ab])-(?P=x)\z`, /^([ab])-\1$/],
    [String.raw`^\Qa.b*\E\z`, /^a\.b\*$/],
    [String.raw`(?s)^a.\z`, /^a.$/su],
    ["(?x) ^ a \\d # digit\n\\z", /^a\d$/],
    [String.raw`^[\w-.\p{Greek}]\pL\z`, /^[\w.\p{sc=Greek}-]\p{L}$/u],
    [String.raw`^[a-f&&[^c]]\x{1F600}\z`, /^[abdef]😀$/u],
    [String.raw`^[\p{IsAlphabetic}\_[]\z`, /^[\p{Alpha}_[]$/u],
    [String.raw`^a++b{,2}\z`, /^a+b{0,2}$/],
    ["/^[a-c]{2}$/i", /^[a-c]{2}$/i, /^[a-c]{2}\n?$/i],
  ])("%s", (pattern, narrow, wide = narrow) => {
    const node = schemaOf({ type: "string", pattern });
    expect(generateValues(node).filter((value) => !narrow.test(value))).toEqual([]);
    expect(generateValues(node, "invalid").filter((value) => typeof value === "string" && wide.test(value))).toEqual(
      [],
    );
  });

  test("a case-insensitive pattern yields both cases", () => {
    expect(new Set(generateValues(schemaOf({ type: "string", pattern: "(?i)^x$" })))).toEqual(new Set(["x", "X"]));
  });

  test.each([
    [String.raw`\p{InGreek}`, "InGreek"],
    [String.raw`^\h+`, String.raw`\h is not supported`],
    ["(?U)a+", "the flag U"],
    ["a{2}+", "possessive quantifier {2}+"],
  ])("%s is an error that names the construct", (pattern, construct) => {
    expect(() => schemaOf({ pattern })).toThrow(construct);
  });
});

describe("formats", () => {
  test.each([
    ["uuid4", (value) => /^.{14}4.{4}[89ab].{16}$/.test(value)],
    ["byte", (value) => Buffer.from(value, "base64").toString("base64") === value],
    ["json-string", (value) => JSON.parse(value) !== undefined],
    ["int64", (value) => BigInt.asIntN(64, BigInt(value)).toString() === value],
    ["jwt", (value) => JSON.parse(Buffer.from(value.split(".")[0], "base64url")).alg === "HS256"],
    ["zoneinfo", (timeZone) => Boolean(new Intl.DateTimeFormat("en", { timeZone }))],
  ])("%s constrains valid values, and labels no string invalid", (format, isMember) => {
    const node = schemaOf({ type: "string", format });
    expect(generateValues(node).filter((value) => !isMember(value))).toEqual([]);
    expect(generateValues(node, "invalid").filter((value) => typeof value === "string")).toEqual([]);
  });

  test.each([["^k\\d$"], [/^K\d$/i], [{ enum: ["k1", "k2"] }]])("a user's format %s is asserted", (sku) => {
    const node = schemaOf({ type: "string", format: "sku" }, { formats: { sku } });
    expect(generateValues(node).filter((value) => !/^k\d$/i.test(value))).toEqual([]);
    expect([isValid(node, "k1"), isValid(node, "x"), getSchemaWarnings(node)]).toEqual([true, false, []]);
  });

  test("an unknown format has a warning", () => {
    expect(getSchemaWarnings(schemaOf({ type: "string", format: "sku" }))).toEqual([
      expect.stringContaining('"sku" is unknown'),
    ]);
  });
});

describe("Kubernetes", () => {
  const addValidationRules = (schema, ...rules) => ({
    ...schema,
    "x-kubernetes-validations": rules.map((rule) => ({ rule })),
  });
  const INTEGER = { type: "integer" };
  const STRING = { type: "string" };

  test.each([
    [
      addValidationRules(createObject({ low: INTEGER, high: INTEGER }), "self.low < self.high"),
      ({ low, high }) => low < high,
    ],
    [
      addValidationRules(STRING, "self.startsWith('s3://') && size(self) < 9"),
      (value) => /^s3:\/\/.{0,3}$/su.test(value),
    ],
    [addValidationRules(STRING, "self.matches('(?i)^ab$')", "self == oldSelf"), (value) => /^ab$/i.test(value)],
    [
      addValidationRules(
        createObject({ type: { enum: ["A", "B"] }, "a-b": STRING }, ["type"]),
        "self.type == 'A' ? has(self.a__dash__b) : !has(self.a__dash__b)",
      ),
      (value) => (value.type === "A") === "a-b" in value,
    ],
    [
      addValidationRules({ type: "array", items: INTEGER, minItems: 2 }, "self.isSorted()"),
      (items) => items.every((item, index) => !(items[index - 1] > item)),
    ],
    [
      {
        type: "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["key"],
        items: createObject({ key: { enum: [1, 2, 3] }, value: INTEGER }),
      },
      (items) => new Set(items.map(({ key }) => key)).size === items.length,
    ],
    [
      { type: "array", "x-kubernetes-list-type": "set", items: { enum: [1, 2] } },
      (items) => new Set(items).size === items.length,
    ],
    [{ type: "string", format: "duration" }, (value) => /^\d+[a-z]+$/.test(value)],
    [createObject({ a: INTEGER }), (value) => Object.keys(value).join() === "a"],
  ])("%j", (schema, isExpected) => {
    const values = generateValues(compileResource(createObject({ spec: schema }))).map(({ spec }) => spec);
    expect(values.filter((value) => !isExpected(value))).toEqual([]);
    expect(new Set(values.map((value) => JSON.stringify(value))).size).toBeGreaterThan(2);
  });

  test("a CEL rule is asserted, with defaults applied, and has invalid cases", () => {
    const node = compileResource(
      addValidationRules(
        createObject({ low: { ...INTEGER, default: 5 }, high: INTEGER }, ["high"]),
        "self.low <= self.high",
      ),
    );
    expect([{ high: 5 }, { high: 4 }, { low: 1, high: 4, pruned: 1 }].map((value) => isValid(node, value))).toEqual([
      true,
      false,
      true,
    ]);
    const cases = generateNodeCases(node, "invalid", 60).filter(({ rule }) => rule.includes("self.low"));
    expect(cases.length).toBeGreaterThan(0);
    expect(cases.filter(({ case: { low = 5, high } }) => low <= high)).toEqual([]);
  });

  test("a field whose rule cannot be evaluated is accepted, but not generated", () => {
    const node = compileResource(createObject({ size: addValidationRules(STRING, "isQuantity(self)") }, []));
    expect(getSchemaWarnings(node).join()).toContain("isQuantity(self)");
    expect(generateValues(node, "valid", 20)).toEqual(Array(20).fill({}));
    expect(isValid(interpretSchema(node, "lenient"), { size: "1Gi" })).toBe(true);
  });

  test("a resource has the kind and version of its definition", () => {
    const node = compileResource(createObject({ apiVersion: STRING, kind: STRING, metadata: { type: "object" } }, []));
    for (const value of generateValues(node, "valid", 10))
      expect(value).toEqual({ apiVersion: "a.test/v1", kind: "Kiln", metadata: { name: expect.any(String) } });
  });
});
