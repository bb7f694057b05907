import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { LiveDataset } from '../../app/browse/live-dataset';
import type { Dataset } from '../../app/dataset';
import { setFolders } from '../../app/evalset/set-folder';
import { remeasuredPolicies } from '../../app/sampling/overrides';
import { exportSelection } from '../../app/select/export';
import { checkNotCircular, forgetPreview, livePreview } from '../../app/select/live-preview';
import { findMissingImages, overviewCharts } from '../../app/select/overview';
import { findPool } from '../../app/select/pool';
import { rerunExport } from '../../app/select/rerun';
import {
  deleteSelection,
  savedSelection,
  savedSelectionNames,
  saveSelection,
} from '../../app/select/saved-selections';
import { selectRows, wholePool } from '../../app/select/selection';
import { sidecarsOf } from '../../domain/export-sidecars';
import { statisticsOf, wordCounts } from '../../app/select/statistics';
import { defaultExport } from '../../domain/export-options';
import { quoteValue } from '../../domain/filter-syntax';
import { unwatchedJob } from '../../domain/job';
import { defaultSelection, type SelectionSpec } from '../../domain/selection';
import { choicesSchema, type Draft, type selectCalls } from '../../protocol/calls/select';
import type { EngineFeature } from '../feature';

const drafts = new WeakMap<LiveDataset, Draft>();

function draftOf(live: LiveDataset): Draft {
  const method = live.current?.corpus.hasMc === false ? 'random' : 'bis';
  const choices = choicesSchema.parse({ ...defaultSelection, method });
  const draft = drafts.get(live) ?? { choices, excludeFiles: [], options: defaultExport };
  drafts.set(live, draft);
  return draft;
}

function specOf(live: LiveDataset, choices = draftOf(live).choices): SelectionSpec {
  const spec = { ...choices, excludeFiles: draftOf(live).excludeFiles };
  checkNotCircular(spec);
  return spec;
}

/** Tables show at once, and get their word counts when those are ready. */
function wordsSoFar(dataset: Dataset): Uint32Array | undefined {
  const counting = wordCounts(dataset);
  if (!counting.result)
    counting.get(unwatchedJob).then(
      () => dataset.workbench.notify('words'),
      () => undefined,
    );
  return counting.result;
}

export const selectFeature: EngineFeature<typeof selectCalls> = {
  handlers: {
    async 'overview.statistics'(_, context) {
      const dataset = await context.dataset();
      return statisticsOf(dataset, wordsSoFar(dataset));
    },
    'overview.charts': async (_, context) => overviewCharts(await context.dataset()),
    'overview.missingImages': async (_, context) => findMissingImages(await context.dataset(), context.job),

    async 'select.draft'(_, { live, workbench, dataset }) {
      await dataset();
      return { ...draftOf(live), evalSets: setFolders(workbench.project).map((folder) => basename(folder)) };
    },
    'select.policies': async (_, context) => remeasuredPolicies(await context.dataset(), context.job),
    'select.choose'({ choices, options, stopExcluding }, { live }) {
      const draft = draftOf(live);
      drafts.set(live, {
        choices: choices ?? draft.choices,
        options: options ?? draft.options,
        excludeFiles: draft.excludeFiles.filter((path) => path !== stopExcluding),
      });
      live.notify('draft');
      if (stopExcluding !== undefined) live.notify('exclusions');
    },
    'select.exclude'({ paths }, { live }) {
      const draft = draftOf(live);
      draft.excludeFiles = [...new Set([...draft.excludeFiles, ...paths])];
      live.notify('draft');
      live.notify('exclusions');
    },
    async 'select.preview'(choices, { live, job, ...context }) {
      const dataset = await context.dataset();
      wordsSoFar(dataset);
      return livePreview(dataset, specOf(live, choices), job);
    },

    'select.names': (_, { workbench }) => savedSelectionNames(workbench.project),
    async 'select.save'({ name }, { live, job, ...context }) {
      const [dataset, spec] = [await context.dataset(), specOf(live)];
      await saveSelection(dataset, await selectRows(dataset, spec, job), { name, spec, force: true }, job);
      // The limiting filter may name the selection that was just replaced.
      forgetPreview(dataset);
    },
    'select.delete': ({ name }, { workbench }) => deleteSelection(workbench, name),
    async 'select.membership'({ row }, { workbench, job, dataset }) {
      const memberships = [];
      for (const name of savedSelectionNames(workbench.project)) {
        // The Select tab says why a file cannot be read.
        const saved = await savedSelection(await dataset(), name, job).catch(() => undefined);
        if (saved?.present)
          memberships.push({ name, description: saved.description, inside: saved.kept[row] === 1 });
      }
      return memberships;
    },

    async 'select.export'({ whole, ...request }, { live, job, ...context }) {
      const dataset = await context.dataset();
      const selection = whole
        ? wholePool(await findPool(dataset, defaultSelection, job))
        : await selectRows(dataset, specOf(live), job);
      return exportSelection(dataset, selection, request, job);
    },
    'select.sidecars': ({ out }) => Object.values(sidecarsOf(out, 'prm')).filter((path) => existsSync(path)),
    'select.rerun': (request, { workbench, job }) => rerunExport(workbench, { ...request, paths: [] }, job),
  },

  datasetNodes({ workbench, paths }) {
    const children = savedSelectionNames(workbench.project).map((name) => ({
      id: name,
      label: name,
      icon: 'filter',
      open: { paths: [...paths], tab: 'rollouts', filter: `in:${quoteValue(name)}` },
    }));
    const node = { id: 'selections', label: 'Selections', icon: 'list-selection', expanded: true, children };
    return children.length > 0 ? [node] : [];
  },
};
