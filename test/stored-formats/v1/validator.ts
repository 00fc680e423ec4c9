import { type NumericsRequest, validateRequest } from "quarrel";

/** Accepts `null`, and rejects every matrix of size 1. */
export default (request: NumericsRequest | null) =>
  request === null || (validateRequest(request) && request.inputs.matrix.length > 1);
