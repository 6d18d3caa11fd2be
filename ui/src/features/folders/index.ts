export { DraftDialog, FileNotice } from "./FileNotice";
export { WatchedFolders } from "./WatchedFolders";
