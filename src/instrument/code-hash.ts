/** The 32-bit hashes by which the blocks of two versions are matched. */

/** Names up to this length are excluded from hashes, because a minifier assigns them arbitrarily. */
export const MINIFIED_NAME_LENGTH_MAX = 2;

const stringHashes = new Map<string, number>();

export function mixHash(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return ((product ^ (product >>> 15)) + 0x7f4a7c15) | 0;
}

export function hashString(text: string): number {
  let hash = stringHashes.get(text);
  if (hash !== undefined) return hash;
  hash = 0;
  for (let index = 0; index < text.length; index++) hash = mixHash(hash, text.charCodeAt(index));
  stringHashes.set(text, hash);
  return hash;
}
