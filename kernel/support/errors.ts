export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** True when a file operation failed because nothing is at the path. */
export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "ENOENT" || code === "ENOTDIR";
}
