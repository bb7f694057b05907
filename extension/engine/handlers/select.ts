import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Dataset } from '../../app/dataset';
import { remeasuredPolicies } from '../../app/sampling/overrides';
import { excludedSetFolders } from '../../app/select/excluded-sets';
import { exportSelection } from '../../app/select/export';
import { checkNotCircular, forgetPreview, livePreview } from '../../app/select/live-preview';
import { findMissingImages } from '../../app/select/missing-images';
import { overviewCharts } from '../../app/select/overview';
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
import type { CallContext, EngineFeature } from '../feature';

type Editor = Pick<CallContext, 'session' | 'live'>;

/** It is remembered between windows: an exclusion that lapsed unseen would let eval questions into an export. */
function draftOf({ session, live }: Editor): Draft {
  const method = live.current?.corpus.hasMc === false ? 'random' : 'bis';
  const choices = choicesSchema.parse({ ...defaultSelection, method });
  return session.memory.get(live.paths).draft ?? { choices, excludeFiles: [], options: defaultExport };
}

function changeDraft(editor: Editor, changes: Partial<Draft>): void {
  editor.session.memory.update(editor.live.paths, { draft: { ...draftOf(editor), ...changes } });
  editor.live.notify('draft');
  if (changes.excludeFiles) editor.live.notify('exclusions');
}

function specOf(editor: Editor, choices = draftOf(editor).choices): SelectionSpec {
  const spec = { ...choices, excludeFiles: draftOf(editor).excludeFiles };
  checkNotCircular(spec);
  return spec;
}

/** Tables show at once, and get their word counts when those are ready. */
function wordsSoFar(dataset: Dataset): Uint32Array | undefined {
  const counting = wordCounts(dataset.corpus);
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

    async 'select.draft'(_, { session, live, dataset }) {
      const evalSets = excludedSetFolders(await dataset()).map((folder) => basename(folder));
      return { ...draftOf({ session, live }), evalSets };
    },
    'select.policies': async (_, context) => remeasuredPolicies(await context.dataset(), context.job),
    'select.choose'({ choices, options, stopExcluding }, editor) {
      const excludeFiles = draftOf(editor).excludeFiles.filter((path) => path !== stopExcluding);
      changeDraft(editor, {
        ...(choices && { choices }),
        ...(options && { options }),
        ...(stopExcluding !== undefined && { excludeFiles }),
      });
    },
    'select.exclude': ({ paths }, editor) =>
      changeDraft(editor, { excludeFiles: [...new Set([...draftOf(editor).excludeFiles, ...paths])] }),
    async 'select.preview'(choices, { job, ...context }) {
      const dataset = await context.dataset();
      wordsSoFar(dataset);
      return livePreview(dataset, specOf(context, choices), job);
    },

    'select.names': (_, { workbench }) => savedSelectionNames(workbench.project),
    async 'select.save'({ name }, { job, ...context }) {
      const [dataset, spec] = [await context.dataset(), specOf(context)];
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

    async 'select.export'({ whole, ...request }, { job, ...context }) {
      const dataset = await context.dataset();
      const { excludeFiles } = draftOf(context);
      const selection = whole
        ? wholePool(await findPool(dataset, { ...defaultSelection, excludeFiles }, job))
        : await selectRows(dataset, specOf(context), job);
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
