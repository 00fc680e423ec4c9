export interface Entry {
  /** @maxLength 12 */
  name: string;
  /** @asType integer @minimum 0 @maximum 20 */
  points: number;
  /** @asType integer @minimum 0 @maximum 3 */
  penaltyCount?: number;
  isDisqualified?: boolean;
}

export interface Contest {
  /** @maxItems 8 */
  entries: Entry[];
}

export interface RankingOptions {
  /** Largest rank in the result. @asType integer @minimum 1 @maximum 8 */
  maxRank: number;
  /** After a tie for rank 1, "dense" continues at 2 and "competition" at 3. */
  method: "dense" | "competition";
}

export interface Standing {
  rank: number;
  name: string;
  score: number;
}

const PENALTY_POINTS = 2;

function formatName(name: string): string {
  return name.trim() || "Anonymous";
}

function computeScore(entry: Entry): number {
  const score = entry.points - (entry.penaltyCount ?? 0) * PENALTY_POINTS;
  return Math.max(0, score);
}

function compareNames(left: string, right: string): number {
  const leftKey = left.toLowerCase();
  const rightKey = right.toLowerCase();
  return Number(leftKey > rightKey) - Number(leftKey < rightKey);
}

/** Ranks the eligible entries by descending score. Ties share a rank, and are sorted by case-insensitive name. */
export function rankEntries(contest: Contest, options: RankingOptions): Standing[] {
  const rows = contest.entries
    .filter((entry) => !entry.isDisqualified)
    .map((entry) => ({ name: formatName(entry.name), score: computeScore(entry) }))
    .sort((left, right) => right.score - left.score || compareNames(left.name, right.name));
  const standings: Standing[] = [];
  let rank = 0;
  let previousScore = -Infinity;
  for (const [index, row] of rows.entries()) {
    if (row.score !== previousScore) rank = options.method === "dense" ? rank + 1 : index + 1;
    if (rank > options.maxRank) break;
    standings.push({ rank, ...row });
    previousScore = row.score;
  }
  return standings;
}
