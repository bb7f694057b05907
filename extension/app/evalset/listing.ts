import { basename, dirname, join } from 'node:path';
import { fileState } from '../../corpus/file-state';
import { sumOf } from '../../domain/lists';
import { roleAt } from '../../domain/evalset/places';
import { formatCount, formatPercent } from '../../domain/wording';
import type { SetListing } from '../../protocol/calls/evalset';
import type { TreeNode } from '../../protocol/views';
import type { Project } from '../../store/project';
import { isPlanned, loadSet, rolloutsPath, setAt } from './eval-set';
import { layout, setFolders } from './set-folder';
import { assignmentAt, assignmentPath, assignmentProgress, assignmentsIn } from './assignment';

/** The sets that this project planned, and those that it has a pack of. */
export function listSets(project: Project): SetListing[] {
  return setFolders(project)
    .map((folder) => ({
      name: basename(folder),
      path: isPlanned(folder) ? rolloutsPath(loadSet(folder)) : undefined,
      shares: assignmentsIn(folder).map((assignment) => ({
        annotator: assignment.brief.annotator,
        path: assignmentPath(assignment),
      })),
    }))
    .filter(({ shares }) => shares.length > 0);
}

/** Polling, unlike change events, also works on network file systems. */
export function revisionAt(paths: readonly string[]): string {
  if (roleAt(paths) === 'annotator') return String(assignmentAt(paths).brief.edition);
  const files = [layout.plan, layout.guideline, layout.decisions];
  const votes = setAt(paths).plan.options.annotators.map(layout.votes);
  return [...files, ...votes].map((file) => fileState(join(dirname(paths[0]), file))?.signature).join();
}

export function setNodes(project: Project): TreeNode[] {
  return listSets(project).map(({ name, path, shares }) => {
    const progress = shares.map((assignment) => assignmentProgress(assignmentAt([assignment.path])));
    const done = sumOf(progress, (each) => each.done) / sumOf(progress, (each) => each.rollouts);
    return {
      id: `eval-set-${name}`,
      label: name,
      description: `eval set · ${formatPercent(Math.floor(100 * done) / 100, 0)} labelled`,
      icon: 'organization',
      context: path && 'evalSet',
      expanded: true,
      open: { paths: [path ?? shares[0].path] },
      children: progress.map((each) => {
        const sentBack = each.splits.some(({ state }) => state === 'sent back');
        return {
          id: each.annotator,
          label: each.annotator,
          description: `${formatCount(each.done)} of ${formatCount(each.rollouts)}${sentBack ? ' · sent back' : ''}`,
          tooltip: `Label as ${each.annotator}`,
          icon: sentBack ? 'reply' : each.done === each.rollouts ? 'pass' : 'account',
          context: 'evalSetAssignment',
          open: { paths: [each.path] },
        };
      }),
    };
  });
}
