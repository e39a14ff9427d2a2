import { homedir } from "node:os";
import { posix } from "node:path";

const DRIVE = /^[a-z]:\//i;
/** How Git Bash, WSL and Cygwin write a Windows drive. */
const MOUNTED_DRIVE = /^(\/mnt|\/cygdrive)?\/([a-z])(?:\/|$)/i;

/** An absolute path with `/` for its separator, whichever system the session ran on. */
export function resolvePath(directory: string, path: string): string {
  const written = onDriveOf(directory, withSlashes(path.replace(/^~(?=$|[/\\])/, homedir)));
  const isAbsolute = written.startsWith("/") || DRIVE.test(written);
  const joined = isAbsolute ? written : `${withSlashes(directory)}/${written}`;
  // Few paths need normalising, and a command line can name thousands.
  const resolved = /\/[./]|\/$/.test(joined) ? posix.normalize(joined).replace(/(?<=[^:])\/$/, "") : joined;
  return resolved.replace(DRIVE, (drive) => drive.toUpperCase());
}

/** The path as a user would write it: relative when it lies in the project. */
export function displayPath(directory: string, path: string): string {
  const project = resolvePath(directory, ".");
  if (path === project) return ".";
  return path.startsWith(`${project}/`) ? path.slice(project.length + 1) : path;
}

/** A path on a Windows drive, in the form that `directory` has. */
function onDriveOf(directory: string, path: string): string {
  const plain = path.replace(/^\/\/[?.]\//, "");
  if (/^[a-z]:/i.test(directory)) return plain.replace(MOUNTED_DRIVE, "$2:/");
  const mounted = DRIVE.test(plain) && MOUNTED_DRIVE.exec(directory);
  return mounted ? `${mounted[1] ?? ""}/${plain.charAt(0).toLowerCase()}${plain.slice(2)}` : plain;
}

function withSlashes(path: string): string {
  return path.replaceAll("\\", "/");
}
