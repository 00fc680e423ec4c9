export interface Parcel {
  /** @asType integer @minimum 1 @maximum 30000 */
  weightGrams: number;
  isFragile?: boolean;
}

export type Zone = "domestic" | "europe" | "overseas";

export function computeShippingCents(parcels: Parcel[], zone: Zone): number {
  let totalCents = 0;
  for (const parcel of parcels) {
    let cents = 490;
    if (zone === "europe") cents = 990;
    if (zone === "overseas") cents = 1990;
    if (parcel.weightGrams > 2000) cents += 300;
    if (parcel.isFragile) cents *= 2;
    totalCents += cents;
  }
  return totalCents;
}
