import { chatMl, type ChatFormat } from './chat-format';
import { protocolVersion, type Protocol } from './protocol';
import systemPrompts from './system-prompts.json';

const systemTurn = '<|im_start|>system\n{system}<|im_end|>\n';
const verdict = '<|im_end|>\n<|im_start|>assistant\n{read}+<|im_end|>\n';
const chatTokens = ['<|im_start|>', '<|im_end|>'];

const visualprm: Protocol = {
  formatVersion: protocolVersion,
  name: 'visualprm',
  title: 'VisualPRM: + or - after each step',
  baseline: false,
  meaning: 'cumulative',
  system: systemPrompts.visualprm.text,
  opening: `${systemTurn}<|im_start|>user\n### Question:\n{images}{question}\n\n### Solution Process:\n`,
  firstStep: `{step}${verdict}`,
  nextStep: `<|im_start|>user\n{step}${verdict}`,
  beforeRead: '',
  tokenizeApart: false,
  image: '{image}\n',
  controlTokens: chatTokens,
  tidyText: false,
  imagesAtMarkers: true,
  head: 'labels',
  labels: { '+': 1, '-': 0 },
  maxTokens: 8192,
  sheetColumns: 0,
  maxTiles: 12,
  minPixels: 256 * 784,
  maxPixels: 1280 * 784,
  resizeTwice: false,
  imagesAsShown: false,
};

/** The authors' evaluator leaves the user's turn open and empty, and puts everything in the assistant's. */
const bis: Protocol = {
  ...visualprm,
  name: 'bis',
  title: 'BIS and MM-PRM: Yes or No at each <prm>',
  meaning: 'step',
  system: systemPrompts.internvl.text,
  opening: `${systemTurn}<|im_start|>user\n<|im_start|>assistant\n{images}Question: {question}\nProcess: `,
  firstStep: '{step}<prm>{read}',
  nextStep: '{step}<prm>{read}',
  controlTokens: [...chatTokens, '<prm>'],
  tidyText: true,
  labels: { Yes: 1, No: 0 },
  sheetColumns: 3,
  maxTiles: 6,
};

/** With `joinsSpace`, the space that ends the assistant's opening belongs to the verdict's token. */
export function inChatFormat(protocol: Protocol, format: ChatFormat, joinsSpace: boolean): Protocol {
  const space = joinsSpace ? ' ' : '';
  const step = `{step}${format.userToAssistant.slice(0, joinsSpace ? -1 : undefined)}{read}${space}+`;
  return {
    ...protocol,
    opening: `${format.opening}### Question:\n{images}{question}\n\n### Solution Process:\n`,
    firstStep: step,
    nextStep: `${format.assistantToUser}${step}`,
    beforeRead: format.beforeAnswer,
    controlTokens: format.opening === chatMl.opening ? chatTokens : [],
    tidyText: format.trims,
    labels: { [`${space}+`]: 1, [`${space}-`]: 0 },
  };
}

/** For protocols that follow no authors' code. */
const modelsOwnImages = {
  maxTiles: undefined,
  minPixels: undefined,
  maxPixels: undefined,
  imagesAsShown: true,
};

const judge: Protocol = {
  ...visualprm,
  ...modelsOwnImages,
  name: 'judge',
  title: 'Baseline: a chat model as judge, not a trained PRM',
  baseline: true,
};

export const knownProtocols: Protocol[] = [
  bis,
  {
    ...bis,
    name: 'bis-qwen',
    title: "BIS-style: Yes or No at each <prm>, in Qwen's chat template",
    system: systemPrompts.qwenChat.text,
    opening: `${systemTurn}<|im_start|>user\n{images}Question: {question}\nProcess: `,
    nextStep: '\n\n{step}<prm>{read}',
    image: '{image}',
    sheetColumns: 0,
    imagesAsShown: true,
  },
  visualprm,
  {
    ...visualprm,
    name: 'visualprm-advantage',
    title: 'VisualPRM, advantage head: +, = or - after each step',
    meaning: 'advantage',
    // The paper's worths are 1, 0 and −1. These give the same order between 0 and 1.
    labels: { '+': 1, '=': 0.5, '-': 0 },
  },
  {
    ...visualprm,
    name: 'qwen-vl-prm',
    title: 'Qwen-VL-PRM: + or - after each step',
    system: systemPrompts.qwenVlPrm.text,
    opening: `${systemTurn}<|im_start|>user\n{images}### Question:\n{question}\n\n### Solution Process:\n`,
    image: '{image}',
    imagesAtMarkers: false,
    resizeTwice: true,
    // qwen_vl_utils puts a transparent image on white.
    imagesAsShown: true,
  },
  {
    ...visualprm,
    name: 'dreamprm',
    title: 'DreamPRM-1.5: + against the whole vocabulary',
    system: systemPrompts.dreamprm.text,
    opening: `${systemTurn}<|im_start|>user\n{images}### Question:\n{question}<|im_end|>\n`,
    firstStep: visualprm.nextStep,
    image: '{image}',
    imagesAtMarkers: false,
    head: 'vocabulary',
    labels: { '+': 1 },
  },
  {
    ...visualprm,
    name: 'qwen-math-prm',
    title: 'Qwen2.5-Math-PRM: a classifier at each <extra_0>',
    meaning: 'step',
    system: systemPrompts.qwenMath.text,
    opening: `${systemTurn}<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n`,
    firstStep: '{step}<extra_0>{read}',
    nextStep: '{step}<extra_0>{read}',
    controlTokens: [...chatTokens, '<extra_0>'],
    head: 'classifier',
    labels: { '1': 1 },
  },
  {
    ...visualprm,
    ...modelsOwnImages,
    name: 'token-classifier',
    title: "TRL and Axolotl: a classifier at each step's closing newline",
    meaning: 'step',
    system: '',
    opening: '{images}{question}',
    firstStep: '{step}\n{read}',
    nextStep: '{step}\n{read}',
    tokenizeApart: true,
    image: '{image}',
    controlTokens: [],
    head: 'classifier',
    labels: { '1': 1 },
  },
  judge,
  {
    ...judge,
    name: 'judge-quick',
    title: 'Baseline: a chat model as judge on small images, not a trained PRM',
    maxTiles: 1,
    maxPixels: 512 * 512,
  },
];
