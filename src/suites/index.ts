import type { AnySuite, SuiteSettings } from "../core/suite.ts";

type SuiteModule = { readonly default: (settings: SuiteSettings) => AnySuite };

/** The built-in suites, loaded lazily. */
export const BUILT_IN_SUITES: Readonly<Record<string, () => Promise<SuiteModule>>> = {
  numerics: () => import("./numerics/suite.ts"),
  requests: () => import("./requests/suite.ts"),
  events: () => import("./events/suite.ts"),
  validators: () => import("./validators/suite.ts"),
  vectors: () => import("./vectors/suite.ts"),
  predicates: () => import("./predicates/suite.ts"),
  runner: () => import("./runner/suite.ts"),
};
