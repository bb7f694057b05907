import type * as vscode from 'vscode';
import type { Contributions } from '../manifest/declarations';
import type { DatasetEditors } from './dataset-editors';
import type { Caller } from './engine-client';

/** What a command works with. */
export interface Host {
  context: vscode.ExtensionContext;
  /** For calls that are about no one data set. */
  engine: Caller;
  editors: DatasetEditors;
}

/** Arguments come from menus, the side bar and webviews, so a command checks them. Its errors are shown for it. */
export type Command = (host: Host, ...args: unknown[]) => Promise<void>;

export type Commands<Declared extends Contributions> = Record<keyof Declared['commands'], Command>;
