import { join } from 'node:path';
import { UserError } from '../../domain/errors';
import type { SetIdentity } from '../../domain/evalset/plan';
import { withMajorityAuthor } from '../../domain/evalset/settlement';
import { setOfEvent, type Votes } from '../../domain/evalset/votes';
import { LabelLog } from '../../domain/label-log';
import { compareEvents, labelEventLine, type LabelEvent } from '../../domain/marks';
import { checkFormatVersion } from '../../domain/stored-format';
import { plural } from '../../domain/wording';
import { readLog, withLog } from '../../platform/append-log';
import { eventsIn } from '../labels/event-files';
import { backUpLog, backupOf, type SetPlace } from './backup';
import { FileMemo } from './file-memo';
import { formatVersion, layout } from './set-folder';

/**
 * One person's label events. Unlike one database, a file for each is safe on a network drive and merges in git.
 * `name` is its path within the set's folder.
 */
export interface VoteFile extends SetPlace {
  name: string;
}

/** Each event names its set and the format's version, so both survive cutting and joining files. */
export function queueOf({ id, name }: SetIdentity): string {
  return `eval-set/${formatVersion}/${id}/${name}`;
}

export function requireSetOf(event: LabelEvent, file: string): SetIdentity {
  const set = setOfEvent(event);
  if (!set) throw new UserError(`${file} holds labels that were not given in an eval set.`);
  checkFormatVersion(set.version, formatVersion, file);
  return set;
}

export function pathOf({ folder, name }: VoteFile): string {
  return join(folder, name);
}

function eventsAt(path: string, size = readLog(path).length): LabelEvent[] {
  const outcome = 'Mend or delete that line.';
  const events = size > 0 ? eventsIn({ path, linesPath: path }, { size, outcome }) : [];
  for (const event of events) requireSetOf(event, path);
  return events;
}

/** The distinct events that are not among the known ones. */
function newAmong(events: LabelEvent[], known: readonly LabelEvent[] = []): LabelEvent[] {
  const byLine = new Map(events.map((event) => [labelEventLine(event), event]));
  for (const event of known) byLine.delete(labelEventLine(event));
  return [...byLine.values()];
}

const files = new FileMemo((path, file: VoteFile) => {
  // The backup is written last and read first, so a save in between does not look like a loss.
  const backup = join(backupOf(file), file.name);
  const [kept, bytes] = [readLog(backup), readLog(path)];
  const events = newAmong(eventsAt(path, bytes.length));
  const lost = bytes.subarray(0, kept.length).equals(kept)
    ? []
    : newAmong(eventsAt(backup, kept.length), events);
  if (lost.length > 0)
    throw new UserError(
      `${path} has lost ${plural(lost.length, 'label event')}. Run "Restore Eval Set…" or "prm-lens evalset restore". If that was meant, delete ${backup}.`,
    );
  const log = new LabelLog(() => Date.now());
  log.add(file.name === layout.decisions ? withMajorityAuthor(events) : events);
  return log;
});

export function readVotes(file: VoteFile): Votes {
  return files.get(pathOf(file), file);
}

export function voteLines(events: Iterable<LabelEvent>): string {
  return [...events]
    .sort(compareEvents)
    .map((event) => `${labelEventLine(event)}\n`)
    .join('');
}

/** Appends what `eventsFor` makes of the present votes, under the lock. Returns how many events were new. */
export function appendVotes(file: VoteFile, eventsFor: (votes: Votes) => LabelEvent[]): number {
  return withLog(pathOf(file), (append) => {
    const votes = files.get(pathOf(file), file);
    const arriving = eventsFor(votes);
    const rollouts = [...new Set(arriving.map(({ rollout }) => rollout))];
    const events = newAmong(
      arriving,
      rollouts.flatMap((rollout) => votes.eventsOf(rollout)),
    );
    if (events.length === 0) return 0;
    const lines = voteLines(events);
    append(lines);
    votes.add(events);
    files.set(pathOf(file), votes);
    backUpLog(file, file.name, lines);
    return events.length;
  });
}

/** Returns how many events only the backup had. */
export function restoreVotes(file: VoteFile): number {
  return withLog(pathOf(file), (append) => {
    const lost = newAmong(eventsAt(join(backupOf(file), file.name)), eventsAt(pathOf(file)));
    append(voteLines(lost));
    return lost.length;
  });
}
