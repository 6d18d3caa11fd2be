export { type Command, useCommands } from "./commands";
export { openPalette, Palette } from "./Palette";
