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

/** No server tells that a checkpoint was overwritten where it lies. The probe's scores may, so they are kept. */
export async function changeSinceLastTime({
  api,
  identity,
  protocol,
  probeScores,
}: Endpoint): Promise<string | undefined> {
  const note = cachePath('servers', digestOf([identity, protocol]));
  const earlier = await readFile(note, 'utf8').catch(() => undefined);
  // A cache that cannot be written must not stop a job.
  await writeAtomically(note, probeScores.join(' ')).catch(() => undefined);
  const gap = earlier && probeGap(probeScores, earlier.split(' ').map(Number));
  if (!gap) return undefined;
  return `"${api.model}" scores a fixed rollout ${gap} apart from last time, but its checkpoint has the same name and so the same score set. If its weights have changed, score again with --force, or serve them from a folder of another name.`;
}
