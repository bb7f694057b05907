import type { Progress } from './job';
import { formatDuration, formatPercent } from './wording';

/** Words a job's progress, with the time left at the pace since its stage began. */
export function progressWriter(now: () => number): (progress: Progress) => string {
  let start = { stage: '', time: 0, done: 0 };
  return ({ stage, done, total, detail }) => {
    if (stage !== start.stage || done < start.done) start = { stage, time: now(), done };
    const seconds = (now() - start.time) / 1000;
    const left =
      seconds > 2 && done > start.done && total > 0
        ? (seconds * (total - done)) / (done - start.done)
        : undefined;
    const share = total > 0 ? ` ${formatPercent(done / total, 0)}` : '';
    return [stage + share, left && `${formatDuration(left)} left`, detail].filter(Boolean).join(' · ');
  };
}
