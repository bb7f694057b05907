import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, readFile, rmdir, writeFile } from 'node:fs/promises';
import { dirname, extname, join, resolve } from 'node:path';
import { rolloutId } from '../../corpus/identity';
import { UserError } from '../../domain/errors';
import { dataCard, type ShippedRollout } from '../../domain/evalset/data-card';
import { describeOpenSteps } from '../../domain/evalset/messages';
import { isPlainName } from '../../domain/evalset/options';
import type { Exported } from '../../domain/evalset/reports';
import { finalLabels, settle } from '../../domain/evalset/settlement';
import type { Job } from '../../domain/job';
import type { Rollout } from '../../domain/rollout';
import { visualProcessBenchRow } from '../../formats/visual-process-bench';
import { withOutputFolder } from '../../platform/output';
import { votesOfSet, rolloutsPath, type EvalSet } from './eval-set';
import { readFrozen } from './frozen-file';
import { setReport } from './report';
import { checkOutside } from './set-folder';

type Shipped = ShippedRollout & { rollout: Rollout };

/** As Python's `json.dumps` writes it, which the benchmark's own file is: spaced, and in ASCII. */
function dumps(value: object): string {
  return JSON.stringify(value, null, 1)
    .replace(/,\n */g, ', ')
    .replace(/\n */g, '')
    .replace(/[\u007f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function frozenRollouts(set: EvalSet): Rollout[] {
  const path = rolloutsPath(set);
  const rollouts = readFrozen(readFileSync(path), path);
  const ids = rollouts.map((rollout) => rolloutId(rollout));
  if (ids.join() === set.plan.rollouts.map(({ id }) => id).join()) return rollouts;
  throw new UserError(
    `${path} was changed after the set was planned, so its labels no longer fit. Restore it.`,
  );
}

function folderOf(source: string): string {
  return isPlainName(source) ? source : source.replace(/[^\p{L}\p{N}+-]/gu, '_').slice(0, 100) || 'source';
}

async function writeFiles(
  set: EvalSet,
  shipped: Shipped[],
  folder: string,
  job: Job,
): Promise<[string, string][]> {
  const hashes: [string, string][] = [];
  const write = async (name: string, content: Buffer | string): Promise<void> => {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
    hashes.push([name, hash('sha256', content)]);
  };
  const names = new Map<string, string>();
  const lines = { test: '', dev: '', none: '' };
  for (const [done, { rollout, source, labels, part }] of shipped.entries()) {
    job.signal.throwIfAborted();
    job.report({ stage: 'Writing', done, total: shipped.length });
    const images: string[] = [];
    for (const frozen of rollout.images) {
      const key = `${source}/${frozen}`;
      const name = names.get(key) ?? `images/${folderOf(source)}/${names.size + 1}${extname(frozen)}`;
      if (!names.has(key)) await write(name, await readFile(join(set.folder, frozen)));
      names.set(key, name);
      images.push(name);
    }
    lines[part] += `${dumps(visualProcessBenchRow({ ...rollout, images }, source, labels))}\n`;
  }
  await write('test.jsonl', lines.test);
  if (lines.dev) await write('dev.jsonl', lines.dev);
  await write('SHA256SUMS', hashes.map(([name, sha256]) => `${sha256}  ${name}\n`).join(''));
  return hashes;
}

/** Writes a new folder, whole or not at all. An unlabelled step never becomes neutral. */
export async function exportSet(
  set: EvalSet,
  { out, leaveOut }: { out: string; leaveOut: boolean },
  job: Job,
): Promise<Exported> {
  const folder = resolve(out);
  checkOutside(set.folder, folder);
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
    throw new UserError(`${folder} already holds something. Name a new or empty folder.`);
  const report = setReport(set);
  const open = describeOpenSteps(report);
  if (open && !leaveOut)
    throw new UserError(`${report.name} still has ${open}. Settle them, or leave their rollouts out.`);
  const rollouts = frozenRollouts(set);
  const shipped = settle(set.plan, votesOfSet(set)).flatMap((steps, row): Shipped[] => {
    const [planned, labels] = [set.plan.rollouts[row], finalLabels(steps)];
    return labels && planned.part !== 'none' ? [{ ...planned, labels, rollout: rollouts[row] }] : [];
  });
  const test = shipped.filter(({ part }) => part === 'test').length;
  if (test === 0) throw new UserError('No test rollout is settled yet, so nothing was written.');
  if (existsSync(folder)) await rmdir(folder);
  return withOutputFolder(folder, async (draft) => {
    const hashes = await writeFiles(set, shipped, draft, job);
    const listed = hashes.filter(([name]) => !name.includes('/'));
    await writeFile(join(draft, 'README.md'), dataCard(set.plan, report, shipped, listed));
    const images = hashes.length - listed.length;
    const skipped = report.leadSkips.length;
    const leftOut = report.rollouts - shipped.length;
    return { folder, test, dev: shipped.length - test, images, leftOut, skipped };
  });
}
