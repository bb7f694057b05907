import { dirname } from 'node:path';
import { defaultSettings, type Settings } from '../manifest';
import type { Topic } from '../protocol/notices';
import { Project } from '../store/project';
import { defaultAnnotator } from './annotator';

/** What every use case works with: one window's, or one command's, project and settings. */
export class Workbench {
  readonly project: Project;
  private systemAnnotator?: string;

  constructor(
    projectRoot: string,
    public settings: Settings = defaultSettings,
    /** Tells open views that something they may show has changed. */
    readonly notify: (topic: Topic) => void = () => undefined,
    /** Paths in settings are relative to this. The project may lie above it. */
    readonly workingFolder = projectRoot,
    /** For the editor's log: no keys, and no text of a data set. */
    readonly log: (text: string) => void = () => undefined,
  ) {
    this.project = new Project(projectRoot);
  }

  get annotator(): string {
    return (
      this.settings.annotator.trim() ||
      (this.systemAnnotator ??= defaultAnnotator(dirname(this.project.folder)))
    );
  }
}
