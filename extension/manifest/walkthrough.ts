const steps = [
  [
    'open',
    'Open rollouts',
    'Start with the synthetic sample, or open your own files in place.',
    'Open Sample',
    'openSample',
  ],
  [
    'label',
    'Label steps',
    'Press 1, 2 or 3 for positive, neutral or negative. Each label is saved at once.',
    'Open Dataset',
    'openDataset',
  ],
  [
    'disagree',
    'See where a model disagrees',
    'Score steps with a process reward model on your GPU.',
    'Choose Model',
    'chooseModel',
  ],
  [
    'select',
    'Select a training subset',
    'Preview what BIS keeps, then export it for your trainer.',
    'Select Subset by BIS',
    'selectBis',
  ],
  [
    'evalset',
    'Build an eval set',
    'Draw a sample, hand it to annotators and ship a benchmark file.',
    'New Eval Set',
    'newEvalSet',
  ],
];

export const walkthrough = {
  id: 'start',
  title: 'Get started with PRM Lens',
  description: 'Inspect, label, score and select step-labelled rollouts.',
  steps: steps.map(([id, title, text, button, command]) => ({
    id,
    title,
    description: `${text}\n[${button}](command:prmLens.${command})`,
    media: { markdown: `media/walkthrough/${id}.md` },
    completionEvents: [`onCommand:prmLens.${command}`],
  })),
};
