/** Converts `text` to a portable file name component: as many trailing words as fit in `lengthMax`. */
export function toSlug(text: string, lengthMax = 32): string {
  const slug = (text.toLowerCase().match(/[a-z0-9]+/g) ?? ["x"]).join("-");
  if (slug.length <= lengthMax) return slug;
  const separatorIndex = slug.indexOf("-", slug.length - lengthMax - 1);
  return slug.slice(separatorIndex === -1 ? -lengthMax : separatorIndex + 1);
}
