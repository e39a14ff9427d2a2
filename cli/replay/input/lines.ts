import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { createGunzip, createZstdDecompress } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

/** The most that is parsed at once. A JavaScript string can hold about twice as much. */
export const MAX_JSON_CHARACTERS = 256_000_000;
export const TOO_LARGE = `too large: an export, or one line of a log, may hold at most ${MAX_JSON_CHARACTERS / 1e6} MB`;

type Chunks = AsyncIterable<Uint8Array>;

const UNPACKERS = [
  ["1f8b", createGunzip],
  ["28b52ffd", createZstdDecompress],
] as const;

/**
 * The lines of a file or pipe, unpacked and decoded as they are asked for. Only a line feed ends one, since
 * JSON can hold Unicode's other line breaks.
 */
export async function* linesOf(path: string): AsyncGenerator<string> {
  let unfinished = "";
  for await (const text of byFirstChunk(byFirstChunk(createReadStream(path), unpacked), decoded)) {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    if (unfinished.length > MAX_JSON_CHARACTERS) throw new Error(TOO_LARGE);
    yield* lines;
  }
  yield unfinished;
}

/** A pipe can be read only once, so the chunk that says how to read it is put back. */
async function* byFirstChunk<Item>(
  chunks: Chunks,
  convert: (first: Uint8Array, all: Chunks) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  const rest = chunks[Symbol.asyncIterator]();
  async function* all(first: Uint8Array): Chunks {
    yield first;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  try {
    const first = await rest.next();
    if (!first.done) yield* convert(first.value, all(first.value));
  } finally {
    await rest.return?.();
  }
}

function unpacked(first: Uint8Array, all: Chunks): Chunks {
  const opening = Buffer.from(first.subarray(0, 4)).toString("hex");
  const create = UNPACKERS.find(([signature]) => opening.startsWith(signature))?.[1];
  // An error reaches the reader through the last stream.
  return create ? pipeline(Readable.from(all), create({ chunkSize: 65_536 }), () => undefined) : all;
}

async function* decoded(first: Uint8Array, all: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder(getBOMEncoding(first) ?? "utf-8");
  for await (const chunk of all) yield decoder.decode(chunk, { stream: true });
}
