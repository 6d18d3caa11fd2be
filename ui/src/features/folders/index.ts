export function WatchedFolders() {
  return null;
}
