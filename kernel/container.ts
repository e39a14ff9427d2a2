/** The one file that knows how the kernel's parts fit together. Factories need no decorator metadata. */
import "reflect-metadata/lite";
import { join } from "node:path";
import { container, instancePerContainerCachingFactory, type InjectionToken } from "tsyringe";
import type { KernelOptions } from "./host.ts";
import { Kernel } from "./kernel.ts";
import { defaultDataDirectory, FileStore } from "./ledger/file-store.ts";
import type { Store } from "./ledger/store.ts";
import { createLog, type Log } from "./log.ts";
import { Notifier } from "./notifier.ts";
import { Requests, type Clock } from "./requests.ts";
import { Sessions } from "./sessions.ts";
import { SettingsSource } from "./settings.ts";
import { PoolScanner, type Scanner } from "./workers/scanner.ts";

/** All that reaches outside the kernel. The tester and replay bring their own. */
export interface Services {
  readonly scanner: Scanner;
  readonly store: Store;
  readonly clock: Clock;
  readonly log: Log;
}

const SCANNER: InjectionToken<Scanner> = Symbol("scanner");
const STORE: InjectionToken<Store> = Symbol("store");
const CLOCK: InjectionToken<Clock> = Symbol("clock");
const LOG: InjectionToken<Log> = Symbol("log");

/** Cheap: no file is read and no worker starts before the first request. */
export function createKernel(options: KernelOptions, own: Partial<Services> = {}): Kernel {
  const scope = container.createChildContainer();
  const get = <Service>(token: InjectionToken<Service>): Service => scope.resolve(token);
  const provide = <Service>(token: InjectionToken<Service>, create: () => Service): void => {
    scope.register(token, { useFactory: instancePerContainerCachingFactory(create) });
  };
  const { host, dataDirectory = defaultDataDirectory() } = options;

  provide(SCANNER, () => own.scanner ?? new PoolScanner());
  provide(STORE, () => own.store ?? new FileStore(dataDirectory, get(LOG)));
  provide(CLOCK, () => own.clock ?? options.now ?? (() => Date.now()));
  provide(LOG, () => own.log ?? createLog(join(dataDirectory, "dcp.log")));
  provide(Notifier, () => new Notifier(host, get(LOG)));
  provide(SettingsSource, () => new SettingsSource(options, get(SCANNER), get(Notifier), get(LOG)));
  provide(
    Sessions,
    () =>
      new Sessions({
        host,
        store: get(STORE),
        scanner: get(SCANNER),
        notifier: get(Notifier),
        log: get(LOG),
      }),
  );
  provide(Requests, () => new Requests(get(SettingsSource), get(Sessions), get(CLOCK), get(LOG)));
  provide(Kernel, () => new Kernel(get(Requests), get(Sessions), get(SettingsSource), get(Notifier)));
  return get(Kernel);
}
