export { EraseButton, ErasedNotice } from "./Erasing";
export { Maintenance } from "./Maintenance";
export { Recovery } from "./Recovery";
