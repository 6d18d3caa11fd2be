export { useCommands } from "./commands";
export { openPalette, Palette } from "./Palette";
