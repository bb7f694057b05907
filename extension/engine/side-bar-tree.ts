import { dirname } from 'node:path';
import type { LiveDataset } from '../app/browse/live-dataset';
import type { Dataset } from '../app/dataset';
import { findDetached } from '../app/labels/detached';
import { forEachLabelledRow } from '../app/labels/marked-rows';
import { messageOf } from '../domain/errors';
import { roleAt } from '../domain/evalset/places';
import { quoteValue } from '../domain/filter-syntax';
import { unwatchedJob } from '../domain/job';
import { datasetName, formatCount, formatPercent, plural } from '../domain/wording';
import type { TreeNode } from '../protocol/views';
import type { EngineFeature } from './feature';
import type { Session } from './session';
import { datasetKey } from './view-memory';

type NodeSource = Omit<EngineFeature<unknown>, 'handlers'>;

function detachedNode(paths: string[], rollouts: number): TreeNode {
  const description = plural(rollouts, 'rollout');
  return {
    id: 'detached',
    label: 'Detached labels',
    description,
    icon: 'warning',
    open: { paths, tab: 'problems' },
  };
}

async function coreNodes(dataset: Dataset): Promise<TreeNode[]> {
  const { corpus } = dataset;
  const paths = [...dataset.paths];
  const counted = dataset.contentIfReady;
  const sources = corpus.sourceSpans.map(({ rowCount }) => ({ rollouts: rowCount, labelled: 0 }));
  const progress = { unlabelled: 0, labelled: 0, partial: 0, skipped: 0 };
  if (counted) {
    await forEachLabelledRow(dataset, unwatchedJob, (row, _, state) => {
      progress[state]++;
      if (state === 'labelled') sources[corpus.columns.source[row]].labelled++;
    });
  }
  const detached = counted ? (await findDetached(dataset, unwatchedJob)).length : 0;
  const filtered = (filter: string): TreeNode['open'] => ({ paths, tab: 'rollouts', filter });
  const states = [
    ['labelled', 'Labelled', 'pass'],
    ['partial', 'Partly labelled', 'circle-large'],
    ['skipped', 'Skipped', 'debug-step-over'],
  ] as const;
  const sourceNodes = corpus.sources.slice(0, 500).map((name, index): TreeNode => {
    const { rollouts, labelled } = sources[index];
    const description =
      labelled > 0 ? `${formatCount(labelled)} of ${formatCount(rollouts)} labelled` : formatCount(rollouts);
    return { id: name, label: name, description, icon: 'file', open: filtered(`source:${quoteValue(name)}`) };
  });
  return [
    {
      id: 'progress',
      label: 'Progress',
      description: counted
        ? `${formatCount(progress.labelled)} of ${formatCount(corpus.rowCount)} labelled`
        : 'counting…',
      icon: 'checklist',
      children:
        counted &&
        states.map(([id, label, icon]) => ({
          id,
          label,
          icon,
          description: formatCount(progress[id]),
          open: filtered(`is:${id}`),
        })),
    },
    {
      id: 'sources',
      label: 'Sources',
      description: formatCount(sources.length),
      icon: 'files',
      expanded: sources.length <= 12,
      children: sourceNodes,
    },
    ...(detached > 0 ? [detachedNode(paths, detached)] : []),
  ];
}

/** One feature's failure leaves the rest of the tree standing. */
async function gather(lists: (() => TreeNode[] | Promise<TreeNode[]> | undefined)[]): Promise<TreeNode[]> {
  const nodes: TreeNode[] = [];
  for (const [index, list] of lists.entries()) {
    try {
      nodes.push(...((await list()) ?? []));
    } catch (error) {
      const label = messageOf(error);
      if (!nodes.some((node) => node.label === label))
        nodes.push({ id: `error-${index}`, label, icon: 'error' });
    }
  }
  return nodes;
}

function status(live: LiveDataset): string {
  if (live.indexing) return `indexing ${formatPercent(live.indexing.done / live.indexing.total, 0)}`;
  return live.error ? 'cannot be read' : plural(live.current?.corpus.rowCount ?? 0, 'rollout');
}

export async function sideBarTree(
  { memory, editors, workbench }: Session,
  features: NodeSource[],
): Promise<TreeNode[]> {
  const nodes: TreeNode[] = [];
  // An eval set's own files have their own node.
  for (const { paths } of memory.recent().filter((view) => !roleAt(view.paths))) {
    const id = datasetKey(paths);
    const live = [...editors.values()].find((each) => datasetKey(each.paths) === id);
    const dataset = live?.isWhole ? live.current : undefined;
    nodes.push({
      id: dataset ? `${id}-open` : id,
      label: datasetName(paths),
      description: live && status(live),
      tooltip: paths.join('\n'),
      icon: live ? 'database' : 'history',
      context: live ? 'dataset' : 'closedDataset',
      expanded: true,
      open: { paths: [...paths] },
      children:
        dataset &&
        (await gather([
          () => coreNodes(dataset),
          ...features.map((feature) => () => feature.datasetNodes?.(dataset)),
        ])),
    });
  }
  nodes.push(...(await gather(features.map((feature) => () => feature.projectNodes?.(workbench)))));
  if (nodes.length === 0) return [];
  const { folder } = workbench.project;
  return [
    ...nodes,
    {
      id: 'project',
      label: 'Labels are kept in',
      description: dirname(folder),
      tooltip: folder,
      icon: 'save',
    },
  ];
}
