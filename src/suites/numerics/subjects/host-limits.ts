import { UsageError } from "../../../core/errors.ts";
import { isObject, type Json } from "../../../core/json.ts";
import type { HostLimitsMode } from "../../../executors/exec.ts";

/** Returns the mode that `settings.numerics` selects for `exec:` engines. Only Linux enforces a limit on address space. */
export function parseHostLimitsMode(setting: Json = {}): HostLimitsMode | undefined {
  const isValid =
    isObject(setting) &&
    Object.entries(setting).every(([name, value]) => name === "hostLimits" && typeof value === "boolean");
  if (!isValid) throw new UsageError("settings.numerics must be { hostLimits: true } or { hostLimits: false }.");
  const isLinux = process.platform === "linux";
  if (setting.hostLimits === undefined) return isLinux ? "fallback" : undefined;
  if (setting.hostLimits && !isLinux) throw new UsageError("settings.numerics.hostLimits requires Linux.");
  return setting.hostLimits ? "enforce" : undefined;
}
