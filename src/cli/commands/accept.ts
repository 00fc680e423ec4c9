import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { toDisplayPath } from "../../fixtures/finding.ts";
import {
  acceptFixture,
  isFixtureSet,
  readFixture,
  readFixturesIfPresent,
  type StoredFixture,
} from "../../fixtures/fixture.ts";
import { toSingleLine } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";

function isFixturePath(id: string): boolean {
  return id.endsWith(".json") && existsSync(id);
}

function findFixture(id: string, directory: string, fixtures: readonly StoredFixture[]): StoredFixture {
  if (isFixturePath(id)) return readFixture(id);
  const matches = fixtures.filter(({ fixture }) => fixture.id === id);
  if (matches.length > 0 && isFixtureSet(matches[0].file)) {
    const file = toDisplayPath(matches[0].file);
    throw new UsageError(`${file}: ${id} is not a finding. If it fails, "quarrel fuzz" reports it as one.`);
  }
  if (matches.length === 1) return matches[0];
  if (matches.length === 0) throw new UsageError(`No fixture under ${toDisplayPath(directory)} has the id "${id}".`);
  throw new UsageError(
    `The id "${id}" is in ${matches.map(({ file }) => toDisplayPath(file)).join(" and ")}. Specify the path of one file.`,
  );
}

export default async function runAcceptCommand(
  ids: readonly string[],
  options: SharedOptions & { readonly reason: string },
): Promise<number> {
  const reason = options.reason.trim();
  if (reason === "")
    throw new UsageError("--reason must be a non-empty string that explains why the finding is accepted.");
  const { fixtures: directory } = await resolveSetup(options);
  const fixtures = ids.every(isFixturePath) ? [] : readFixturesIfPresent(directory);
  const selectedFixtures = new Map(
    ids.map((id) => findFixture(id, directory, fixtures)).map((stored) => [resolve(stored.file), stored]),
  );
  for (const [file, stored] of selectedFixtures) {
    acceptFixture(stored, reason);
    console.log(`Accepted ${toSingleLine(toDisplayPath(file))}`);
  }
  return EXIT_CODES.success;
}
