import type { Listing } from '../../app/browse/listing';
import { findProblems } from '../../app/browse/problems';
import { findRow, rolloutView } from '../../app/browse/rollout-view';
import { seekStep } from '../../app/browse/seek';
import { checkShownImages } from '../../app/browse/shown-scores';
import { chooseOnlyScoreSet, summarise } from '../../app/browse/summary';
import type { Dataset } from '../../app/dataset';
import { questionKey } from '../../corpus/identity';
import { loadImage } from '../../corpus/images/image-bytes';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { browseCalls, RolloutRef } from '../../protocol/calls/browse';
import { listPageSize } from '../../protocol/views';
import type { CallContext, EngineFeature } from '../feature';

async function locate(ref: RolloutRef, context: CallContext): Promise<[Dataset, number]> {
  const dataset = await context.snapshot();
  const row = await findRow(dataset, ref, context.job);
  if (row === undefined)
    throw new UserError(
      'That rollout is no longer in this data set. Its labels are kept, and listed under Problems.',
    );
  return [dataset, row];
}

function checkListed({ dataset, rows }: Listing, start: number, count: number, job: Job): Promise<void> {
  return checkShownImages(dataset, rows.subarray(start, start + count), job);
}

export const browseFeature: EngineFeature<typeof browseCalls> = {
  handlers: {
    async 'dataset.summary'(_, { live, job }) {
      await chooseOnlyScoreSet(live, job);
      return summarise(live, job);
    },
    'dataset.configure': (changes, { session, live }) => session.configure(live, changes),
    'dataset.indexing': ({ action }, { live }) =>
      action === 'cancel' ? live.cancelIndexing() : live.reload(),
    'dataset.problems': async (_, { live, job }) => findProblems(await live.settled(job.signal), job),
    'view.position'(_, { session, live }) {
      const { position } = session.memory.get(live.paths);
      // The steps behind a clicked cell are gone once the editor has closed.
      return position && /\bset:/.test(position.filter) ? { ...position, filter: '' } : position;
    },
    'view.remember': (position, { session, live }) => session.memory.update(live.paths, { position }),

    async 'list.query'({ find, ...query }, { live, job }) {
      const listing = await live.query(query, job.signal);
      await checkListed(listing, 0, listPageSize, job);
      const indexed = listing.dataset === live.current && (live.isWhole || live.stopped);
      // A remembered rollout may lie beyond the rows so far, and identifying those would slow the indexing.
      const reachable = find && (indexed || (find.row ?? Infinity) < listing.dataset.corpus.rowCount);
      const row = reachable ? await findRow(listing.dataset, find, job) : undefined;
      const position = row === undefined ? -1 : listing.rows.indexOf(row);
      return {
        firstPage: listing.page(0, listPageSize),
        token: listing.token,
        count: listing.rows.length,
        complete: listing.complete && indexed,
        position: position < 0 ? undefined : position,
        gone: reachable && indexed && row === undefined,
      };
    },
    async 'list.page'({ start, count }, { live, job }) {
      await checkListed(live.listing, start, count, job);
      return live.listing.page(start, count);
    },
    async 'list.item'({ position, blind }, { live, job }) {
      await checkListed(live.listing, position, 1, job);
      const { listing } = live;
      const row = listing.rows.at(position);
      return row === undefined
        ? undefined
        : { view: rolloutView(listing.dataset, row, blind), matched: listing.matchedSteps(row) };
    },
    'list.seek': (from, { live, job }) => seekStep(live.listing, from, job),

    async 'rollout.view'({ blind, ...ref }, context) {
      const [dataset, row] = await locate(ref, context);
      if (!blind) await checkShownImages(dataset, [row], context.job);
      return rolloutView(dataset, row, blind);
    },
    async 'rollout.image'({ id, index }, context) {
      const { rollout, file } = context.live.shown.get(id);
      if (index >= rollout.images.length) throw new UserError('The rollout has no such image.');
      const found = await (await context.snapshot()).images.find(rollout, index, file);
      const image = 'file' in found ? await loadImage(found.file) : found;
      // A Buffer would reach the webview as a JSON list of numbers.
      return 'bytes' in image ? { ...image, bytes: new Uint8Array(image.bytes) } : image;
    },
    'rollout.siblings'({ id }, { live }) {
      const key = questionKey(live.shown.get(id).rollout);
      // A link is not worth holding up the first rollout for. The page asks again once the index is there.
      return {
        count: live.current?.contentIfReady?.questions.rowsOf(key).length ?? 0,
        filter: `question:${key}`,
      };
    },
    async 'rollout.rawLine'(ref, context) {
      if (context.live.options.blind)
        throw new UserError('The raw line holds the scores, so it is hidden in blind mode.');
      const [{ corpus }, row] = await locate(ref, context);
      return {
        title: `${corpus.fileOf(row).name} #${corpus.columns.line[row]}`,
        text: corpus.readLine(row).toString(),
      };
    },
  },
};
