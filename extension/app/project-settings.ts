import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join, relative } from 'node:path';
import type { StoredFormat } from '../domain/stored-format';
import { defaultSettings, settings as declarations, type Settings } from '../manifest';
import type { SettingDeclaration } from '../manifest/declarations';
import { lockFile } from '../platform/file-lock';
import { readStoredJson } from '../platform/stored-json';
import type { Project } from '../store/project';
import { accountName } from './annotator';
import type { Workbench } from './workbench';

// The settings that change results have one value in a project, which both front ends read. A change in VS Code's
// settings is copied there. An annotator's name is not shared: it is kept under their account.

const sharedNames = [
  'alpha',
  'lowMcCutoff',
  'pseudoPositiveRate',
  'priorSuccesses',
  'priorFailures',
  'correctNeutral',
  'correctBy',
] as const;

export type SharedSettings = Partial<Pick<Settings, (typeof sharedNames)[number]>>;

interface SettingsFile extends SharedSettings {
  version: number;
  /** By account. */
  annotators?: Record<string, string | undefined>;
  /** What VS Code last had, by account and folder. That tells a change there from a colleague's different value. */
  editors?: Record<string, SharedSettings | undefined>;
}

function isAllowed(name: keyof Settings, value: unknown): boolean {
  const rule: SettingDeclaration = declarations[name];
  if (typeof value !== rule.type) return false;
  if (typeof value === 'string')
    return Array.isArray(rule.enum) ? rule.enum.includes(value) : value.length >= Number(rule.minLength ?? 0);
  const number = Number(value);
  return !(
    number < Number(rule.minimum) ||
    number > Number(rule.maximum) ||
    number <= Number(rule.exclusiveMinimum) ||
    number >= Number(rule.exclusiveMaximum)
  );
}

function faultIn(values: unknown): string | undefined {
  for (const [name, value] of Object.entries(values ?? {})) {
    const known = sharedNames.find((each) => each === name);
    if (!known) return `"${name}" is not one of ${sharedNames.join(', ')}`;
    if (!isAllowed(known, value)) return `"${name}" cannot be ${JSON.stringify(value)}`;
  }
  return undefined;
}

const format: StoredFormat<SettingsFile> = {
  version: 1,
  shape({ version = 1, annotators, editors, ...shared }) {
    if (version !== 1) return '"version" must be 1';
    if (Object.values(annotators ?? {}).some((name) => typeof name !== 'string'))
      return 'a name in "annotators" is not text';
    return (
      [shared, ...Object.values((editors ?? {}) as Record<string, unknown>)].map(faultIn).find(Boolean) ??
      true
    );
  },
  remedy: 'Mend it, or delete it to go back to the defaults.',
};

export function settingsPath(project: Project): string {
  return join(project.folder, 'settings.json');
}

/** People who share a project through git are often all "root" or "ubuntu", each on a machine of their own. */
function account(): string {
  return `${accountName()}@${hostname()}`;
}

function editorKey({ project, workingFolder }: Workbench): string {
  return join(account(), relative(dirname(project.folder), workingFolder));
}

function readFile(project: Project): SettingsFile {
  const path = settingsPath(project);
  return existsSync(path) ? readStoredJson(path, format) : { version: format.version };
}

function sharedIn(values: SharedSettings, differingFrom: SharedSettings = {}): SharedSettings {
  const names = sharedNames.filter(
    (name) => values[name] !== undefined && values[name] !== differingFrom[name],
  );
  return Object.fromEntries(names.map((name) => [name, values[name]]));
}

/** What the user has changed in VS Code since it was last copied. */
function changesIn(workbench: Workbench, editor: Settings, file: SettingsFile): SharedSettings {
  return sharedIn(editor, { ...defaultSettings, ...file.editors?.[editorKey(workbench)] });
}

export function commandLineSettings(project: Project): Settings {
  const file = readFile(project);
  return { ...defaultSettings, ...sharedIn(file), annotator: file.annotators?.[account()] ?? '' };
}

/** An editor never takes a name from the file: two people may use one account, each from their own VS Code. */
export function editorSettings(workbench: Workbench, editor: Settings): Settings {
  const file = readFile(workbench.project);
  return { ...editor, ...sharedIn({ ...defaultSettings, ...file }), ...changesIn(workbench, editor, file) };
}

/** Copies the changes in VS Code's settings, and `chosen`, to the project. A name alone starts no project. */
export function copyEditorSettings(
  workbench: Workbench,
  editor: Settings,
  chosen: SharedSettings = {},
): void {
  const { project } = workbench;
  const name = editor.annotator.trim() || undefined;
  const changesTo = (file: SettingsFile): SharedSettings => ({
    ...changesIn(workbench, editor, file),
    ...chosen,
  });
  const before = readFile(project);
  const renamed = name !== before.annotators?.[account()] && existsSync(project.folder);
  if (!renamed && Object.keys(changesTo(before)).length === 0) return;
  const lock = lockFile(settingsPath(project), 5000);
  try {
    const file = readFile(project);
    const annotators = { ...file.annotators, [account()]: name };
    const editors = { ...file.editors, [editorKey(workbench)]: sharedIn(editor, defaultSettings) };
    const draft = join(lock.folder, 'new');
    writeFileSync(
      draft,
      `${JSON.stringify({ ...file, ...changesTo(file), annotators, editors }, null, 2)}\n`,
    );
    renameSync(draft, settingsPath(project));
  } finally {
    lock.release();
  }
}
