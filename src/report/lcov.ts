/** The coverage of a run as an LCOV tracefile. Each count is 0 or 1. */
import { type Coverage, type FileCoverage, getUnreachedLines } from "../core/coverage.ts";
import { countTakenBranches } from "./coverage.ts";

function listFileRecords(coverage: FileCoverage): string[] {
  const { file, executableLines, branches } = coverage;
  const unreached = getUnreachedLines(coverage);
  const branchRecords = [...Map.groupBy(branches, ({ group }) => group)].flatMap(([group, groupBranches]) => {
    // LCOV identifies a group by its line, and has "-" for the branches of a construct that was not executed.
    const [{ line }] = groupBranches;
    const untakenCount = countTakenBranches(groupBranches) > 0 ? "0" : "-";
    return groupBranches.map(({ isTaken }, index) => `BRDA:${line},${group},${index},${isTaken ? 1 : untakenCount}`);
  });
  return [
    "TN:quarrel",
    `SF:${file.replace(/[\r\n]/g, " ")}`,
    ...branchRecords,
    `BRF:${branches.length}`,
    `BRH:${countTakenBranches(branches)}`,
    ...executableLines.map((line) => `DA:${line},${unreached.has(line) ? 0 : 1}`),
    `LF:${executableLines.length}`,
    `LH:${executableLines.filter((line) => !unreached.has(line)).length}`,
    "end_of_record",
  ];
}

export function renderLcov({ files }: Coverage): string {
  return `${files.flatMap(listFileRecords).join("\n")}\n`;
}
