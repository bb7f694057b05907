import { statSync } from 'node:fs';
import { forEachLine } from '../../corpus/lines';
import { messageOf, UserError } from '../../domain/errors';
import { labelEventLine, type LabelEvent } from '../../domain/marks';
import { parseLabelEvent } from '../../formats/label-events';
import type { Workbench } from '../workbench';

export function eventLines({ project }: Workbench): string[] {
  return project.labels.history().map((event) => `${labelEventLine(event)}\n`);
}

export function readEventFile(path: string): LabelEvent[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new UserError(`${path} ${stats ? 'is not an ordinary file' : 'does not exist'}.`);
  const events: LabelEvent[] = [];
  let number = 0;
  const refuse = (cause: string): never => {
    throw new UserError(`Nothing was imported, because of line ${number} of ${path}: ${cause}.`);
  };
  forEachLine(
    { path, start: 0, end: stats.size, size: stats.size },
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

/** All or nothing. Importing again, or in another order, gives the same labels. */
export function importEvents(workbench: Workbench, files: string[]): { read: number; added: number } {
  const events = files.flatMap(readEventFile);
  const added = workbench.project.labels.merge(events);
  workbench.notify('labels');
  return { read: events.length, added };
}
