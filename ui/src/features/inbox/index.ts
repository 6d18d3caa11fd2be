export { InboxPage } from "./InboxPage";
export { useInbox } from "./queries";
