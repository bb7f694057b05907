import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { fileState } from '../../corpus/file-state';
import { keyBytes } from '../../corpus/key-column';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { describeRanking, selectionNameFault, type SelectionSpec } from '../../domain/selection';
import type { StoredFormat } from '../../domain/stored-format';
import { writeAtomically } from '../../platform/atomic-file';
import { readStoredJson } from '../../platform/stored-json';
import type { Project } from '../../store/project';
import type { Dataset } from '../dataset';
import { indexesOf } from '../filter/mask';
import { rowAt } from './row-places';

const kind = 'prm-lens selection';
const stored: StoredFormat<{ description: unknown; sources: SavedSource[] }> = {
  version: 1,
  kind: { name: kind, noun: 'a saved selection' },
  shape: ({ sources }) => Array.isArray(sources) && sources.every(isSavedSource),
};
const idLength = 2 * keyBytes;

/** Rollouts are known by their ids. Lines only tell apart the copies of one rollout. */
interface SavedSource {
  name: string;
  /** Joined. */
  ids: string;
  lines: number[];
}

export interface SavedSelection {
  name: string;
  description: string;
  /** 1 for each row of this data set that it holds. */
  kept: Uint8Array;
  /** How many rollouts it was saved with, and how many of those are here. */
  size: number;
  present: number;
}

function folderOf(project: Project): string {
  return join(project.folder, 'selections');
}

export function savedSelectionNames(project: Project): string[] {
  const files = existsSync(folderOf(project)) ? readdirSync(folderOf(project)).sort() : [];
  return files
    .filter((file) => file.endsWith('.json'))
    .map((file) => file.slice(0, -'.json'.length))
    .filter((name) => !selectionNameFault(name));
}

/** Names ignore case, as some file systems do. */
function existingName(project: Project, name: string): string | undefined {
  return savedSelectionNames(project).find((saved) => saved.toLowerCase() === name.toLowerCase());
}

function pathOf(project: Project, name: string): string {
  const found = existingName(project, name);
  if (found) return join(folderOf(project), `${found}.json`);
  const names = savedSelectionNames(project);
  const advice = names.length > 0 ? `There are: ${names.join(', ')}.` : 'Save one in the Select tab first.';
  throw new UserError(`No selection is named "${name}". ${advice}`);
}

export function checkSelectionName(project: Project, name: string, force: boolean): void {
  const fault = selectionNameFault(name);
  if (fault) throw new UserError(fault);
  if (!force && existingName(project, name))
    throw new UserError(
      `A selection named "${name}" exists. Choose another name, or pass --force to replace it.`,
    );
}

export async function saveSelection(
  dataset: Dataset,
  { kept, cuts }: { kept: Uint8Array; cuts: { name: string; from: number; to: number }[] },
  { name, spec, force }: { name: string; spec: SelectionSpec; force: boolean },
  job: Job,
): Promise<void> {
  const { project } = dataset.workbench;
  checkSelectionName(project, name, force);
  const { ids } = await dataset.content(job);
  const sources = cuts.map(({ name: source, from, to }): SavedSource => {
    const rows = Array.from(indexesOf(kept.subarray(from, to)), (at) => from + at);
    const lines = rows.map((row) => dataset.corpus.columns.line[row]);
    return { name: source, ids: rows.map((row) => ids.at(row)).join(''), lines };
  });
  const { version } = stored;
  const content = { kind, version, description: describeRanking(spec), spec, paths: dataset.paths, sources };
  const path = join(folderOf(project), `${existingName(project, name) ?? name}.json`);
  await writeAtomically(path, `${JSON.stringify(content)}\n`);
  dataset.workbench.notify('selections');
  dataset.workbench.notify('hints');
}

export function deleteSelection({ project, notify }: Dataset['workbench'], name: string): void {
  rmSync(pathOf(project, name));
  notify('selections');
  notify('hints');
}

function isSavedSource(value: unknown): value is SavedSource {
  const { ids, lines } = (value ?? {}) as Partial<SavedSource>;
  return typeof ids === 'string' && Array.isArray(lines) && ids.length === idLength * lines.length;
}

async function findSaved(dataset: Dataset, name: string, path: string, job: Job): Promise<SavedSelection> {
  const { corpus } = dataset;
  const { sources, description } = readStoredJson(path, stored);
  const { ids } = await dataset.content(job);
  const kept = new Uint8Array(corpus.rowCount);
  const saved = { name, description: String(description), kept, size: 0, present: 0 };
  const take = (row: number | undefined): boolean => {
    if (row === undefined) return false;
    kept[row] = 1;
    saved.present++;
    return true;
  };
  const moved: string[] = [];
  for (const source of sources) {
    await yieldToOthers();
    const files = corpus.files.filter((file) => file.name === source.name && file.rowCount > 0);
    source.lines.forEach((line, at) => {
      const id = source.ids.slice(at * idLength, (at + 1) * idLength);
      const there = files.map((file) => rowAt(corpus, file, String(line)));
      if (!take(there.find((row) => kept[row] === 0 && ids.at(row) === id))) moved.push(id);
    });
    saved.size += source.lines.length;
  }
  const copies = new Map<string, number[]>();
  for (const id of moved) {
    const rows =
      copies.get(id) ??
      ids
        .rowsOf(id)
        .filter((row) => kept[row] === 0)
        .reverse();
    if (rows.length > 0) copies.set(id, rows);
    take(rows.pop());
  }
  return saved;
}

const known = new WeakMap<Dataset, Map<string, { signature?: string; saved: SavedSelection }>>();

export async function savedSelection(dataset: Dataset, name: string, job: Job): Promise<SavedSelection> {
  const path = pathOf(dataset.workbench.project, name);
  const byPath = known.get(dataset) ?? new Map<string, { signature?: string; saved: SavedSelection }>();
  known.set(dataset, byPath);
  const signature = fileState(path)?.signature;
  const cached = byPath.get(path);
  if (cached && cached.signature === signature) return cached.saved;
  const saved = await findSaved(dataset, basename(path, '.json'), path, job);
  byPath.set(path, { signature, saved });
  return saved;
}

export async function savedRows(dataset: Dataset, name: string, job: Job): Promise<Uint8Array> {
  return (await savedSelection(dataset, name, job)).kept;
}
