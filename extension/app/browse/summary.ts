import { messageOf } from '../../domain/errors';
import { keyMapOf } from '../../domain/keys';
import { datasetName } from '../../domain/wording';
import type { DatasetSummary } from '../../protocol/views';
import { filterHints, offeredSorts } from '../filter/vocabulary';
import { chosenScoreSet } from '../model-scores';
import type { LiveDataset } from './live-dataset';
import { orphansOf } from './problems';
import { unlessProjectFails } from '../project-failure';

type ProjectPart = Pick<DatasetSummary, 'projectError' | 'labelledSteps' | 'scoreSet' | 'scoreSets'>;

function projectPart(live: LiveDataset): ProjectPart {
  const { workbench, options } = live;
  try {
    const scoreSet = options.blind ? undefined : chosenScoreSet(live)?.key;
    return {
      labelledSteps: workbench.project.labels.counts().get(workbench.annotator) ?? 0,
      scoreSet,
      scoreSets: options.blind
        ? []
        : workbench.project.scores.sets().filter((set) => set.kind !== 'synthetic' || set.key === scoreSet),
    };
  } catch (error) {
    return { projectError: messageOf(error), labelledSteps: 0, scoreSets: [] };
  }
}

export function summarise(live: LiveDataset): DatasetSummary {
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
    error,
    badLines: files.reduce((sum, file) => sum + file.badLineCount, 0),
    orphans: unlessProjectFails(() => live.current && orphansOf(live.current).length) ?? 0,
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
