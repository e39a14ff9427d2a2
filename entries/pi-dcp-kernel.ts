// pi lists an extension by the name of its file.
// TypeScript, because only then does pi compile this file itself, and give it its own copy of pi-tui.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { fileURLToPath } from "node:url";
import { load } from "./load.js";

export default async function dcpKernel(pi: ExtensionAPI) {
  try {
    const { register } = await load("host-pi/extension");
    register(pi, (text: string) => new Text(text, 1, 0));
  } catch (cause) {
    // A throw here would keep pi from starting. It reports one from a hook, and goes on.
    pi.on("session_start", () => {
      const folder = fileURLToPath(new URL("..", import.meta.url));
      const [problem] = String(cause).split("\n");
      throw new Error(`dcp-kernel is off. Run "npm install --omit=dev" in ${folder} (${problem})`, { cause });
    });
  }
}
