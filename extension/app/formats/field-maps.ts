import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../domain/errors';
import type { RememberedMap } from '../../domain/field-map';
import { isFieldMap } from '../../formats/field-map';
import { isRecord } from '../../formats/fields';
import { writeAtomically } from '../../platform/atomic-file';
import type { Workbench } from '../workbench';

const version = 1;

export function fieldMapsPath({ project }: Workbench): string {
  return join(project.folder, 'field-maps.json');
}

/** Newest first. They are a plain file, so that commands without the database, and colleagues through git, have them. */
export function readFieldMaps(workbench: Workbench): RememberedMap[] {
  const path = fieldMapsPath(workbench);
  if (!existsSync(path)) return [];
  const damaged = (cause: string): UserError =>
    new UserError(`${path} is damaged (${cause}). Mend it, or delete it and map the fields again.`);
  let stored: unknown;
  try {
    stored = JSON.parse(readFileSync(path, 'utf8').trim());
  } catch (error) {
    throw damaged(messageOf(error));
  }
  if (isRecord(stored) && Number(stored.version) > version) {
    throw new UserError(
      `${path} has format version ${Number(stored.version)}, from a newer PRM Lens. Update PRM Lens to open it.`,
    );
  }
  if (isRecord(stored) && Array.isArray(stored.maps) && stored.maps.every(isFieldMap)) return stored.maps;
  throw damaged('it holds no list of mappings');
}

export async function writeFieldMaps(workbench: Workbench, maps: RememberedMap[]): Promise<void> {
  await writeAtomically(fieldMapsPath(workbench), `${JSON.stringify({ version, maps }, null, 2)}\n`);
}
