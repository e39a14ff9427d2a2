import type { Features, FeaturesContext } from "./port.ts";

export function createFeatures({ host }: FeaturesContext): Features {
  return {
    tools: [],
    systemText: "",
    notify(notice) {
      if (notice.kind === "problem") host.toast(notice.message, "warning");
    },
  };
}
