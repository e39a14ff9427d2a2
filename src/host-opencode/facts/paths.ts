import { homedir } from "node:os";
import { posix } from "node:path";

const DRIVE = /^[a-z]:\//i;

/** An absolute path with `/` for its separator, whichever system the session ran on. */
export function resolvePath(directory: string, path: string): string {
  const written = withSlashes(path.replace(/^~(?=$|[/\\])/, homedir));
  const isAbsolute = written.startsWith("/") || DRIVE.test(written);
  const resolved = posix.normalize(isAbsolute ? written : `${withSlashes(directory)}/${written}`);
  return resolved.replace(DRIVE, (drive) => drive.toUpperCase()).replace(/(?<=[^:])\/$/, "");
}

/** The path as a user would write it: relative when it lies in the project. */
export function displayPath(directory: string, path: string): string {
  const project = resolvePath(directory, ".");
  if (path === project) return ".";
  return path.startsWith(`${project}/`) ? path.slice(project.length + 1) : path;
}

function withSlashes(path: string): string {
  return path.replaceAll("\\", "/");
}
