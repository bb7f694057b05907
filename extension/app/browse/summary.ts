import { codeOf, messageOf, UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { keyMapOf } from '../../domain/keys';
import { datasetName } from '../../domain/wording';
import type { DatasetSummary } from '../../protocol/views';
import { filterHints, offeredSorts } from '../filter/vocabulary';
import { countDetached } from '../labels/detached';
import { candidateScoreSets, chosenScoreSet, offeredScoreSets } from '../score-choice';
import type { LiveDataset } from './live-dataset';

type ProjectPart = Pick<
  DatasetSummary,
  'projectError' | 'projectErrorCode' | 'labelledSteps' | 'scoreSet' | 'scoreSets'
>;

function projectPart(live: LiveDataset): ProjectPart {
  const { workbench, options } = live;
  try {
    return {
      labelledSteps: workbench.project.labels.counts().get(workbench.annotator) ?? 0,
      scoreSet: options.blind ? undefined : chosenScoreSet(live)?.key,
      scoreSets: options.blind ? [] : offeredScoreSets(live),
    };
  } catch (error) {
    return {
      projectError: messageOf(error),
      projectErrorCode: codeOf(error),
      labelledSteps: 0,
      scoreSets: [],
    };
  }
}

/** Where only one of a project's several sets has scores for the data set, the editor shows that one. */
export async function chooseOnlyScoreSet(live: LiveDataset, job: Job): Promise<void> {
  try {
    if (!live.isWhole || !live.current?.contentIfReady || chosenScoreSet(live)) return;
    const sets = await candidateScoreSets(live.current, job);
    if (sets.length === 1 && !chosenScoreSet(live)) live.configure({ scoreSet: sets[0].key });
  } catch (error) {
    // The summary says what is wrong with a project that cannot be read.
    if (!(error instanceof UserError)) throw error;
  }
}

/** It does not wait for the content index. The page asks again once that is there. */
async function detachedRollouts({ current, isWhole }: LiveDataset, job: Job): Promise<number> {
  try {
    return (isWhole && current?.contentIfReady && (await countDetached(current, job))?.rollouts) || 0;
  } catch (error) {
    if (error instanceof UserError) return 0;
    throw error;
  }
}

export async function summarise(live: LiveDataset, job: Job): Promise<DatasetSummary> {
  const detached = await detachedRollouts(live, job);
  const { workbench, options, indexing, stopped, error } = live;
  const corpus = live.current?.corpus;
  const files = corpus?.files ?? [];
  return {
    name: datasetName(live.paths),
    paths: live.paths,
    formats: [...new Set(files.flatMap((file) => file.formats))],
    rollouts: corpus?.rowCount ?? 0,
    indexing,
    stopped,
    error: error?.message,
    errorCode: error?.code,
    badLines: files.reduce((sum, file) => sum + file.badLineCount, 0),
    detached,
    hasMc: !!corpus?.hasMc,
    blind: options.blind,
    threshold: options.threshold,
    lowMcCutoff: workbench.settings.lowMcCutoff,
    annotator: workbench.annotator,
    keys: keyMapOf(workbench.settings.keys),
    hints: live.current ? filterHints(live.current) : [],
    sorts: live.current ? offeredSorts(live.current) : [],
    ...projectPart(live),
  };
}
