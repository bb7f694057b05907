/** The first change is told at once, and a burst after it at this pace. */
const usualGap = 120;
/** The view that labels has its answer already. Refreshing the rest waits for a pause, so that it never delays a key. */
const labelPace = { quiet: 250, longest: 2000 };

/** Turns bursts of changes into few notices, always with one after the last change. */
export class NoticePacer {
  private readonly topics = new Map<
    string,
    { timer?: NodeJS.Timeout; firstChange: number; lastSent: number }
  >();

  changed(key: string, isLabelling: boolean, send: () => void): void {
    const now = Date.now();
    const state = this.topics.get(key) ?? { firstChange: now, lastSent: 0 };
    this.topics.set(key, state);
    if (!state.timer) state.firstChange = now;
    const due = isLabelling
      ? Math.min(now + labelPace.quiet, state.firstChange + labelPace.longest)
      : state.lastSent + usualGap;
    clearTimeout(state.timer);
    state.timer = setTimeout(
      () => {
        state.timer = undefined;
        state.lastSent = Date.now();
        send();
      },
      Math.max(0, due - now),
    ).unref();
  }
}
