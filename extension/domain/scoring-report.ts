import type { ScoreSet } from './score-set';
import { formatBytes, formatDuration, plural } from './wording';

/** What a scoring job did. All counts are of rollouts. */
export interface ScoringReport {
  set: ScoreSet;
  device: string;
  scored: number;
  /** Scored before this job. */
  earlier: number;
  /** Had scores only for other images. */
  stale: number;
  failed: number;
  /** The first few. */
  failures: { place: string; error: string }[];
  transparent: number;
  /** With images, under a model that reads only text. */
  unseenImages: number;
  seconds: number;
}

export function describeScoring({
  scored,
  earlier,
  stale,
  failed,
  seconds,
  set,
  device,
}: ScoringReport): string {
  if (failed > 0 && scored + earlier === 0)
    return `${plural(failed, 'rollout')} could not be scored with ${set.name}.`;
  return [
    `Scored ${plural(scored, 'rollout')} in ${formatDuration(seconds)} with ${set.name} on ${device.split(',')[0].replace('CPU', 'the CPU')}.`,
    earlier > 0 && `${plural(earlier, 'rollout')} had scores already.`,
    stale > 0 && `${plural(stale, 'rollout')} had scores only for other images.`,
    failed > 0 && `${plural(failed, 'rollout')} could not be scored.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function scoringWarnings({ transparent, unseenImages }: ScoringReport): string[] {
  return [
    transparent > 0 &&
      `${plural(transparent, 'rollout')} had transparent images. This protocol follows its authors' code, so the model saw the colour under the transparency, which is often black.`,
    unseenImages > 0 && `${plural(unseenImages, 'rollout')} had images, which this text model did not see.`,
  ].filter((warning) => warning !== false);
}

export function describeDownload({ bytes, licence }: { bytes: number; licence: string }): string {
  return `${formatBytes(bytes)} to download. Licence: ${licence}.`;
}
