import { statSync } from 'node:fs';
import { forEachLine } from '../../corpus/lines';
import type { SourceFile } from '../../corpus/source-file';
import { fileLabel, findImportFiles, placeIn } from '../../corpus/source-files';
import { messageOf, UserError } from '../../domain/errors';
import { setOfEvent } from '../../domain/evalset/votes';
import type { Job } from '../../domain/job';
import type { Imported } from '../../domain/label-wording';
import { labelEventLine, type LabelEvent } from '../../domain/marks';
import { parseLabelEvent } from '../../formats/label-events';
import type { Dataset } from '../dataset';
import type { Workbench } from '../workbench';
import { findDetached } from './detached';

export function eventLines({ project }: Workbench): string[] {
  return project.labels.history().map((event) => `${labelEventLine(event)}\n`);
}

/** Those in the file's first `size` bytes. `outcome` ends the error for a line that cannot be read. */
export function eventsIn(
  source: Omit<SourceFile, 'name'>,
  { size = statSync(source.linesPath).size, outcome = 'Nothing was imported.' } = {},
): LabelEvent[] {
  const events: LabelEvent[] = [];
  let number = 0;
  const refuse = (cause: string): never => {
    throw new UserError(`${placeIn(source, number)} cannot be read: ${cause}. ${outcome}`);
  };
  forEachLine(
    { path: source.linesPath, start: 0, end: size, size },
    {
      line(buffer, from, to) {
        number++;
        const line = buffer.subarray(from, to);
        // Both sides of a git conflict are events to keep, so its markers are passed over.
        if (/^\s*$|^(<{7}|={7}|>{7}|\|{7})/.test(line.toString())) return;
        try {
          events.push(parseLabelEvent(line));
        } catch (error) {
          refuse(messageOf(error));
        }
      },
      overlong() {
        number++;
        refuse('it is too long to be a label event');
      },
    },
  );
  return events;
}

/** All or nothing. Importing again, or in another order, gives the same labels. Their rollouts are sought in `datasets`. */
export async function importEvents(
  workbench: Workbench,
  files: string[],
  job: Job,
  datasets: Dataset[],
): Promise<Imported> {
  const events = (await findImportFiles(files, job)).flatMap((source) => {
    const read = eventsIn(source);
    // Among the project's labels, their set would never see them.
    if (read.some(setOfEvent))
      throw new UserError(
        `${fileLabel(source)} holds the labels of an eval set, so nothing was imported. Import those with "Import Returned Labels…" or "prm-lens evalset import".`,
      );
    return read;
  });
  const added = workbench.project.labels.merge(events);
  workbench.notify('labels');
  for (const dataset of datasets) await findDetached(dataset, job);
  const places = workbench.project.labels.places();
  const unmatched = new Set(events.map(({ rollout }) => rollout).filter((id) => !places.has(id))).size;
  return { read: events.length, added, unmatched };
}
