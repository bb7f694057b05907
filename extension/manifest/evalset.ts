import { sideBarViewId, type Contributions } from './declarations';

export const packEnding = 'prmpack';
export const packViewType = 'prmLens.pack';

const onNode = (context: string): { menu: string; when: string }[] => [
  { menu: 'view/item/context', when: `view == ${sideBarViewId} && viewItem == ${context}` },
];

export const evalset = {
  commands: {
    newEvalSet: {
      title: 'New Eval Set…',
      description: 'Draws a sample of a data set for a team to label.',
    },
    openEvalSet: {
      title: 'Open Eval Set…',
      description: "Opens a set's Agreement tab, or an annotator's assignment.",
    },
    writePacks: {
      title: 'Write Eval Set Packs…',
      description: 'Writes one file for each annotator, with their rollouts, images and the guideline.',
      menus: onNode('evalSet'),
    },
    openPack: {
      title: 'Open Pack…',
      description: 'Opens the pack that a lead sent you, ready to label.',
    },
    returnLabels: {
      title: 'Return Labels…',
      description: 'Writes your labels of an eval set as one text file for its lead.',
      menus: onNode('evalSetAssignment'),
    },
    importReturns: {
      title: 'Import Returned Labels…',
      description: "Merges annotators' files into an eval set.",
      menus: onNode('evalSet'),
    },
    editGuideline: {
      title: 'Edit Eval Set Guideline',
      description: "Opens the text of a set's guideline.",
      menus: onNode('evalSet'),
    },
    exportEvalSet: {
      title: 'Export Eval Set…',
      description: "Writes a set in VisualProcessBench's layout, with a data card.",
      menus: onNode('evalSet'),
    },
    restoreEvalSet: {
      title: 'Restore Eval Set…',
      description: "Brings back a set's lost files, votes and decisions from its backup.",
    },
    chooseEvalSetInput: {
      title: 'Choose Training Corpus or Gold Items',
      description: 'Picks a file for the form of a new eval set.',
      palette: false,
    },
  },
  settings: {},
} satisfies Contributions;
