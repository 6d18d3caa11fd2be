export { ApprovalHost } from "./ApprovalHost";
