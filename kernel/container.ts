/** The one file that knows how the kernel's parts fit together. Factories need no decorator metadata. */
import "reflect-metadata/lite";
import type { Logger } from "pino";
import {
  container,
  instancePerContainerCachingFactory,
  type DependencyContainer,
  type InjectionToken,
} from "tsyringe";
import type { KernelOptions } from "./kernel-options.ts";
import { Kernel } from "./kernel.ts";
import { DataDirectory, defaultDataDirectory } from "./ledger/data-directory.ts";
import { Statistics } from "./ledger/statistics.ts";
import { createLog } from "./log.ts";
import { Notifier } from "./notifier.ts";
import { Pool } from "./workers/pool.ts";
import { Reports } from "./reports/reports.ts";
import { Pruner } from "./request/pruner.ts";
import { Visits } from "./request/visits.ts";
import { Sessions } from "./sessions.ts";
import { SettingsSource } from "./settings.ts";
import { Access } from "./steering/access.ts";
import { MarkerGuard } from "./steering/marker-guard.ts";
import { Recall } from "./steering/recall.ts";
import { Steering } from "./steering/steering.ts";

const LOG: InjectionToken<Logger> = Symbol("log");

/** Cheap: no file is read and no worker starts before the first request. */
export function createKernel(options: KernelOptions): Kernel {
  const scope: DependencyContainer = container.createChildContainer();
  const get = <Service>(token: InjectionToken<Service>): Service => scope.resolve(token);
  const provide = <Service>(token: InjectionToken<Service>, create: () => Service): void => {
    scope.register(token, { useFactory: instancePerContainerCachingFactory(create) });
  };
  const { host } = options;

  provide(DataDirectory, () => new DataDirectory(options.dataDirectory ?? defaultDataDirectory()));
  provide(LOG, () => createLog(get(DataDirectory).log));
  provide(Pool, () => Pool.acquire());
  provide(Notifier, () => new Notifier(host, get(LOG)));
  provide(Statistics, () => new Statistics(get(DataDirectory), get(LOG)));
  provide(SettingsSource, () => new SettingsSource(options, get(Pool), get(Notifier), get(LOG)));
  provide(Sessions, () => new Sessions(host, get(DataDirectory), get(Pool), get(Notifier), get(LOG)));
  provide(Visits, () => new Visits(options, get(SettingsSource), get(Sessions), get(LOG)));
  provide(Pruner, () => new Pruner(get(Statistics), get(Notifier), get(LOG)));
  provide(Access, () => new Access(get(Visits), get(LOG)));
  provide(Steering, () => new Steering(get(Access)));
  provide(Recall, () => new Recall(host, get(Sessions), get(Pool)));
  provide(MarkerGuard, () => new MarkerGuard(get(Sessions)));
  provide(Reports, () => new Reports(get(Access), get(Sessions), get(Statistics)));
  provide(
    Kernel,
    () =>
      new Kernel(
        get(Steering),
        get(Recall),
        get(MarkerGuard),
        get(Reports),
        get(Visits),
        get(Pruner),
        get(Sessions),
        get(SettingsSource),
        get(Statistics),
        get(Pool),
        get(Notifier),
        get(LOG),
      ),
  );
  return get(Kernel);
}
