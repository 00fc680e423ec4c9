/** These tests require curl and jq. */
import { execa } from "execa";
import { expect, test } from "vitest";
import { createContent, createDocument, fuzzApi, startServer, startService } from "../../support/api.ts";
import { createProject, runQuarrel } from "../../support/cli.ts";
import { createShop, REGRESSIONS, SHOP_DOCUMENT } from "../../support/shop/regressions.ts";

test("a finding reproduces with its curl commands on a new instance, and replays from its fixture", async () => {
  const edit = REGRESSIONS["a shipped order can be cancelled"];
  const [subject, reference] = [await startServer(await createShop(edit)), await startServer(await createShop())];
  const directory = createProject();
  const options = ["--openapi", SHOP_DOCUMENT, "--oracle", reference];
  const { stdout } = await runQuarrel(directory, [
    "fuzz",
    ...options,
    "--subject",
    subject,
    "--runs",
    "600",
    "--seed",
    "1",
    "--json",
  ]);
  const [finding] = JSON.parse(stdout).findings;
  const runCommands = async (url) =>
    (await execa("sh", ["-c", finding.text.case.replaceAll(subject, url)])).stdout.match(/(?<=HTTP\/1.1 )\d+/g).at(-1);
  expect([
    await runCommands(await startServer(await createShop(edit))),
    await runCommands(await startServer(await createShop())),
  ]).toEqual(["200", "409"]);

  const replay = async (...args) => (await runQuarrel(directory, ["replay", finding.fixture, ...args])).exitCode;
  expect(await replay(...options, "--subject", subject)).toBe(1);
  const [fixed, newReference] = [await startServer(await createShop()), await startServer(await createShop())];
  expect(await replay(...options.with(-1, newReference), "--subject", fixed)).toBe(0);
  expect(await replay(...options.slice(0, 2), "--subject", subject)).toBe(2);
});

test.each(["application/json", "application/x-www-form-urlencoded", "multipart/form-data"])(
  "curl sends the same %s body",
  async (mediaType) => {
    const text = "'\"$(echo)`\\n\0\n é😀%s";
    const schema = {
      type: "object",
      required: ["text"],
      additionalProperties: false,
      properties: { text: { enum: [text] } },
    };
    const document = createDocument({
      "/": { post: { requestBody: { required: true, ...createContent(schema, mediaType) } } },
    });
    const { url, requests } = await startService(() => [500, {}]);
    const { findings } = await fuzzApi(document, url, { runs: 1 });
    await execa("sh", ["-c", findings[0].text.case]);
    const parseBody = async ({ headers, body }) =>
      mediaType.endsWith("json")
        ? JSON.parse(body).text
        : (await new Response(body, { headers }).formData()).get("text");
    expect(requests.at(-1).headers["user-agent"]).toMatch(/^curl/);
    expect(await parseBody(requests.at(-1))).toBe(text);
  },
);
