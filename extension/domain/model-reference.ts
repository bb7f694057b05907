const serverMark = 'server:';

/** How the setting `prmLens.model` names a model that a server runs. */
export function servedReference(name: string): string {
  return serverMark + name;
}

/** Undefined for a folder or a hub id. */
export function servedName(reference: string): string | undefined {
  return reference.startsWith(serverMark) ? reference.slice(serverMark.length) : undefined;
}

/** Ends each error that the editor answers by asking for an adapter's base. */
export const baseAdvice = 'Name the base with --base, or in the setting prmLens.baseModel.';
