export { InboxPage } from "./InboxPage";
export { InboxSection } from "./InboxSection";
export { useInbox } from "./kinds";
