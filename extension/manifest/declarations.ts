export interface CommandDeclaration {
  title: string;
  /** One sentence for the reference page. */
  description: string;
  /** A codicon's name. */
  icon?: string;
  /** A `when` clause for the palette. `false` hides a command that only buttons and menus run. */
  palette?: string | false;
  /** Set where the command chooses a program or a server, which an untrusted workspace may not do. */
  needsTrust?: true;
  menus?: { menu: string; when: string; group?: string }[];
}

/** JSON Schema, as VS Code's manifest takes it. A value that fails it is reported, and the default is used. */
export interface SettingDeclaration {
  type: 'string' | 'number' | 'integer' | 'boolean' | 'array' | 'object';
  default: unknown;
  markdownDescription: string;
  /** A workspace's settings can change neither. In a remote window, `machine` is read from the server's settings alone. */
  scope?: 'machine' | 'application';
  [keyword: string]: unknown;
}

/** Ids are given without the `prmLens.` prefix. */
export interface Contributions {
  commands: Record<string, CommandDeclaration>;
  settings: Record<string, SettingDeclaration>;
}

export const editorViewType = 'prmLens.dataset';
export const sideBarViewId = 'prmLens.datasets';
export const whenDatasetActive = `activeCustomEditorId == ${editorViewType}`;
export const dataFileEndings = ['jsonl', 'ndjson', 'json', 'parquet', 'gz', 'zip'];
