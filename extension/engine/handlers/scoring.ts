import { findRow } from '../../app/browse/rollout-view';
import { chosenScoreSet, offeredScoreSets, requireScoreSet } from '../../app/score-choice';
import type { EditorScoring } from '../../app/scoring/editor-scoring';
import { heatMap } from '../../app/scoring/heat-map';
import { deleteScoreSets, renameScoreSet } from '../../app/scoring/set-editing';
import { UserError } from '../../domain/errors';
import { plural } from '../../domain/wording';
import type { RolloutRef } from '../../protocol/calls/browse';
import type { scoringCalls } from '../../protocol/calls/scoring';
import type { CallContext, EngineFeature } from '../feature';

async function scoring({ workbench }: CallContext): Promise<EditorScoring> {
  return (await import('../../app/scoring/editor-scoring')).editorScoring(workbench);
}

function onScreen({ session, live }: Pick<CallContext, 'session' | 'live'>): RolloutRef | undefined {
  return session.memory.get(live.paths).position?.rollout;
}

async function rowsInScope(
  scope: 'rollout' | 'list' | 'all',
  id: string | undefined,
  context: CallContext,
): Promise<Uint32Array> {
  const { live, job } = context;
  const dataset = await context.dataset();
  if (scope === 'all') return dataset.corpus.allRows();
  if (scope === 'list') {
    const { rows, complete, dataset: listed } = live.listing;
    if (!complete || listed !== dataset)
      throw new UserError('The list is still being made. Try again when it is whole.');
    return rows;
  }
  const shown = id ? { id } : onScreen(context);
  const row = shown && (await findRow(dataset, shown, job));
  if (row === undefined) throw new UserError('No rollout is on screen. Open one in the Rollouts tab.');
  return Uint32Array.of(row);
}

export const scoringFeature: EngineFeature<typeof scoringCalls> = {
  handlers: {
    'model.status': async (_, context) => (await scoring(context)).status(),
    'model.protocols': async () =>
      (await import('../../scorer/prompts/known-protocols')).knownProtocols.map(({ name, title }) => ({
        name,
        title,
      })),
    'model.offer': async (choice, context) => (await scoring(context)).offer(choice, context.job),
    'model.open': async (choice, context) => (await scoring(context)).open(choice, context.job),
    'model.unload': async (_, context) => (await scoring(context)).unload(),
    'cuda.offer': async () => (await import('../../scorer/devices/cuda-download')).cudaDownload,
    async 'cuda.fetch'(_, context) {
      await (await import('../../scorer/devices/cuda-download')).fetchCudaLibraries(context.job);
      // The next start tries CUDA.
      const model = await scoring(context);
      if (!model.busy) model.unload();
    },

    async 'scores.run'({ scope, rollout, ...choice }, context) {
      const { session, live, job } = context;
      const task = {
        rows: await rowsInScope(scope, rollout, context),
        single: scope === 'rollout',
        focus: () => onScreen({ session, live })?.id,
        showSet: (scoreSet: string) => session.configure(live, { scoreSet }),
      };
      const dataset = await context.dataset();
      const report = await (await scoring(context)).run(dataset, choice, task, job);
      // The job outlives its tab, and a closed tab cannot be asked for these.
      return { ...report, hasMc: dataset.corpus.hasMc, blind: live.options.blind };
    },
    async 'scores.import'({ files, ...options }, { session, live, dataset, job }) {
      const { importOrPrompt } = await import('../../app/scoring/editor-import');
      const result = await importOrPrompt(await dataset(), files, options, job);
      if ('sets' in result) session.configure(live, { scoreSet: result.sets[0].set.key });
      return result;
    },
    async 'scores.export'(target, { dataset, job }) {
      const { exportScores } = await import('../../app/scoring/score-files');
      const whole = await dataset();
      return exportScores(whole, await requireScoreSet(whole, job), target, job);
    },
    'scores.sets': (_, { workbench }) => workbench.project.scores.listSets(),
    'scores.rename': ({ key, name }, { workbench }) => void renameScoreSet(workbench, key, name),
    'scores.remove': ({ key }, { workbench }) => void deleteScoreSets(workbench, [key]),
    'scores.heatMap': async (_, { dataset, job }) => heatMap(await dataset(), job),
  },

  datasetNodes(dataset) {
    if (dataset.options.blind) return [];
    const count = offeredScoreSets(dataset).length;
    const description = chosenScoreSet(dataset)?.name ?? (count > 0 ? plural(count, 'set') : 'none yet');
    return [
      {
        id: 'scores',
        label: 'Model scores',
        description,
        icon: 'sparkle',
        open: { paths: [...dataset.paths], tab: 'model' },
      },
    ];
  },
};
