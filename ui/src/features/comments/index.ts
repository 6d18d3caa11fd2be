export { CommentMark, CommentsToggle } from "./buttons";
export { CommentsPanel } from "./CommentsPanel";
export { FeedbackPreview } from "./Feedback";
export { toggleComments, useCommentsOpen } from "./state";
