import { existsSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { create } from "tar";
import type { TestProject } from "vitest/node";
import { CHECKOUT, scratchFolder } from "../files.ts";
import { serveOnLoopback } from "../loopback.ts";
import { packCheckout } from "./checkout.ts";

declare module "vitest" {
  interface ProvidedContext {
    registry: string;
  }
}

interface Release {
  manifest: any;
  tarball(): Promise<Buffer>;
}

const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

function release(folder: string, pack: () => Promise<Buffer>): Release {
  let packed: Promise<Buffer>;
  return { manifest: readJson(folder, "package.json"), tarball: () => (packed ??= pack()) };
}

/** Every package that `npm ci` installed for production, packed again from `node_modules`. */
function dependencies() {
  const filter = (path: string) => !path.includes("node_modules");
  return Object.entries<any>(readJson(CHECKOUT, "package-lock.json").packages)
    .filter(([path, { dev }]) => path && !dev && existsSync(join(CHECKOUT, path)))
    .map(([path]) => join(CHECKOUT, path))
    .map((cwd) => release(cwd, () => buffer(create({ cwd, prefix: "package", filter }, ["."]))));
}

function packument(name: string, releases: Release[], url: string) {
  const versions = releases.map(({ manifest }) => [
    manifest.version,
    { ...manifest, dist: { tarball: `${url}/${name}/-/${manifest.version}.tgz` } },
  ]);
  return { name, "dist-tags": { latest: versions[0][0] }, versions: Object.fromEntries(versions) };
}

/**
 * Vitest's global setup: an npm registry on loopback with this package and its dependencies.
 * It packs on demand and once, so tests that install nothing pay nothing.
 */
export default async function serveRegistry(project: TestProject) {
  const folder = scratchFolder();
  const all = [release(CHECKOUT, async () => readFile(await packCheckout(folder))), ...dependencies()];

  async function answer(path: string) {
    const [name, file] = decodeURIComponent(path).slice(1).split("/-/");
    const releases = all.filter(({ manifest }) => manifest.name === name);
    if (file) return releases.find(({ manifest }) => file === `${manifest.version}.tgz`)?.tarball();
    return releases.length ? JSON.stringify(packument(name, releases, server.url)) : undefined;
  }

  const server = await serveOnLoopback((request, response) =>
    answer(request.url!).then(
      (body) => response.writeHead(body ? 200 : 404).end(body),
      (error) => response.writeHead(500).end(error.message),
    ),
  );
  project.provide("registry", server.url);
  return () => {
    server.close();
    rmSync(folder, { recursive: true, force: true });
  };
}
