export { FolderField } from "./FolderField";
export { KeyDialog } from "./KeyDialog";
export { ensureSetUp, useSetup, withKey } from "./key";
