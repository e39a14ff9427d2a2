import { sum } from "../support/sum.ts";

/** An edit that is waiting. */
export interface Candidate {
  /** The segment that holds the call. */
  readonly segment: number;
  /** The first segment whose bound reasoning the edit invalidates. */
  readonly invalidatesFrom: number;
  /** Saved in each request, net of markers and of pointers that would be expanded again. */
  readonly tokens: number;
  /** Steps for which it has been due; negative if it is not due yet. */
  readonly overdue: number;
  /** The model or the user chose it, so there is no point in waiting for more to gather. */
  readonly isOrdered: boolean;
  /** Someone asked for it now, whatever the cache costs. */
  readonly isUrgent: boolean;
}

export function isDue({ overdue }: Pick<Candidate, "overdue">): boolean {
  return overdue >= 0;
}

export function savedBy(batch: readonly Candidate[]): number {
  return sum(batch, ({ tokens }) => tokens);
}
