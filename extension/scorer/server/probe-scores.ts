import { readFile } from 'node:fs/promises';
import { writeAtomically } from '../../platform/atomic-file';
import { cachePath } from '../../platform/folders';
import { digestOf } from '../checkpoint/fingerprint';
import type { Endpoint } from './endpoint';

/** Leaves room for bf16 on different GPUs. */
const tolerance = 0.08;

/** The largest difference in words, if it is more than arithmetic explains. */
export function probeGap(first: number[], second: number[]): string | undefined {
  const gap = Math.max(...first.map((score, at) => Math.abs(score - second[at])));
  return gap > tolerance ? gap.toFixed(2) : undefined;
}

/**
 * No server tells that a checkpoint was overwritten where it lies, but the probe's scores may. So those of each version
 * are kept. The first version has no mark, which lets shards from other machines fall into its set.
 */
export async function laterVersionMark({
  identity,
  protocol,
  probeScores,
}: Endpoint): Promise<string | undefined> {
  const note = cachePath('servers', digestOf([identity, protocol]));
  const versions = (await readFile(note, 'utf8').catch(() => '')).split('\n').filter(Boolean);
  let version = versions.findIndex((scores) => !probeGap(probeScores, scores.split(' ').map(Number)));
  if (version < 0) {
    version = versions.push(probeScores.join(' ')) - 1;
    // A cache that cannot be written must not stop a job.
    await writeAtomically(note, versions.join('\n')).catch(() => undefined);
  }
  return version > 0 ? versions[version] : undefined;
}
