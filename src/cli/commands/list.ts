import { styleText } from "node:util";
import { getSuiteNames, loadSuite } from "../../config/targets.ts";
import { formatTable } from "../../report/terminal.ts";
import { toSingleLine } from "../../report/text.ts";
import { EXIT_CODES } from "../exit-codes.ts";
import { printJson } from "../output.ts";
import { resolveSetup, type SharedOptions } from "../setup.ts";

export default async function runListCommand(options: SharedOptions): Promise<number> {
  const { selection, config } = await resolveSetup(options);
  const loadedSuites = await Promise.all(getSuiteNames(config).map((name) => loadSuite(name, selection, config)));
  const suites = loadedSuites.map(({ name, summary = "", subjects }) => ({
    name,
    summary,
    subjects: subjects.map((entry) => ({
      name: entry.name,
      summary: entry.summary ?? "",
      isDefault: entry.isDefault,
      missing: entry.getUnavailableReason?.(),
    })),
  }));
  if (options.json) {
    printJson({ suites });
    return EXIT_CODES.success;
  }
  for (const { name, summary, subjects } of suites) {
    const rows = subjects.map(({ name, summary, isDefault, missing }) =>
      [name, missing ? `unavailable: ${missing}` : isDefault ? summary : `${summary} (with --subject only)`].map(
        toSingleLine,
      ),
    );
    console.log(
      [
        `${styleText("bold", name)}: ${toSingleLine(summary)}`,
        ...(rows.length > 0 ? formatTable(rows, 2) : []),
        "",
      ].join("\n"),
    );
  }
  return EXIT_CODES.success;
}
