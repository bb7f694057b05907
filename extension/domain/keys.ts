/** What the keys do while a rollout is shown. The `prmLens.keys` setting replaces any action's keys. */
export const keyActions = {
  positive: { keys: ['1'], title: 'Label positive, and move on' },
  neutral: { keys: ['2'], title: 'Label neutral, and move on' },
  negative: { keys: ['3'], title: 'Label negative, and move on' },
  clear: { keys: ['0', 'backspace', 'delete'], title: 'Clear the label' },
  restPositive: { keys: ['shift+1'], title: 'Label the rest of the rollout positive' },
  restNeutral: { keys: ['shift+2'], title: 'Label the rest of the rollout neutral' },
  restNegative: { keys: ['shift+3'], title: 'Label the rest of the rollout negative' },
  tag: { keys: ['t'], title: 'Tag the error' },
  note: { keys: ['n'], title: 'Write a note on the step' },
  skip: { keys: ['s'], title: 'Skip the rollout, with a reason' },
  undo: { keys: ['u', 'ctrl+z'], title: 'Undo' },
  redo: { keys: ['shift+u', 'ctrl+shift+z', 'ctrl+y'], title: 'Redo' },
  nextStep: { keys: ['arrowdown', 'j'], title: 'Next step' },
  previousStep: { keys: ['arrowup', 'k'], title: 'Previous step' },
  nextRollout: { keys: ['arrowright', 'l'], title: 'Next rollout' },
  previousRollout: { keys: ['arrowleft', 'h'], title: 'Previous rollout' },
  nextUnlabelled: { keys: ['e'], title: 'Next unlabelled step' },
  nextDisagreement: { keys: ['d'], title: 'Next step where the model disagrees with MC' },
  rawText: { keys: ['r'], title: 'Show raw text or Markdown' },
  filter: { keys: ['/'], title: 'Go to the filter' },
  guideline: { keys: ['g'], title: 'Show the guideline of an eval set' },
  help: { keys: ['?'], title: 'Show all keys' },
} as const;

export type KeyAction = keyof typeof keyActions;
export type KeyOverrides = Partial<Record<KeyAction, string | string[]>>;
export type KeyMap = Record<KeyAction, string[]>;

function normalise(key: string): string {
  const parts = key
    .toLowerCase()
    .replace(/\s/g, '')
    .replace(/\b(cmd|meta|control)\+/g, 'ctrl+')
    .split(/\+(?=.)/);
  const name = (parts.pop() ?? '').replace(/^(up|down|left|right)$/, 'arrow$1');
  return [...['ctrl', 'alt', 'shift'].filter((modifier) => parts.includes(modifier)), name].join('+');
}

/** A key that the user gives to one action is taken from the action that had it. */
export function keyMapOf(overrides: KeyOverrides): KeyMap {
  const chosen = (action: string): string[] => [overrides[action as KeyAction] ?? []].flat().map(normalise);
  const taken = new Set(Object.keys(overrides).flatMap(chosen));
  const entries = Object.entries(keyActions).map(([action, { keys }]) => [
    action,
    action in overrides ? chosen(action) : keys.filter((key) => !taken.has(key)),
  ]);
  return Object.fromEntries(entries) as KeyMap;
}
