export function ImportHost() {
  return null;
}
export function ImportButton() {
  return null;
}
