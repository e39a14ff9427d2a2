/** The child process behind `Bench.probe`. It answers in a file, as plugins may print or silence printing. */
import { writeFileSync } from "node:fs";

const [section, input, output] = process.argv.slice(2);
// The plugin's workers never keep a process alive, and no host does here.
setInterval(() => {}, 60_000);
try {
  const { probe } = await import(section);
  writeFileSync(output, JSON.stringify({ result: await probe(JSON.parse(input)) }));
} catch (error) {
  writeFileSync(output, JSON.stringify({ error: error.stack ?? String(error) }));
}
process.exit();
