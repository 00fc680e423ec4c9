import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createProgramEntries } from "../../../../src/suites/numerics/subjects/programs.ts";

beforeEach(() => void vi.stubEnv("QUARREL_OCTAVE", "").stubEnv("QUARREL_PYTHON", ""));
afterEach(() => vi.unstubAllEnvs());

test("reports installation instructions for a missing engine", async () => {
  vi.stubEnv("PATH", "/absent");
  const [octave] = createProgramEntries({});
  expect(octave.getUnavailableReason?.()).toContain("apt-get install octave");
  await expect(octave.load()).rejects.toThrow("octave is not available: install GNU Octave");
});

test("reports an invalid path without falling back, and prefers the environment variable to the config", () => {
  vi.stubEnv("QUARREL_PYTHON", "/absent/from-variable");
  const programs = { octave: "/absent/octave", python: "/absent/from-config" };
  const [octave, , numpy] = createProgramEntries({ settings: { programs } });
  expect(octave.getUnavailableReason?.()).toMatch(/^\/absent\/octave is not GNU Octave/);
  expect(numpy.getUnavailableReason?.()).toMatch(/^\/absent\/from-variable is not Python with NumPy/);
});

test.each([
  ["octave", "settings.programs: must be an object"],
  [{ pyhton: "python3" }, "settings.programs.pyhton: no such setting. There are: octave, python."],
  [{ octave: 7 }, "settings.programs.octave: must be the path of a program."],
])("rejects the setting %j", (programs, message) => {
  expect(() => createProgramEntries({ settings: { programs } })).toThrow(message);
});
