import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RememberedMap } from '../../domain/field-map';
import type { StoredFormat } from '../../domain/stored-format';
import { isFieldMap } from '../../formats/field-map';
import { writeAtomically } from '../../platform/atomic-file';
import { readStoredJson } from '../../platform/stored-json';
import type { Workbench } from '../workbench';

const format: StoredFormat<{ maps: RememberedMap[] }> = {
  version: 1,
  shape: ({ maps }) => Array.isArray(maps) && maps.every(isFieldMap),
  remedy:
    'It must list mappings, each with "question" and "steps", and any "zero" must be "negative" or "neutral". Mend it, or delete it and map the fields again.',
};

export function fieldMapsPath({ project }: Workbench): string {
  return join(project.folder, 'field-maps.json');
}

/** Newest first. They are a plain file, so that commands without the database, and colleagues through git, have them. */
export function readFieldMaps(workbench: Workbench): RememberedMap[] {
  const path = fieldMapsPath(workbench);
  return existsSync(path) ? readStoredJson(path, format).maps : [];
}

export async function writeFieldMaps(workbench: Workbench, maps: RememberedMap[]): Promise<void> {
  await writeAtomically(
    fieldMapsPath(workbench),
    `${JSON.stringify({ version: format.version, maps }, null, 2)}\n`,
  );
}
