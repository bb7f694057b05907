export interface Progress {
  /** What is being done, such as "Indexing". */
  stage: string;
  done: number;
  total: number;
  /** Shown after the percentage and the time left, which the front ends work out. */
  detail?: string;
}

/** What a long use case gets from its caller. It stops by `signal.throwIfAborted()`. */
export interface Job {
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

export const unwatchedJob: Job = { signal: new AbortController().signal, report: () => undefined };
