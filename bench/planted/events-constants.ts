/** The patterns and enums of the event contract, shared by the validator and the fast-check arbitraries. */

export const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-[1-8][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
export const IDENTIFIER = /^[A-Za-z0-9][A-Za-z0-9._:/-]{0,127}$/;
const LABEL = "[A-Za-z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?";
const PATH = "[A-Za-z0-9._~:/-]*";
export const SOURCE = new RegExp(
  `^(?:urn:[A-Za-z0-9][A-Za-z0-9-]{0,31}:[A-Za-z0-9]${PATH}|https://${LABEL}(?:\\.${LABEL})*(?:/${PATH})?)$`,
);
export const SCENARIOS = (
  "science agents people robotics payments supply-chain healthcare manufacturing agriculture real-estate " +
  "creative enterprise custom"
).split(" ");
export const ACTOR_KINDS = "agent person robot service organization".split(" ");
export const EVIDENCE = "artifact_digest test_report review_record execution_trace measurement source_reference".split(
  " ",
);
