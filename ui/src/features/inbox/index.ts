export { InboxPage } from "./InboxPage";
export { useWaitingCount } from "./useWaitingCount";
