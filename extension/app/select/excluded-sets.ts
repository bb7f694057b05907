import { dirname } from 'node:path';
import { realPath } from '../../platform/atomic-file';
import { Project } from '../../store/project';
import { projectsAround } from '../../store/project-finder';
import type { Dataset } from '../dataset';
import { setFolders } from '../evalset/set-folder';

/** Those with eval sets: the project in use, then any other that it or the data lies in. */
export function projectsWithEvalSets({ workbench: { project }, paths }: Dataset): Project[] {
  const root = dirname(project.folder);
  const others = projectsAround([root, ...paths]).filter((other) => other !== realPath(root));
  return [project, ...others.map((other) => new Project(other))].filter(
    (each) => setFolders(each).length > 0,
  );
}

export function excludedSetFolders(dataset: Dataset): string[] {
  return projectsWithEvalSets(dataset).flatMap(setFolders);
}
