import { UserError } from './errors';

const serverMark = 'server:';

/** How the setting `prmLens.model` names a model that a server runs. */
export function servedReference(name: string): string {
  return serverMark + name;
}

/** Undefined for a folder or a hub id. */
export function servedName(reference: string): string | undefined {
  return reference.startsWith(serverMark) ? reference.slice(serverMark.length) : undefined;
}

/** The editor answers it by asking for the adapter's base. */
export function baseModelError(cause: string): UserError {
  return new UserError(
    `${cause} Name the base with --base, or in the setting prmLens.baseModel.`,
    'needs-base-model',
  );
}
