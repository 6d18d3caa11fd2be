export { CommentMark, CommentsToggle } from "./buttons";
export { CommentsPanel } from "./CommentsPanel";
export { FeedbackPreview, UnsentPreview } from "./Feedback";
export { toggleComments, useCommentsOpen } from "./state";
export { sendUnsent } from "./unsent";
