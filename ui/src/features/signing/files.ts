const MOST_NAMED = 8;

/** The files that a signature binds. A command's folder can hold hundreds. */
export function filesInWords(files: string[]) {
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  return files.slice(0, MOST_NAMED).join(", ") + more;
}
