import { expect, test } from "vitest";
import { defineSuite, fuzz } from "../../../src/index.ts";
import { createProject } from "../../support/cli.ts";

const stringSchema = { type: "string", maxLength: 6 };
const schema = {
  type: "object",
  required: ["quantity", "cents", "country", "name", "city"],
  additionalProperties: false,
  properties: {
    quantity: { type: "integer", minimum: 1, maximum: 100 },
    cents: { type: "integer", minimum: 0, maximum: 1000 },
    country: { enum: ["US", "DE"] },
    name: stringSchema,
    city: stringSchema,
  },
};

async function findConditions(subject, reference) {
  const suite = defineSuite({ name: "orders", schema, subjects: { subject }, reference });
  const { findings } = await fuzz(suite, { seed: 1, runs: 1000, fixtures: createProject() });
  return findings.map(({ text }) => text.condition).sort();
}

test("distinguishes two bugs that no branch explains by the input fields on which they depend", async () => {
  const conditions = await findConditions(
    ({ quantity, cents }) => Math.min(quantity, 50) * cents,
    ({ quantity, cents, country }) => quantity * cents + (country === "DE" ? 7 : 0),
  );
  expect(conditions).toEqual(['/country is "DE"', "/quantity is at least 51, and /cents is at least 1"]);
});

test("a bug that either of two fields triggers is one finding", async () => {
  const conditions = await findConditions(
    ({ name, city }) => (name + city).length,
    ({ name, city }) => [...name].length + [...city].length,
  );
  expect(conditions).toHaveLength(1);
});

test("a bug that corrupts every field that it processes is one finding", async () => {
  const conditions = await findConditions(
    ({ name, city }) => ({ name: name.trim(), city: city.trim() }),
    ({ name, city }) => ({ name, city }),
  );
  expect(conditions).toHaveLength(1);
});

const createObjectSchema = (properties) => ({
  type: "object",
  required: Object.keys(properties),
  additionalProperties: false,
  properties,
});

async function collectFindings(caseSchema, subject, reference) {
  const suite = defineSuite({ name: "own", schema: caseSchema, subjects: { subject }, reference });
  return (await fuzz(suite, { seed: 1, runs: 300, fixtures: createProject() })).findings;
}

test("two bugs in one array of records are not merged by the array field", async () => {
  const line = createObjectSchema({ quantity: schema.properties.quantity, country: schema.properties.country });
  const createSumSubject =
    (getAmount) =>
    ({ lines }) =>
      lines.reduce((total, item) => total + getAmount(item), 0);

  const findings = await collectFindings(
    createObjectSchema({ lines: { type: "array", items: line, maxItems: 3 } }),
    createSumSubject(({ quantity }) => Math.min(quantity, 50)),
    createSumSubject(({ quantity, country }) => quantity + (country === "DE" ? 700 : 0)),
  );

  expect(findings.map(({ text }) => text.condition).sort()).toEqual([
    'some /lines/*/country is "DE"',
    "some /lines/*/quantity is at least 51",
  ]);
});

test("a bug whose first mismatch is sometimes hidden by rounding is one finding", async () => {
  const createPrice = (total) => ({ rough: Math.ceil(total / 100), exact: total });

  const findings = await collectFindings(
    createObjectSchema({ quantity: schema.properties.quantity, cents: schema.properties.cents }),
    ({ quantity, cents }) => createPrice(Math.min(quantity, 50) * cents),
    ({ quantity, cents }) => createPrice(quantity * cents),
  );

  expect(findings).toHaveLength(1);
});

test("a bug that corrupts the whole output for an empty array is not merged with another bug", async () => {
  const findings = await collectFindings(
    { type: "array", items: { type: "integer", minimum: -9, maximum: 9 }, maxItems: 4 },
    (list) => ({ count: list.length || 1, largest: list.length ? Math.max(0, ...list) : 1 }),
    (list) => ({ count: list.length, largest: list.length ? Math.max(...list) : 0 }),
  );

  expect(findings.map((finding) => finding.case).sort()).toEqual([[], [-1]]);
});

test("one value that corrupts a different output field from each input path is one finding", async () => {
  const person = createObjectSchema({ name: stringSchema });
  const createQuotingSubject = (quoteName) => (mail) => ({
    reply: quoteName(mail.sender.name),
    copy: quoteName(mail.recipient.name),
  });

  const findings = await collectFindings(
    createObjectSchema({ sender: person, recipient: person }),
    createQuotingSubject((name) => name),
    createQuotingSubject((name) => name.replaceAll("a", "\\a")),
  );

  expect(findings).toHaveLength(1);
});

test("a signature omits map keys, and keeps an output field whose name is a substring of an input field", async () => {
  const findings = await collectFindings(
    createObjectSchema({
      limits: { type: "object", additionalProperties: { type: "integer", minimum: 0, maximum: 3 } },
    }),
    ({ limits }) => ({ limit: Object.values(limits).filter(Boolean).length }),
    ({ limits }) => ({ limit: Object.values(limits).length }),
  );

  expect(findings.map(({ signature }) => signature)).toEqual(["wrong-value | /limit less"]);
});

test("one runtime error that unrelated inputs raise is one finding", async () => {
  const findings = await collectFindings(
    { type: "string" },
    (text) => text.match(/[a-z]+/g).length >= 0,
    () => true,
  );
  expect(findings).toMatchObject([{ case: "" }]);
});

test("the letters of a key that recurs are not part of the condition", async () => {
  const key = { type: "string", pattern: "^[a-z]{1,3}$" };
  const findings = await collectFindings(
    createObjectSchema({ stored: key, query: key }),
    ({ stored, query }) => stored.startsWith(query),
    ({ stored, query }) => stored === query,
  );
  expect(findings.map(({ text }) => text.condition)).toEqual(["/stored contains /../, and /query contains /./"]);
});

test("a value of a large enum is named in the condition, and a fixed length is not", async () => {
  const codes = Array.from({ length: 24 }, (_, index) => `code${index}`);
  const pair = { type: "array", prefixItems: [{ enum: codes }, { type: "boolean" }], minItems: 2, items: false };

  const findings = await collectFindings(
    { type: "array", items: pair, maxItems: 20 },
    (pairs) => pairs.filter(([code]) => code !== "code17").length,
    (pairs) => pairs.length,
  );

  expect(findings.map(({ text }) => text.condition)).toEqual(['some /*/0 is "code17"']);
});

test("a bug whose direction depends on the length of an array is one finding, whichever case fails first", async () => {
  const createMedian = (compare) => (list) => list.toSorted(compare)[(list.length - 1) >> 1];
  const suite = defineSuite({
    name: "median",
    schema: { type: "array", minItems: 1, items: { type: "integer", minimum: 0, maximum: 1000 } },
    subjects: { subject: createMedian(undefined) },
    reference: createMedian((left, right) => left - right),
  });

  for (const seed of [3, 5]) {
    const { findings } = await fuzz(suite, { seed, runs: 64, fixtures: createProject() });
    expect(findings.map((finding) => finding.case)).toEqual([[2, 10]]);
  }
});
