import type { KeyAction } from '../domain/keys';

/** A place in a data set's editor. */
export interface ViewTarget {
  tab?: string;
  filter?: string;
  sort?: string;
  /** Handed to the tab, which says what it means. */
  argument?: unknown;
}

/** The core's topics are `dataset`, `list`, `labels` and `scores`. A feature may add its own. */
export type Topic = string;

export type Notice =
  | { kind: 'changed'; topic: Topic; editor?: string }
  | { kind: 'show'; target: ViewTarget }
  | { kind: 'action'; action: KeyAction }
  | { kind: 'visibility'; visible: boolean }
  /** For the host: a line for the log, or a warning to show. */
  | { kind: 'log' | 'warning'; text: string };

/** The requests that the host answers itself, without the engine. */
export const hostRequests = { ready: 'host.ready', command: 'host.command' } as const;
