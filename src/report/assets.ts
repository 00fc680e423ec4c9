import { createRequire } from "node:module";

export function resolveAssetPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#assets/${name}`);
}
