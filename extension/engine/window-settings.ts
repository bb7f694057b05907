import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import {
  copyEditorSettings,
  editorSettings,
  settingsPath,
  type SharedSettings,
} from '../app/project-settings';
import type { Workbench } from '../app/workbench';
import { fileState } from '../corpus/file-state';
import { messageOf } from '../domain/errors';
import type { Settings } from '../manifest';

/** Keeps a window's settings and its project's in step. */
export class WindowSettings {
  private editor: Settings;
  /** Copying happens once for each change, or two windows that differ would overwrite each other for ever. */
  private copied = false;
  private fileSeen?: string;

  constructor(
    private readonly workbench: Workbench,
    private readonly warn: (text: string) => void,
  ) {
    this.editor = workbench.settings;
  }

  /** Takes VS Code's settings, which reach the project at the next `follow`. */
  change(editor: Settings): void {
    this.editor = this.workbench.settings = editor;
    this.copied = false;
    this.fileSeen = undefined;
  }

  /** Sets the project's values, whatever VS Code has. */
  choose(chosen: SharedSettings): void {
    copyEditorSettings(this.workbench, this.editor, chosen);
  }

  /** Returns whether the settings have changed. A file that cannot be used must not hide the data. */
  follow(): boolean {
    const { workbench, editor } = this;
    const { project } = workbench;
    const state = `${existsSync(project.folder)} ${fileState(settingsPath(project))?.signature}`;
    if (state === this.fileSeen) return false;
    this.fileSeen = state;
    const earlier = workbench.settings;
    workbench.settings = editor;
    try {
      workbench.settings = editorSettings(workbench, editor);
      if (!this.copied) copyEditorSettings(workbench, editor);
      this.copied = existsSync(project.folder);
    } catch (error) {
      this.warn(`${messageOf(error)} Until then, this window's settings may differ from the project's.`);
    }
    return !isDeepStrictEqual(earlier, workbench.settings);
  }
}
