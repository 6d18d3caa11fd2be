export { EvidenceButton } from "./EvidenceButton";
export { openTeamFile } from "./files";
export { People } from "./People";
export { Policy } from "./Policy";
export { PolicyStanding, useSigning } from "./PolicyStanding";
export { RunPolicy } from "./RunPolicy";
export { SendButton } from "./SendButton";
export { TeamHost } from "./TeamHost";
export { useWaitingRemote, WaitingRemote } from "./WaitingRemote";
