import { join, sep } from 'node:path';
import type { FieldMap } from '../domain/field-map';
import type { Job } from '../domain/job';
import { packingOf, readHead } from './containers/packing';
import { compareDataFiles, hasManifest, listDataFiles } from './data-files';
import type { SourceFile } from './source-file';

type Located = Pick<SourceFile, 'path' | 'member'>;

/** The file as users know it. */
export function fileLabel({ path, member }: Located): string {
  return member ? `${path}!/${member}` : path;
}

/** "Line 7 of a.jsonl" or "Record 7 of b.json". */
export function placeIn(file: Located & Pick<SourceFile, 'unit'>, line: number): string {
  return `${file.unit === 'record' ? 'Record' : 'Line'} ${line} of ${fileLabel(file)}`;
}

async function sourcesIn(path: string, job: Job): Promise<Omit<SourceFile, 'name'>[]> {
  const packing = packingOf(readHead(path), path);
  if (packing === 'lines') return [{ path, linesPath: path }];
  const { folder, parts } = await (await import('./containers/unpack')).unpack(path, packing, job);
  const ownImages = packing === 'parquet' ? folder : packing === 'zip' ? path : undefined;
  return parts.map(({ file, member, unit }) => ({
    path,
    member,
    linesPath: join(folder, file),
    unit,
    ownImages,
  }));
}

/** Each file's stem, with as much of its path as tells it from the others. */
function sourceNames(labels: string[]): string[] {
  const paths = labels.map((label) =>
    label.replaceAll(sep, '/').replace(/-\d{5}-of-\d{5}(-[0-9a-f]+)?(?=\.parquet$)/i, ''),
  );
  const spell = (path: string, depth: number): string => {
    const end = path.split('/').slice(-depth).join('/');
    return depth > 1 ? end : end.replace(/(?<=.)(\.(jsonl|ndjson|json|parquet))?(\.gz)?$/i, '');
  };
  const names = new Map<string, string>();
  for (let depth = 1, left = [...new Set(paths)]; left.length > 0; depth++) {
    const counts = new Map<string, number>();
    for (const path of left) {
      names.set(path, spell(path, depth));
      counts.set(spell(path, depth), (counts.get(spell(path, depth)) ?? 0) + 1);
    }
    left = left.filter((path) => counts.get(spell(path, depth)) !== 1);
  }
  return paths.map((path) => names.get(path) ?? path);
}

async function withMappedFields(
  source: SourceFile,
  maps: readonly FieldMap[],
  job: Job,
): Promise<SourceFile> {
  const map = (await import('./field-sample')).mapFor(source.linesPath, maps);
  if (!map) return source;
  return {
    ...source,
    linesPath: await (
      await import('./containers/mapped-copy')
    ).mappedCopy(source, { ...map, madeFor: undefined }, job),
  };
}

/** Unpacks what is not JSON Lines, the first time. A file of no known format is read by the first map that fits it. */
export async function findSourceFiles(
  paths: readonly string[],
  job: Job,
  fieldMaps: readonly FieldMap[] = [],
  files = listDataFiles(paths),
): Promise<SourceFile[]> {
  const found = [];
  for (const path of files) {
    job.signal.throwIfAborted();
    found.push(...(await sourcesIn(path, job)));
  }
  found.sort((a, b) => compareDataFiles(fileLabel(a), fileLabel(b)));
  const names = sourceNames(found.map(fileLabel));
  const sources: SourceFile[] = [];
  for (const [index, file] of found.entries()) {
    const source = { ...file, name: names[index] };
    sources.push(fieldMaps.length > 0 ? await withMappedFields(source, fieldMaps, job) : source);
  }
  return sources;
}

/** For labels and scores, which are outputs themselves: a folder's outputs are read with its other files. */
export function findImportFiles(paths: readonly string[], job: Job): Promise<SourceFile[]> {
  return findSourceFiles(paths, job, [], listDataFiles(paths, hasManifest));
}
