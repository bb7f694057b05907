export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "1 rollout", "1,204 rollouts". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

export function formatPercent(fraction: number, digits = 1): string {
  return Number.isFinite(fraction) ? `${(fraction * 100).toFixed(digits)} %` : '–';
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Reads `0.125`, `12.5%` or `2/16`. Anything else is NaN. */
export function parseFraction(text: string): number {
  const match = /^([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*(?:(%)|\/\s*(\d+))?$/i.exec(text.trim());
  if (!match) return NaN;
  // Moving the exponent gives the same double as typing the fraction, which dividing by 100 does not.
  const [digits, exponent = '0'] = match[1].toLowerCase().split('e');
  const value = Number(`${digits}e${Number(exponent) - (match[2] ? 2 : 0)}`) / Number(match[3] ?? 1);
  return Number.isFinite(value) ? value : NaN;
}

export function datasetName(paths: readonly string[]): string {
  const first = paths[0].split(/[\\/]/).findLast((part) => part !== '') ?? paths[0];
  return paths.length === 1 ? first : `${first} and ${paths.length - 1} more`;
}
