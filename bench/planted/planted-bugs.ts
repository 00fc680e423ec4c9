/** A reference implementation with bugs that can be enabled one at a time. */
export interface PlantedBugs<Case, Bug extends string = string> {
  /** A failing case for each bug. The searches do not receive these. */
  readonly witnesses: Readonly<Record<Bug, Case>>;
  /** Returns the reference implementation if `bug` is undefined. */
  createSubject(bug?: Bug): (input: Case) => unknown;
}
