import { execFile } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { CHECKOUT } from "../files.ts";

/** Resolves to what the command printed. If it fails, the error holds both of its streams. */
export async function run(command: string, args: string[], cwd: string, env = process.env) {
  try {
    return (await promisify(execFile)(command, args, { cwd, env })).stdout;
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** The same for an agent, which would wait for input. It gives both streams. */
export const runToEnd = (command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv) =>
  run("sh", ["-c", 'exec "$@" </dev/null 2>&1', "sh", command, ...args], cwd, env);

function copyCheckout(folder: string) {
  const filter = (path: string) => ![".git", "dist", "node_modules"].includes(basename(path));
  cpSync(CHECKOUT, folder, { recursive: true, filter });
}

/** Compiles and packs a copy of the working tree in `folder`, and returns the tarball's path. */
export async function packCheckout(folder: string) {
  copyCheckout(folder);
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "node_modules"), "junction");
  // The output is the same without checking, which `npm run typecheck` does.
  await run("npm", ["run", "compile", "--", "--noCheck"], folder);
  const [{ filename }] = JSON.parse(await run("npm", ["pack", "--json"], folder));
  return join(folder, filename);
}

/** Commits a copy of the working tree to a new repository in `folder`, and returns its git URL. */
export async function commitCheckout(folder: string) {
  copyCheckout(folder);
  const env = { PATH: process.env.PATH, HOME: folder };
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  await run("git", ["init"], folder, env);
  await run("git", ["add", "."], folder, env);
  await run("git", [...author, "commit", "--message", "Snapshot"], folder, env);
  return `git+${pathToFileURL(folder).href}`;
}
