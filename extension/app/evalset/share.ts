import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { rolloutId } from '../../corpus/identity';
import { splitState } from '../../domain/evalset/audit';
import { UserError } from '../../domain/errors';
import { roleAt } from '../../domain/evalset/places';
import { briefSchema, type Brief } from '../../domain/evalset/plan';
import type { ShareProgress } from '../../domain/evalset/reports';
import { countEvents, workOn } from '../../domain/evalset/votes';
import type { RolloutId } from '../../domain/rollout';
import { writeAtomically } from '../../platform/atomic-file';
import { readFrozen } from './frozen-file';
import { layout, readStored } from './set-folder';
import { FileMemo } from './file-memo';
import { readVotes, type VoteFile } from './vote-file';

/** One annotator's part of a set, in the set's own folder or unpacked from their pack. */
export interface Share {
  folder: string;
  brief: Brief;
}

const briefs = new FileMemo((path) => readStored(briefSchema, path));

export function shareIn(folder: string, annotator: string): Share | undefined {
  const path = join(folder, layout.brief(annotator));
  return existsSync(path) ? { folder, brief: briefs.get(path) } : undefined;
}

export function sharesIn(folder: string): Share[] {
  const parent = join(folder, layout.annotators);
  return (existsSync(parent) ? readdirSync(parent).sort() : [])
    .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
    .flatMap((name) => shareIn(folder, basename(name, '.json')) ?? []);
}

/** The file that an editor opens says who is labelling, whatever their name in git or the settings. */
export function shareAt(paths: readonly string[]): Share {
  const share =
    roleAt(paths) === 'annotator' && shareIn(dirname(dirname(paths[0])), basename(paths[0], '.jsonl'));
  if (share) return share;
  throw new UserError("This is not an annotator's share of an eval set. Open the pack again.");
}

export function sharePath({ folder, brief }: Share): string {
  return join(folder, layout.share(brief.annotator));
}

export function ownVoteFile({ folder, brief }: Share): VoteFile {
  return { folder, set: brief.set, name: layout.votes(brief.annotator) };
}

export function guidelineRead({ folder, brief }: Share): number {
  const path = join(folder, layout.guidelineRead(brief.annotator));
  return (existsSync(path) && Number(readFileSync(path, 'utf8'))) || 1;
}

export function markGuidelineRead({ folder, brief }: Share, version: number): Promise<void> {
  return writeAtomically(join(folder, layout.guidelineRead(brief.annotator)), `${version}\n`);
}

const rolloutLists = new FileMemo((path) =>
  readFrozen(readFileSync(path), path).map((rollout) => ({
    id: rolloutId(rollout),
    steps: rollout.steps.length,
  })),
);

export function rolloutsIn(share: Share): { id: RolloutId; steps: number }[] {
  return rolloutLists.get(sharePath(share));
}

/** How far an annotator is, from nothing but their own files. */
export function shareProgress(share: Share): ShareProgress {
  const { set, annotator, guideline, splits } = share.brief;
  const votes = readVotes(ownVoteFile(share));
  const rollouts = rolloutsIn(share);
  const work = rollouts.map((rollout) => workOn(votes, rollout, annotator));
  let end = 0;
  return {
    ...{ set: set.name, annotator, guideline, path: sharePath(share), rollouts: rollouts.length },
    done: work.filter(({ done }) => done).length,
    skipped: work.filter(({ skip }) => skip).length,
    splits: splits.map(({ rollouts: count, verdict }) => {
      const start = end;
      end += count;
      const ids = rollouts.slice(start, end).map(({ id }) => id);
      const done = work.slice(start, end).every((each) => each.done);
      return { start, rollouts: count, verdict, state: splitState(verdict, countEvents(votes, ids), done) };
    }),
  };
}
