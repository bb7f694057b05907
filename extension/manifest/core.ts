import { keyActions, type KeyOverrides } from '../domain/keys';
import { dataFileEndings, sideBarViewId, whenDatasetActive, type Contributions } from './declarations';

const defaultKeys: KeyOverrides = {};
const keyList = { type: ['string', 'array'], items: { type: 'string' } };

export const core = {
  commands: {
    openDataset: {
      title: 'Open Dataset…',
      description: 'Opens a file, several files, or a folder whose files are the sources.',
      icon: 'folder-opened',
      menus: [{ menu: 'view/title', when: `view == ${sideBarViewId}`, group: 'navigation' }],
    },
    openFromExplorer: {
      title: 'Open in PRM Lens',
      description: 'Opens the files or folder chosen in the Explorer.',
      palette: false,
      menus: [
        {
          menu: 'explorer/context',
          when: `explorerResourceIsFolder || resourceExtname =~ /^\\.(${dataFileEndings.join('|')})$/i`,
          group: 'navigation@30',
        },
      ],
    },
    openSample: { title: 'Open Sample', description: 'Opens the synthetic sample data set.' },
    show: {
      title: 'Show',
      description: 'Opens a data set at a tab or a filter, from the side bar.',
      palette: false,
    },
    forgetDataset: {
      title: 'Remove from List',
      description: 'Takes a closed data set off the side bar. Its files and labels stay.',
      icon: 'close',
      palette: false,
      menus: [
        {
          menu: 'view/item/context',
          when: `view == ${sideBarViewId} && viewItem == closedDataset`,
          group: 'inline',
        },
      ],
    },
    chooseImageFolder: {
      title: 'Choose Image Folder…',
      description: "Adds a folder in which to look for this data set's images or their `images.zip`.",
      palette: whenDatasetActive,
    },
    toggleBlind: {
      title: 'Toggle Blind Mode',
      description: "Hides or shows MC scores, BIS, model scores and others' labels.",
      palette: whenDatasetActive,
    },
    nextDisagreement: {
      title: 'Go to Next Disagreement',
      description: 'Moves to the next step in the list where the model disagrees with MC.',
      palette: whenDatasetActive,
    },
    showRawLine: {
      title: 'Show Raw Line',
      description: "Shows a rollout's line as its file has it.",
      palette: false,
    },
    saveText: { title: 'Save', description: 'Saves a chart or a table.', palette: false },
    copyText: { title: 'Copy', description: 'Copies a table.', palette: false },
    remapKeys: { title: 'Remap Labelling Keys', description: 'Opens the `prmLens.keys` setting.' },
    exportLabels: {
      title: 'Export Labels…',
      description: "Writes the fully labelled rollouts in VisualProcessBench's format.",
    },
    exportLabelEvents: {
      title: 'Export Label History…',
      description: 'Writes every label event of the project as JSON Lines.',
    },
    importLabelEvents: {
      title: 'Import Label History…',
      description: 'Merges label events from other projects.',
    },
    restoreLabels: {
      title: 'Restore Labels from Backup',
      description:
        'Replaces a damaged label database with its newest sound backup, and keeps the damaged file.',
    },
  },
  settings: {
    annotator: {
      type: 'string',
      default: '',
      // A shared folder's settings must not put one name on everybody's labels, and the name goes with its user to any server.
      scope: 'application',
      markdownDescription:
        "The name on your labels. When empty, git's `user.name`, else your account's name.",
    },
    alpha: {
      type: 'number',
      default: 0.05,
      minimum: 0,
      maximum: 1,
      markdownDescription: 'α in BIS = (p(1 − p) + α) × R, for the list and the inspector.',
    },
    lowMcCutoff: {
      type: 'number',
      default: 0.125,
      minimum: 0,
      maximum: 1,
      markdownDescription: 'A positive step with an MC score up to this is a low-MC positive. 0.125 is 2/16.',
    },
    keys: {
      type: 'object',
      default: defaultKeys,
      additionalProperties: false,
      properties: Object.fromEntries(
        Object.entries(keyActions).map(([action, { title }]) => [action, { ...keyList, description: title }]),
      ),
      markdownDescription:
        'Other keys for labelling, such as `{"positive": "a", "undo": ["z", "ctrl+z"]}`. `ctrl` also stands for ⌘.',
    },
  },
} satisfies Contributions;
