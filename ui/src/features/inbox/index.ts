export { InboxPage, ReadInboxAhead } from "./InboxPage";
export { InboxSection } from "./InboxSection";
export { useInbox } from "./kinds";
