import type { Job } from '../../domain/job';
import { evaluateFilter } from '../filter/evaluate';
import type { Listing } from './listing';

const filters = { unlabelled: 'label:none -is:skipped', disagreement: 'disagree:any' };

/** The next such step after the given one, in the list's order and round to its start. */
export async function seekStep(
  { dataset, rows }: Listing,
  from: { to: keyof typeof filters; position: number; step: number },
  job: Job,
): Promise<{ position: number; step: number } | undefined> {
  const { stepStart } = dataset.corpus;
  const { steps } = await evaluateFilter(dataset, filters[from.to], job);
  for (let ahead = from.position < 0 ? 1 : 0; steps && rows.length > 0 && ahead <= rows.length; ahead++) {
    const position = (from.position + ahead) % rows.length;
    const [start, end] = [stepStart[rows[position]], stepStart[rows[position] + 1]];
    for (let step = ahead === 0 ? start + from.step + 1 : start; step < end; step++) {
      if (steps[step]) return { position, step: step - start };
    }
  }
  return undefined;
}
