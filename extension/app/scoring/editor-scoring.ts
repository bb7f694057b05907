import { resolve } from 'node:path';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { servedName } from '../../domain/model-reference';
import type { ScoringReport } from '../../domain/scoring-report';
import type { DownloadOffer, ModelChoice, ModelStatus, ModelSummary } from '../../protocol/calls/scoring';
import type { Backend } from '../../scorer/backend';
import { locateModel, obtainModel } from '../../scorer/hub/model-source';
import { localBackend } from '../../scorer/local-backend';
import type { ScorerOptions } from '../../scorer/local-scorer';
import { knownProtocols } from '../../scorer/prompts/known-protocols';
import type { Dataset } from '../dataset';
import type { Workbench } from '../workbench';
import { summariseModel } from './model-summary';
import { projectSink } from './project-scores';
import { rememberedSummary, rememberSummary } from './remembered-summary';
import { scoreRows, type ScoringTask } from './score-rows';
import { ScorerKeeper } from './scorer-keeper';

export interface EditorTask extends Pick<ScoringTask, 'rows' | 'focus'> {
  /** A single rollout may be scored in the middle of a long job. */
  single: boolean;
  /** Called once, as soon as the job's set is in the project. */
  showSet: (key: string) => void;
}

/** A window's model. There is one at a time, since a GPU seldom has room for two. */
export class EditorScoring {
  private current?: { choice: ModelChoice; keeper: ScorerKeeper };
  private longJobRuns = false;

  constructor(private readonly workbench: Workbench) {}

  /** Paths in settings are relative to this. */
  private get root(): string {
    return this.workbench.workingFolder;
  }

  get busy(): boolean {
    return this.current?.keeper.busy ?? false;
  }

  async status(): Promise<ModelStatus> {
    const { settings } = this.workbench;
    const named = { reference: settings.model, protocol: settings.protocol };
    const { choice, keeper } = this.current ?? {};
    if (
      !keeper ||
      (['model', 'protocol', 'baseModel'] as const).some((name) => choice?.[name] !== settings[name])
    )
      return { ...named, model: await rememberedSummary(this.root, settings), busy: false };
    const { device, loaded, busy } = keeper;
    return {
      ...named,
      busy,
      model: summariseModel(keeper.backend),
      device: device && { name: device.name, refusals: device.refusals, loaded },
    };
  }

  async offer({ model, baseModel }: ModelChoice, job: Job): Promise<DownloadOffer | undefined> {
    if (servedName(model) !== undefined) return undefined;
    return (await locateModel(model, this.root, job.signal, baseModel)).download;
  }

  /** Downloads the model if need be: the caller has shown the offer. */
  async open(choice: ModelChoice, job: Job): Promise<ModelSummary> {
    return summariseModel((await this.keeperFor(choice, job)).backend);
  }

  unload(): void {
    if (this.busy) throw new UserError('The model is scoring. Cancel that first.');
    this.current?.keeper.unload();
    this.workbench.notify('model');
  }

  async run(
    dataset: Dataset,
    choice: ModelChoice,
    task: EditorTask,
    job: Job,
  ): Promise<ScoringReport & { fellBackOnCpu: boolean; serverWarnings: string[] }> {
    if (!task.single && this.longJobRuns)
      throw new UserError('A scoring job is running. Wait for it, or cancel it.');
    if (!task.single) this.longJobRuns = true;
    try {
      const keeper = await this.keeperFor(choice, job);
      const openSink: ScoringTask['openSink'] = async (set, { device }) => {
        this.workbench.log([`Scoring on ${device.name}.`, ...device.refusals].join(' '));
        this.workbench.notify('model');
        const sink = await projectSink(dataset, set, job);
        let shown = this.workbench.project.scores.sets().some(({ key }) => key === set.key);
        if (shown) task.showSet(set.key);
        const save: typeof sink.save = (results) => {
          sink.save(results);
          if (!shown) task.showSet(set.key);
          shown = true;
        };
        return { ...sink, save };
      };
      const report = await scoreRows(dataset, keeper, { ...task, openSink }, job);
      const { device } = keeper;
      const serverWarnings = choice.servers ? (device?.refusals ?? []) : [];
      return {
        ...report,
        serverWarnings,
        fellBackOnCpu: device?.onCpu === true && device.refusals.length > 0,
      };
    } finally {
      if (!task.single) this.longJobRuns = false;
      this.workbench.notify('model');
    }
  }

  private async backendFor(choice: ModelChoice, job: Job): Promise<Backend> {
    const isFile = choice.protocol && !knownProtocols.some(({ name }) => name === choice.protocol);
    const protocol = isFile ? resolve(this.root, choice.protocol) : choice.protocol || undefined;
    const model = servedName(choice.model);
    if (model !== undefined) {
      const { serverBackend } = await import('../../scorer/server/server-backend');
      return serverBackend({ endpoints: choice.servers ?? [], model, protocol }, job);
    }
    const { device, precision, cudaFolder, nodePath } = this.workbench.settings;
    const options = {
      device,
      precision: precision === 'auto' ? undefined : precision,
      cudaFolder: cudaFolder || undefined,
      nodePath,
    } as ScorerOptions;
    const source = await locateModel(choice.model, this.root, job.signal, choice.baseModel);
    return localBackend(await obtainModel(source, protocol, job), options);
  }

  /** The model is looked at afresh each time, because training may have overwritten it, or its server restarted. */
  private async keeperFor(choice: ModelChoice, job: Job): Promise<ScorerKeeper> {
    const backend = await this.backendFor(choice, job);
    await rememberSummary(this.root, choice, summariseModel(backend));
    if (this.current?.keeper.backend.key !== backend.key) {
      this.unload();
      this.current = { choice, keeper: new ScorerKeeper(backend, () => this.workbench.notify('model')) };
    }
    this.current.choice = choice;
    return this.current.keeper;
  }
}

const byWorkbench = new WeakMap<Workbench, EditorScoring>();

export function editorScoring(workbench: Workbench): EditorScoring {
  const scoring = byWorkbench.get(workbench) ?? new EditorScoring(workbench);
  byWorkbench.set(workbench, scoring);
  return scoring;
}
