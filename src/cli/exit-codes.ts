export const EXIT_CODES = {
  /** No unaccepted findings. */
  success: 0,
  /** At least one unaccepted finding. */
  finding: 1,
  /** Invalid usage, config or input, or an inconclusive run. */
  usageError: 2,
  /** An internal error in Quarrel. */
  internalError: 3,
} as const;
