import { join } from 'node:path';
import { LiveDataset } from '../app/browse/live-dataset';
import { unlessProjectFails } from '../app/project-failure';
import { defaultOptions } from '../app/dataset';
import { Workbench } from '../app/workbench';
import { writeOutput } from '../platform/output';
import type { EngineStart } from '../protocol/calls/workspace';
import type { Notice, Topic } from '../protocol/notices';
import type { DatasetOptions } from '../protocol/views';
import { NoticePacer } from './notice-pacer';
import { datasetKey, ViewMemory } from './view-memory';

const pollMilliseconds = 1000;

/** One window's state: its project and its open editors. */
export class Session {
  readonly workbench: Workbench;
  readonly memory: ViewMemory;
  readonly editors = new Map<string, LiveDataset>();
  private readonly pacer = new NoticePacer();
  private readonly revisions = new Map<Topic, number | string | undefined>();
  private readonly poller = setInterval(() => this.poll(), pollMilliseconds).unref();

  constructor(
    { projectRoot, stateFolder, settings }: EngineStart,
    private readonly send: (notice: Notice) => void,
  ) {
    this.workbench = new Workbench(projectRoot, settings, (topic) => this.notify(topic));
    this.memory = new ViewMemory(join(stateFolder, 'views', datasetKey([projectRoot])));
  }

  open(editor: string, paths: string[]): void {
    this.closeEditor(editor);
    const options = { ...defaultOptions, ...this.memory.get(paths).options };
    this.editors.set(
      editor,
      new LiveDataset(this.workbench, paths, options, (topic) => this.notify(topic, editor)),
    );
    this.memory.update(paths, { opened: Date.now() });
  }

  /** Changes an editor's options, and remembers them for the next time. */
  configure(live: LiveDataset, changes: Partial<DatasetOptions>): void {
    live.configure(changes);
    this.memory.update(live.paths, { options: live.options });
  }

  /** For a file that the user named in a save dialog, which has already asked before replacing one. */
  async saveText(out: string, text: string): Promise<void> {
    const inputs = [...this.editors.values()].flatMap((live) => live.current?.inputs ?? []);
    await writeOutput(out, text, { inputs, force: true });
  }

  closeEditor(editor: string): void {
    this.editors.get(editor)?.close();
    if (this.editors.delete(editor)) this.notify('editors');
  }

  close(): void {
    clearInterval(this.poller);
    for (const live of this.editors.values()) live.close();
    this.workbench.project.close();
  }

  private notify(topic: Topic, editor?: string): void {
    this.pacer.changed(`${topic} ${editor}`, topic === 'labels', () =>
      this.send({ kind: 'changed', topic, editor }),
    );
  }

  /** Notices what other windows and the command line have written. */
  private poll(): void {
    if (this.editors.size === 0) return;
    for (const live of this.editors.values()) live.followFiles();
    const { labels, scores } = this.workbench.project;
    for (const [topic, read] of [
      ['labels', () => labels.refresh()],
      ['scores', () => scores.revision()],
      ['remeasurements', () => this.workbench.project.remeasurements.revision()],
    ] as const) {
      const revision = unlessProjectFails<number | string>(read);
      if (revision !== this.revisions.get(topic)) this.notify(topic);
      this.revisions.set(topic, revision);
    }
  }
}
