export interface Parcel {
  /** @asType integer @minimum 1 @maximum 30000 */
  weightGrams: number;
  isFragile?: boolean;
}

const BASE_CENTS = { domestic: 490, europe: 990, overseas: 1990 };

export type Zone = keyof typeof BASE_CENTS;

function computeParcelCents({ weightGrams, isFragile }: Parcel, zone: Zone): number {
  const surchargeCents = weightGrams < 2000 ? 0 : 300;
  return (BASE_CENTS[zone] + surchargeCents) * (isFragile ? 2 : 1);
}

export function computeShippingCents(parcels: Parcel[], zone: Zone): number {
  return parcels.reduce((totalCents, parcel) => totalCents + computeParcelCents(parcel, zone), 0);
}
