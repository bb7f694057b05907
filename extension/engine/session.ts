import { dirname, join } from 'node:path';
import { LiveDataset } from '../app/browse/live-dataset';
import { unlessProjectFails } from '../app/project-failure';
import { defaultOptions } from '../app/dataset';
import type { SharedSettings } from '../app/project-settings';
import { LabelWriter } from '../app/labels/editing';
import { queuesRevision } from '../app/review/queue-files';
import { Workbench } from '../app/workbench';
import type { Settings } from '../manifest';
import { writeOutput } from '../platform/output';
import type { EngineStart } from '../protocol/calls/workspace';
import type { Notice, Topic } from '../protocol/notices';
import type { DatasetOptions } from '../protocol/views';
import { findProjectRoot, otherProjectOf } from '../store/project-finder';
import { NoticePacer } from './notice-pacer';
import { datasetKey, ViewMemory } from './view-memory';
import { WindowSettings } from './window-settings';

const pollMilliseconds = 1000;

/** One window's state: its project and its open editors. */
export class Session {
  readonly workbench: Workbench;
  readonly memory: ViewMemory;
  private readonly settings: WindowSettings;
  readonly labelWriter: LabelWriter;
  readonly editors = new Map<string, LiveDataset>();
  private readonly warnings = new Set<string>();
  private readonly pacer = new NoticePacer();
  private readonly revisions = new Map<Topic, number | string | undefined>();
  private readonly poller = setInterval(() => this.poll(), pollMilliseconds).unref();

  constructor(
    { projectRoot, stateFolder, settings }: EngineStart,
    private readonly send: (notice: Notice) => void,
  ) {
    // A window without a folder keeps to its own storage.
    const root =
      projectRoot === stateFolder ? projectRoot : findProjectRoot(projectRoot, { mustWrite: true });
    const log = (text: string): void => send({ kind: 'log', text });
    this.workbench = new Workbench(root, settings, (topic) => this.notify(topic), projectRoot, log);
    this.settings = new WindowSettings(this.workbench, (text) => this.warn(text));
    this.labelWriter = new LabelWriter(this.workbench);
    this.memory = new ViewMemory(join(stateFolder, 'views', datasetKey([projectRoot])));
  }

  open(editor: string, paths: string[]): void {
    this.closeEditor(editor);
    this.followSettings();
    const root = dirname(this.workbench.project.folder);
    const other = otherProjectOf(paths, root);
    if (other)
      this.warn(
        `This data lies in the project ${other}, whose eval sets are kept out of exports. This window's labels and scores are those of ${root}. To use the other's, open its folder.`,
      );
    const options = { ...defaultOptions, ...this.memory.get(paths).options };
    this.editors.set(
      editor,
      new LiveDataset(this.workbench, paths, options, (topic) => this.notify(topic, editor)),
    );
    this.memory.update(paths, { opened: Date.now() });
  }

  changeSettings(settings: Settings): void {
    this.settings.change(settings);
    if (this.editors.size > 0) this.settings.follow();
    this.notify('dataset');
  }

  chooseSettings(chosen: SharedSettings): void {
    this.settings.choose(chosen);
    this.followSettings();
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
    if (this.editors.size > 0) this.settings.follow();
    for (const live of this.editors.values()) live.close();
    this.workbench.project.close();
  }

  private followSettings(): void {
    if (this.settings.follow()) this.notify('dataset');
  }

  private warn(text: string): void {
    if (!this.warnings.has(text)) this.send({ kind: 'warning', text });
    this.warnings.add(text);
  }

  private notify(topic: Topic, editor?: string): void {
    this.pacer.changed(`${topic} ${editor}`, topic === 'labels', () =>
      this.send({ kind: 'changed', topic, editor }),
    );
  }

  /** Notices what other windows and the command line have written. */
  private poll(): void {
    if (this.editors.size === 0) return;
    this.followSettings();
    for (const live of this.editors.values()) live.followFiles();
    const { labels, scores } = this.workbench.project;
    for (const [topic, read] of [
      ['labels', () => labels.refresh()],
      ['queues', () => queuesRevision(this.workbench)],
      ['scores', () => scores.revision()],
      ['remeasurements', () => this.workbench.project.remeasurements.revision()],
    ] as const) {
      const revision = unlessProjectFails<number | string>(read);
      if (revision !== this.revisions.get(topic)) this.notify(topic);
      this.revisions.set(topic, revision);
    }
  }
}
