import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addAbortSignal, type Readable } from 'node:stream';
import { UserError } from '../../domain/errors';
import { briefOf } from '../../domain/evalset/plan';
import { allEvents } from '../../domain/evalset/votes';
import type { Job } from '../../domain/job';
import { packEnding } from '../../manifest/evalset';
import { checkOutput, writeOutput } from '../../platform/output';
import { voteFileOf, type EvalSet } from './eval-set';
import { blindLine, digestOf, readFrozen } from './frozen-file';
import { publishGuideline } from './publishing';
import { checkOutside, layout, packEntries, storedText } from './set-folder';
import { readVotes, voteLines } from './vote-file';

async function writePack({ folder, plan }: EvalSet, annotator: string, out: string, job: Job): Promise<void> {
  const assignment = join(folder, layout.assignment(annotator));
  const rollouts = readFrozen(readFileSync(assignment), assignment);
  // With their own labels, an annotator can go on at another machine.
  const own = allEvents(readVotes(voteFileOf({ folder, plan }, annotator)));
  const zip = new (await import('yazl')).default.ZipFile();
  const stream = zip.outputStream as Readable;
  zip.on('error', (error: Error) => stream.destroy(error));
  // Reading the stream reports the failure, but may not have begun by then.
  stream.on('error', () => undefined);
  // The images' own times would show which were drawn last, as gold items from a file are.
  const mtime = new Date();
  const head = { ...briefOf(plan, annotator), digest: digestOf(rollouts) };
  zip.addBuffer(Buffer.from(storedText(head)), packEntries.brief, { mtime });
  zip.addBuffer(Buffer.from(rollouts.map(blindLine).join('')), packEntries.rollouts, { mtime });
  zip.addBuffer(Buffer.from(voteLines(own)), packEntries.votes, { mtime });
  for (const image of new Set(rollouts.flatMap(({ images }) => images)))
    zip.addFile(join(folder, image), image, { mtime, compress: false });
  zip.end();
  await writeOutput(out, addAbortSignal(job.signal, stream), { inputs: [], force: true });
}

/** Writes a pack for each annotator into a folder, with the guideline as it stands now. */
export async function writePacks(
  unpublished: EvalSet,
  { out, annotators, force }: { out: string; annotators?: string[]; force: boolean },
  job: Job,
): Promise<string[]> {
  const { set, options } = unpublished.plan;
  const names = annotators ?? options.annotators;
  const stranger = names.find((name) => !options.annotators.includes(name));
  if (stranger)
    throw new UserError(`${set.name} has no annotator ${stranger}. It has ${options.annotators.join(', ')}.`);
  checkOutside(unpublished.folder, out);
  const paths = names.map((name) => join(out, `${set.name}.${name}.${packEnding}`));
  for (const path of paths) checkOutput(path, { inputs: [], force });
  const published = publishGuideline(unpublished);
  for (const [done, name] of names.entries()) {
    job.report({ stage: 'Packing', done, total: names.length });
    await writePack(published, name, paths[done], job);
  }
  return paths;
}
