export { answer, type Comments } from "./answer";
export { EvidenceButton } from "./EvidenceButton";
export { openTeamFile } from "./files";
export { People } from "./People";
export { Policy } from "./Policy";
export { TeamHost } from "./TeamHost";
