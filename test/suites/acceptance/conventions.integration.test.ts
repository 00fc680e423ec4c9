import { expect, test } from "vitest";
import { measureEvent } from "../../../oracles/events/metrics.ts";
import { validateEvent } from "../../../src/evaluators/events.ts";
import createEventsSuite from "../../../src/suites/events/suite.ts";
import { fuzzFunction, memoizeSuite } from "../../support/planted-bugs.ts";

const defaultSuite = memoizeSuite(createEventsSuite());
const CONVENTIONS = [
  [{ rootDepth: 1 }, "rootDepth: 1"],
  [{ rootDepth: 1, scalarsHaveDepth: false }, "rootDepth: 1, scalarsHaveDepth: false"],
  [{ keysAreNodes: true }, "keysAreNodes: true"],
  [{ containersAreNodes: false }, "containersAreNodes: false"],
];

test.each([
  [{}, 2, 5],
  [{ rootDepth: 1 }, 3, 5],
  [{ scalarsHaveDepth: false }, 1, 5],
  [{ keysAreNodes: true }, 2, 7],
  [{ containersAreNodes: false }, 2, 3],
])("under %j, an example has depth %i and %i nodes", (conventions, depth, nodes) => {
  expect(measureEvent({ a: [null, "ab"], b: 1 }, conventions)).toMatchObject({ depth, nodes });
});

test.each(CONVENTIONS)(
  "a validator with %j has one finding that names the setting, and none with it",
  async (conventions, setting) => {
    const run = (event) => validateEvent(event, conventions);
    const { findings } = await fuzzFunction(defaultSuite, run, 600);
    const configured = await fuzzFunction(createEventsSuite({ settings: { events: conventions } }), run, 600);

    expect(findings.map(({ explanation }) => explanation)).toEqual([
      expect.stringContaining(`settings.events to { ${setting} }`),
    ]);
    expect(configured.verdicts.pass).toBe(600);
  },
);

test.each(CONVENTIONS)(
  "with %j, a wrong limit is found, and is not attributed to a counting convention",
  async (conventions) => {
    const limits = "rootDepth" in conventions ? { depth: 14 } : { nodes: 513 };
    const suite = createEventsSuite({ settings: { events: conventions } });
    const { findings } = await fuzzFunction(suite, (event) => validateEvent(event, { ...conventions, ...limits }), 600);

    expect(findings.map(({ signature }) => signature)).toEqual(Object.keys(limits));
  },
);
