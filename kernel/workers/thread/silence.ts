import fs from "node:fs";

const STDOUT = 1;
const STDERR = 2;

function ignore(): void {}

/** A worker's output lands on the host's terminal, where it would garble the interface. */
export function silenceOutput(): void {
  silenceConsole();
  silenceStreams();
  silenceDescriptors();
  process.emitWarning = ignore;
  // What a module leaves running may throw during any task. That would print, and end the worker.
  process.on("uncaughtException", ignore).on("unhandledRejection", ignore);
}

function silenceConsole(): void {
  const methods = console as unknown as Record<string, unknown>;
  for (const name of Object.getOwnPropertyNames(console)) {
    if (name !== "Console" && typeof methods[name] === "function") methods[name] = ignore;
  }
}

function silenceStreams(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (...args: unknown[]): boolean => {
      const done = args.at(-1);
      if (typeof done === "function") queueMicrotask(done as () => void);
      return true;
    };
  }
}

/** Loggers such as pino go past the streams. They write again unless they hear that all was written. */
function silenceDescriptors(): void {
  const mute = <Write extends (...args: never[]) => unknown>(write: Write): Write =>
    new Proxy(write, {
      apply(target, self, args: [number, string | Buffer, ...unknown[]]): unknown {
        const [descriptor, data] = args;
        if (descriptor !== STDOUT && descriptor !== STDERR) return Reflect.apply(target, self, args);
        const done = args.at(-1);
        const bytes = Buffer.byteLength(data);
        if (typeof done === "function") process.nextTick(done, null, bytes, data);
        return bytes;
      },
    });
  Object.assign(fs, { write: mute(fs.write), writeSync: mute(fs.writeSync) });
}
