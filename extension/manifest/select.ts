import { whenDatasetActive, type Contributions } from './declarations';

export const select = {
  commands: {
    selectBis: {
      title: 'Select Subset by BIS…',
      description: 'Keeps the share of each source with the highest BIS, to preview or to export.',
    },
    selectRandom: { title: 'Select Random Subset…', description: 'The baseline that draws at random.' },
    selectLowMc: {
      title: 'Select Low-MC Subset…',
      description: 'The baseline that keeps the lowest mean MC scores.',
    },
    selectMixed: {
      title: 'Select Mixed Subset…',
      description: 'The baseline that keeps rollouts with both labels first.',
    },
    selectReliable: {
      title: 'Select Reliable Subset…',
      description: 'The baseline that keeps the highest R.',
    },
    exportSelection: {
      title: 'Export Selection…',
      description: "Writes the Select tab's subset in a trainer's format, with a manifest.",
      palette: whenDatasetActive,
    },
    saveSelection: {
      title: 'Save Selection…',
      description: "Keeps the Select tab's subset under a name, for the filter `in:NAME`.",
      palette: whenDatasetActive,
    },
    deleteSelection: {
      title: 'Delete Saved Selection…',
      description: 'Removes a named selection. Exports stay.',
    },
    excludeEvalFile: {
      title: 'Exclude Eval File from Selection…',
      description: 'Leaves out every rollout that shares a question with a file.',
      palette: whenDatasetActive,
    },
    convertDataset: { title: 'Convert Dataset…', description: "Writes every rollout in a trainer's format." },
    rerunExport: { title: 'Rerun Export…', description: 'Writes the same bytes again from a manifest.' },
    showOverview: { title: 'Show Overview', description: "Opens the data set's statistics and charts." },
  },
  settings: {},
} satisfies Contributions;
