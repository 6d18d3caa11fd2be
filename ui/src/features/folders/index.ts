export { FileNotice, useWaitingFiles, WaitingFileRow } from "./FileNotice";
export { WatchedFolders } from "./WatchedFolders";
