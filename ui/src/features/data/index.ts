export { BackupAlert } from "./BackupAlert";
export { DataCare } from "./DataCare";
export { EraseButton, ErasedNotice } from "./Erasing";
export { Recovery } from "./Recovery";
